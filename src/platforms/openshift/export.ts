/** The formats of `export` that OpenShift reads. */
import { type Diagnostic, leftAlone, manifest, refusal } from '../../core/documents';
import { CorporateProxy } from '../../core/props/corporate-proxy';
import { type Json, quote, shortHash } from '../../core/values';
import { CA_KEY } from '../../model';
import type { ExportedSettings, ExportWriter } from '../../writing';
import { acceptsEntry, urlRejection } from '../shared/openshift-validation';

function rejections(proxy: CorporateProxy, entries: readonly string[]): Diagnostic[] {
  const url = urlRejection(proxy.httpProxy, ['http'], true);
  const fix = 'List its address, or a parent domain.';
  return [
    ...(url ? [refusal(['proxy', 'httpProxy'], `OpenShift rejects it: ${url.message}.`, url.fix)] : []),
    ...entries.flatMap((entry) =>
      acceptsEntry(entry) ? [] : refusal(['noProxy'], `OpenShift rejects the entry ${quote(entry)}.`, fix),
    ),
  ];
}

/** For the formats that hold the certificates themselves. */
function rejectionsWithPem(proxy: CorporateProxy, entries: readonly string[]): Diagnostic[] {
  const message = 'The CA is only referred to, so additionalTrustBundle is not written.';
  const noPem = proxy.trustedCa?.existingName
    ? [leftAlone(['proxy', 'trustedCa'], message, 'Add its PEM yourself.')]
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

function infraEnv({ values, pem, name, namespace, pullSecret }: ExportedSettings): Json[] {
  const spec = { pullSecretRef: { name: pullSecret }, proxy: values, additionalTrustBundle: pem };
  return [manifest('agent-install.openshift.io/v1beta1', 'InfraEnv', name, namespace, { spec })];
}

export const PLATFORM_FORMATS = {
  'install-config': {
    check: rejectionsWithPem,
    write: ({ values, pem }) => [{ proxy: values, additionalTrustBundle: pem }],
  },
  'openshift-proxy': { check: rejections, write: proxyObjects },
  'infra-env': { check: rejectionsWithPem, write: infraEnv },
} satisfies Record<string, ExportWriter>;
