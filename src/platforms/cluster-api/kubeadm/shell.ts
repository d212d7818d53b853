/** Gives the bootstrap's own downloads the proxy and the CA, by files and by commands that stand first or last. */
import { REFRESH, TRUST_STORES } from '../../../core/certificates';
import { isAcknowledged } from '../../../core/documents';
import { DOWNLOADS_FILE, variableLines } from '../../../core/environment';
import { LOAD_PROXY, LOADER, LOADER_FILE, UNSET_PROXY, WRITE_FILES_NOW } from '../../../core/environment/loader';
import { hostIn, sortEntries } from '../../../core/network';
import { listAt, setAt, unique } from '../../../core/values';
import type { ProxySetting } from '../../../model';
import { allCertificates, listFor, urlsFor } from '../../../model/writing';
import { RKE2 } from './bootstrap';
import {
  DIRECT,
  DIRECT_FIRST,
  DIRECT_FOLDER,
  isDirect,
  kubeadmCalls,
  namedUrls,
  needsProxy,
  scriptOf,
  SUDOERS,
} from './downloads';
import { type Context, putFile, withoutLogin } from './node-files';
import { unproxiedDownload } from './node-rules';

/**
 * What the commands reached direct without a proxy stays so. Each such address is written out, as wget, apt and an
 * older curl read no CIDR.
 */
function listOf({ topology, machines, request }: Context, existing: ProxySetting | undefined): string {
  const list = listFor(existing, topology.routes, request);
  if (request.pinnedNoProxy !== undefined) return list;
  const hosts = namedUrls(machines, machines.downloads).flatMap((url) => (isDirect(url, list) && hostIn(url)) || []);
  const entries = list.split(',');
  const isListed = (host: string): boolean =>
    entries.some((each) => each === host || (each.startsWith('.') && host.endsWith(each)));
  return [list, ...sortEntries(unique(hosts).filter((host) => !isListed(host)))].join(',');
}

export function proxyDownloads(context: Context): void {
  const { topology, machines, request } = context;
  const { object, path, provider, downloads, os } = machines;
  const commandsOf = (list: string): string[] => listAt(object, [...path, list]).map(String);
  const earlier = machines.shellSetting?.isInherited ? undefined : machines.shellSetting;
  const existing = earlier ?? machines.settings.get(machines.runtime);
  const noProxy = listOf(context, existing);
  const isWanted = !isAcknowledged(topology.object, unproxiedDownload.id);
  const lacking = downloads.filter((each) => isWanted && needsProxy(each, noProxy));
  const lists = ['bootCommands', provider.before, provider.after].filter(
    (list) => commandsOf(list).includes(LOAD_PROXY) || lacking.some((each) => each.list === list),
  );
  if (lists.length === 0 && !earlier) return;

  const [httpProxy, httpsProxy] = urlsFor(existing, request);
  const values = withoutLogin(context, { httpProxy, httpsProxy, noProxy });
  putFile(machines, DOWNLOADS_FILE, { content: variableLines(values, (name, value) => `${name}=${value}`) });
  putFile(machines, LOADER_FILE, { content: LOADER });
  // An installer that is piped into a shell may call sudo unseen.
  if (lists.some((list) => /\bsudo\s|\|\s*(ba)?sh\b/.test(scriptOf(machines, list))))
    putFile(machines, '/etc/sudoers.d/cdk8s-noproxy', { content: SUDOERS, permissions: '0440' });

  const hasCa = allCertificates(request).length > 0 || request.existingCaName !== undefined;
  for (const list of lists) {
    const own = commandsOf(list);
    const wraps = kubeadmCalls(scriptOf(machines, list)).canBeWrapped;
    if (wraps) putFile(machines, `${DIRECT_FOLDER}/kubeadm`, { content: DIRECT, permissions: '0755' });
    // Until the files are written there is no CA, so in bootCommands that step is the first.
    const first = [...(list === 'bootCommands' ? [WRITE_FILES_NOW] : []), LOAD_PROXY, ...(wraps ? [DIRECT_FIRST] : [])];
    const lacks = first.filter((command) => !own.includes(command));
    const isRefreshed = REFRESH.test(own.find((command) => !first.includes(command)) ?? '');
    const refresh = hasCa && list !== provider.after && !isRefreshed ? [TRUST_STORES[os].refresh] : [];
    // kubeadm would copy the variables into the control plane's pods. RKE2's installer needs them.
    const last = list === provider.before && provider !== RKE2 && own.at(-1) !== UNSET_PROXY ? [UNSET_PROXY] : [];
    const start = own[0] === WRITE_FILES_NOW ? own.splice(0, 1) : [];
    setAt(object, [...path, list], [...start, ...lacks, ...refresh, ...own, ...last]);
  }
}
