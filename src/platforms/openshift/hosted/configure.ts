/**
 * Writes a hosted cluster's proxy and CAs. It has two CA fields, and neither alone reaches everything: only trustedCA
 * reaches the guest's injected bundles, and only additionalTrustBundle the control plane's image imports.
 */
import { canonicalCertificates, type Certificate, toPem } from '../../../core/certificates';
import { type Manifest, manifest, nameOf, namespaceOf, notWritten } from '../../../core/documents';
import { parseIp } from '../../../core/network';
import { setAt, shortHash, stringAt } from '../../../core/values';
import { CA_KEY, certificatesIn, entryOf, isHidden, notYetTrusted, trustIn } from '../../../model';
import { type Generated, NOTHING } from '../../../model/writing/kinds';
import {
  allCertificates,
  caNotInInput,
  listFor,
  type ProxyRequest,
  type TrustRequest,
  urlsFor,
} from '../../../model/writing/proxy-request';
import { withInlineLogin } from '../policy';
import { preventPruning } from '../../../model/writing/pruning';
import { tripsForwarder, wantedVia } from './forwarder';
import { ADDITIONAL_CA, type HostedTopology, PROXY, trustAt, TRUSTED_CA } from './read';

/** Without `fixedName`, the name is the cluster's, the suffix and a hash. */
function caConfigMap(cluster: Manifest, certificates: Certificate[], suffix: string, fixedName?: string): Manifest {
  const pem = toPem(canonicalCertificates(certificates));
  const name = fixedName ?? `${nameOf(cluster)}-${suffix}-${shortHash(pem)}`;
  return manifest('v1', 'ConfigMap', name, namespaceOf(cluster), { data: { [CA_KEY]: pem } });
}

/** additionalTrustBundle follows, unless it names another bundle of the user's. */
function wireCa({ object }: HostedTopology, name: string): void {
  const [previous, additional] = [stringAt(object, TRUSTED_CA), stringAt(object, ADDITIONAL_CA)];
  if (name === previous) return;
  setAt(object, TRUSTED_CA, name);
  if (additional === undefined || additional === previous) setAt(object, ADDITIONAL_CA, name);
}

function writeTrustedCa(topology: HostedTopology, request: TrustRequest): Generated {
  const { object } = topology;
  const { certificates, existingCaName, trustedCaName } = request;
  if (existingCaName) wireCa(topology, existingCaName);
  if (certificates.length === 0) return NOTHING;

  const currentName = stringAt(object, TRUSTED_CA);
  const current = trustAt(topology, TRUSTED_CA);
  const keepsName = (trustedCaName ?? currentName) === currentName;
  if (keepsName && notYetTrusted(certificates, current).length === 0) return NOTHING;
  if (trustedCaName === undefined && current.some(isHidden))
    return { objects: [], diagnostics: [caNotInInput(`the ConfigMap ${currentName}`)] };
  const configMap = caConfigMap(object, [...certificates, ...certificatesIn(current)], 'proxy-ca', trustedCaName);
  if (request.preventPruning) preventPruning(configMap, trustedCaName === undefined);
  wireCa(topology, nameOf(configMap));
  return { objects: [configMap], diagnostics: [] };
}

/** Adds to what additionalTrustBundle holds, under a new name. `written` is the new ConfigMap of trustedCA, if there is one. */
function completeBundle(topology: HostedTopology, request: TrustRequest, written: Manifest | undefined): Generated {
  const { object } = topology;
  const name = stringAt(object, ADDITIONAL_CA);
  const current =
    written && name === nameOf(written)
      ? [trustIn(written, CA_KEY, { object, path: ADDITIONAL_CA })]
      : trustAt(topology, ADDITIONAL_CA);
  // A running cluster's bundle is not changed for the proxy's CA unless its nodes roll anyway. `check` reports what it lacks.
  if (notYetTrusted(written ? allCertificates(request) : request.furtherCertificates, current).length === 0)
    return NOTHING;
  if (current.some(isHidden)) {
    const message = `additionalTrustBundle names the ConfigMap ${name}, which is not among the objects, so the CA that image imports need cannot be added to it.`;
    const prop = request.furtherCertificates.length > 0 ? ['additionalTrustedCa'] : ['proxy', 'trustedCa'];
    const fix = 'Include that object, or add the certificates to it under a new name.';
    const diagnostic = notWritten(prop, { id: 'missing-trust-bundle', data: { name }, message, fix });
    return { objects: [], diagnostics: [diagnostic] };
  }
  // Without a proxy's CA, this is the only object that trustedCaName can mean.
  const fixedName = request.certificates.length === 0 ? request.trustedCaName : undefined;
  const configMap = caConfigMap(object, [...allCertificates(request), ...certificatesIn(current)], 'trust', fixedName);
  if (request.preventPruning) preventPruning(configMap, fixedName === undefined);
  setAt(object, ADDITIONAL_CA, nameOf(configMap));
  return { objects: [configMap], diagnostics: [] };
}

export function trustOnHostedCluster(topology: HostedTopology, request: TrustRequest): Generated {
  const own = writeTrustedCa(topology, request);
  const bundle = completeBundle(topology, request, own.objects[0]);
  return { objects: [...own.objects, ...bundle.objects], diagnostics: [...own.diagnostics, ...bundle.diagnostics] };
}

function listToWrite(topology: HostedTopology, request: ProxyRequest): string {
  const { routes, builtIn, forwarder, verdicts, settings } = topology;
  if (wantedVia(topology.object) === 'proxy') {
    // The platform adds these behind the forwarder's back, so leaving them out loses nothing.
    const harmless = routes.filter((route) => !builtIn.includes(route) || !tripsForwarder(entryOf(route), forwarder));
    return listFor(settings[0], harmless, request);
  }
  // The advertise address, written out, is the one entry that every operator takes for "direct".
  const alreadyDirect = settings[0]?.httpsProxy && verdicts.every(({ via }) => via === 'direct');
  const address = forwarder.advertiseAddress;
  const isNeeded = !alreadyDirect && parseIp(address) && !settings[0]?.noProxy.text.split(',').includes(address);
  return listFor(settings[0], routes, request, isNeeded ? [address] : []);
}

export function configureHostedCluster(topology: HostedTopology, given: ProxyRequest): Generated {
  const { object, settings } = topology;
  const { request, ...login } = withInlineLogin(object, given, 'HyperShift');
  const [httpProxy, httpsProxy] = urlsFor(settings[0], request);
  const noProxy = listToWrite(topology, request);
  setAt(object, [...PROXY, 'httpProxy'], httpProxy);
  setAt(object, [...PROXY, 'httpsProxy'], httpsProxy);
  if (noProxy !== (settings[0]?.noProxy.text ?? '')) setAt(object, [...PROXY, 'noProxy'], noProxy);
  const { objects, diagnostics } = trustOnHostedCluster(topology, request);
  return { objects: [...objects, ...login.objects], diagnostics: [...login.diagnostics, ...diagnostics] };
}
