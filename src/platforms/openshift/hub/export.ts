/** The formats of `export` that OpenShift reads. */
import { annotate, type Diagnostic, invalidProp, manifest, notWritten } from '../../../core/documents';
import type { CorporateProxy } from '../../../core/props/corporate-proxy';
import { type Json, quote, shortHash } from '../../../core/values';
import { CA_KEY, deriveEntries } from '../../../model';
import { coverageBy } from '../../../model/clients';
import { commaSeparated } from '../../../model/clients/model';
import type { ExportedSettings, ExportWriter } from '../../../model/writing';
import { INFRA_ENV_VERSION } from '../common';
import { MANAGEMENT_ANNOTATION } from '../hosted-endpoints';
import { assistedServiceRoutes } from '../management-cluster';
import { acceptsEntry, urlRejection } from '../validation';

function rejections(proxy: CorporateProxy, entries: readonly string[]): Diagnostic[] {
  const url = urlRejection(proxy.httpProxy, ['http'], true);
  const fix = 'List its address, or a parent domain.';
  return [
    ...(url
      ? [invalidProp(['proxy', 'httpProxy'], { message: `OpenShift rejects it: ${url.message}.`, fix: url.fix })]
      : []),
    ...entries.flatMap((entry) =>
      acceptsEntry(entry)
        ? []
        : invalidProp(['noProxy'], { message: `OpenShift rejects the entry ${quote(entry)}.`, fix }),
    ),
  ];
}

/** For the formats that hold the certificates themselves. */
function rejectionsWithPem(proxy: CorporateProxy, entries: readonly string[]): Diagnostic[] {
  const message = 'The CA is only referred to, and additionalTrustBundle needs the certificates themselves.';
  const noPem = proxy.trustedCa?.existingName
    ? [notWritten(['proxy', 'trustedCa'], { message, fix: 'Give the certificates as files.' })]
    : [];
  return [...rejections(proxy, entries), ...noPem];
}

function proxyObjects({ values, pem, existingCaName }: ExportedSettings): Json[] {
  const name = pem ? `proxy-ca-${shortHash(pem)}` : existingCaName;
  const spec = { ...values, trustedCA: name && { name } };
  return [
    ...(pem && name ? [manifest('v1', 'ConfigMap', name, 'openshift-config', { data: { [CA_KEY]: pem } })] : []),
    manifest('config.openshift.io/v1', 'Proxy', 'cluster', undefined, { spec }),
  ];
}

function infraEnv({ values, pem, name, namespace, pullSecret, managementAppsDomain }: ExportedSettings): Json[] {
  const cover = coverageBy('go', values.noProxy);
  const missed = assistedServiceRoutes(managementAppsDomain).filter(
    ({ destination }) => cover(destination).way === 'proxy',
  );
  const noProxy = deriveEntries(missed, commaSeparated(values.noProxy)).join(',');
  const spec = { pullSecretRef: { name: pullSecret }, proxy: { ...values, noProxy }, additionalTrustBundle: pem };
  const object = manifest(INFRA_ENV_VERSION, 'InfraEnv', name, namespace, { spec });
  annotate(object, MANAGEMENT_ANNOTATION, managementAppsDomain);
  return [object];
}

const UNKNOWN_HUB: Diagnostic = {
  rule: 'unknown-destination',
  severity: 'warning',
  prop: ['managementAppsDomain'],
  message:
    "Nothing says where to find the hub's assisted service. If the list misses it, no host may ever appear as an Agent.",
  fix: 'Give managementAppsDomain.',
};

export const PLATFORM_FORMATS = {
  'install-config': {
    check: rejectionsWithPem,
    write: ({ values, pem }) => [{ proxy: values, additionalTrustBundle: pem }],
  },
  'openshift-proxy': { check: rejections, write: proxyObjects },
  'infra-env': {
    check: (proxy, entries, hub) => [...rejectionsWithPem(proxy, entries), ...(hub ? [] : [UNKNOWN_HUB])],
    write: infraEnv,
  },
} satisfies Record<string, ExportWriter>;
