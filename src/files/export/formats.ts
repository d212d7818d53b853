/** Each format, escaped for its own reader. */
import type { ClientId } from '../../clients';
import { javaProxyProperties, toJavaOptions } from '../../clients/java-options';
import { PORTABLE_CLIENTS } from '../../clients/spelling';
import { manifest } from '../../core/documents';
import { type ProxyValues, proxyVariables, variableLines, withVariables } from '../../core/environment';
import { shellQuoted, shortHash, withoutNulls } from '../../core/values';
import { CA_KEY } from '../../model';
import { dumpDocuments } from '../yaml';
import type { ExportFormat } from './format-names';

export interface Settings {
  readonly values: Required<ProxyValues>;
  readonly pem?: string;
  readonly existingCaName?: string;
  readonly name: string;
  readonly namespace?: string;
  readonly pullSecret: string;
}

interface Format {
  /** Whom the list is spelled for, unless the user says. Absent where the format has one reader. */
  readonly clients?: readonly ClientId[];
  /** OpenShift validates the values. */
  readonly openshift?: boolean;
  write(settings: Settings): string;
}

/** `docker run --env-file` keeps quotes as part of the value, so there are none unless a placeholder needs them. */
function dotenvQuoted(value: string): string {
  if (/^[\w.,:/@%~[\]-]*$/.test(value)) return value;
  return value.includes("'") ? JSON.stringify(value) : `'${value}'`;
}

function yaml(...documents: unknown[]): string {
  return dumpDocuments(documents.filter(Boolean).map(withoutNulls));
}

function openshiftProxy({ values, pem, existingCaName }: Settings): string {
  const name = pem ? `proxy-ca-${shortHash(pem)}` : existingCaName;
  return yaml(
    pem && name && manifest('v1', 'ConfigMap', name, 'openshift-config', { data: { [CA_KEY]: pem } }),
    manifest('config.openshift.io/v1', 'Proxy', 'cluster', undefined, {
      spec: { ...values, trustedCA: name && { name } },
    }),
  );
}

function infraEnv({ values, pem, name, namespace, pullSecret }: Settings): string {
  const spec = { pullSecretRef: { name: pullSecret }, proxy: values, additionalTrustBundle: pem };
  return yaml(manifest('agent-install.openshift.io/v1beta1', 'InfraEnv', name, namespace, { spec }));
}

export const FORMATS: Readonly<Record<ExportFormat, Format>> = {
  shell: {
    clients: PORTABLE_CLIENTS,
    write: ({ values }) => variableLines(values, (name, value) => `export ${name}=${shellQuoted(value)}`),
  },
  dotenv: {
    clients: PORTABLE_CLIENTS,
    write: ({ values }) => variableLines(values, (name, value) => `${name}=${dotenvQuoted(value)}`),
  },
  systemd: { clients: ['go'], write: ({ values }) => withVariables('', proxyVariables(values)) },
  docker: {
    clients: PORTABLE_CLIENTS,
    write: ({ values }) => `${JSON.stringify({ proxies: { default: values } }, null, 2)}\n`,
  },
  java: {
    write: ({ values }) =>
      `${toJavaOptions(javaProxyProperties(values.httpProxy, values.httpsProxy, values.noProxy.split(',').filter(Boolean)))}\n`,
  },
  'install-config': {
    openshift: true,
    write: ({ values, pem }) => yaml({ proxy: values, additionalTrustBundle: pem }),
  },
  'openshift-proxy': { openshift: true, write: openshiftProxy },
  'infra-env': { openshift: true, write: infraEnv },
};
