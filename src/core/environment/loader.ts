/** The files that give a machine's first commands the proxy. Their text is the same for every proxy. */
import { ENVIRONMENT_FILE } from './systemd';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from './variables';

export const DOWNLOADS_FILE = '/etc/cdk8s-noproxy/downloads.env';
export const LOADER_FILE = '/etc/cdk8s-noproxy/load-proxy.sh';
export const PROXY_NAMES = [...HTTP_NAMES, ...HTTPS_NAMES, ...LIST_NAMES].join(' ');

/**
 * For sh and bash, also under `set -eux -o pipefail`. A user's Secret may have one letter case, quotes, or a `$` in its
 * password. There is no `${`, which clusterctl and Flux would replace.
 */
export const LOADER = `# Exports the proxy. The files are read and not run, and no trace shows a login.
proxy_value() {
  sed -nE "s/\\r//; s/^ *$1=([\\"']?)(.*)\\1 *\\$/\\2/Ip" ${DOWNLOADS_FILE} ${ENVIRONMENT_FILE} | tail -n 1
}
{
  for proxy_name in ${PROXY_NAMES}; do
    export "$proxy_name=$(proxy_value "$proxy_name")"
  done
} 2>/dev/null
`;

export const LOAD_PROXY = `. ${LOADER_FILE}`;
export const UNSET_PROXY = `unset ${PROXY_NAMES}`;

/** cloud-init runs bootcmd before it writes files. It writes them once, so it then passes over that step. */
export const WRITE_FILES_NOW = 'cloud-init single --name write_files';
