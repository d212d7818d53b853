import { keepWhenReplaced, preventPruning } from '../../core/annotations';
import { canonicalCertificates, toPem } from '../../core/certificates';
import { shortHash } from '../../core/hash';
import { setAt, stringAt } from '../../core/json';
import { manifest, nameOf, namespaceOf } from '../../core/manifest';
import { entryOf } from '../../core/route';
import { parseIp } from '../../core/address';
import type { Generated } from '../cluster-kind';
import { listFor, type ProxyRequest, secretCredentialsRefusal, unseenCaNotice, urlsFor } from '../proxy-request';
import { CA_KEY, certificatesIn, isHidden, notYetTrusted } from '../trust';
import { ADDITIONAL_CA, type HostedSubject, PROXY, TRUSTED_CA } from './read';
import { tripsForwarder, wantedVia } from './routes';

const NOTHING: Generated = { objects: [], notices: [] };

function listOf(subject: HostedSubject, request: ProxyRequest): string {
  const { routes, builtIn, forwarder, verdicts, settings } = subject;
  if (wantedVia(subject.object) === 'proxy') {
    // The platform adds these behind the forwarder's back, so leaving them out loses nothing.
    const harmless = routes.filter((route) => !builtIn.includes(route) || !tripsForwarder(entryOf(route), forwarder));
    return listFor(settings[0], harmless, request);
  }
  // The advertise address, written out, is the one entry that every operator takes for "direct".
  const alreadyDirect = settings[0]?.httpsProxy && verdicts.every(({ via }) => via === 'direct');
  const literal = alreadyDirect || !parseIp(forwarder.advertiseAddress) ? [] : [forwarder.advertiseAddress];
  const listed = settings[0]?.noProxy.text.split(',') ?? [];
  return listFor(
    settings[0],
    routes,
    request,
    literal.filter((entry) => !listed.includes(entry)),
  );
}

/** Neither field alone reaches everything. One that names another bundle of the user's stays. */
function wireCa({ object }: HostedSubject, name: string): void {
  const [previous, additional] = [stringAt(object, TRUSTED_CA), stringAt(object, ADDITIONAL_CA)];
  if (name === previous) return;
  setAt(object, TRUSTED_CA, name);
  if (additional === undefined || additional === previous) setAt(object, ADDITIONAL_CA, name);
}

function configureCa(subject: HostedSubject, request: ProxyRequest): Generated {
  const { object } = subject;
  const { certificates, existingCaName, trustedCaName } = request;
  if (existingCaName) wireCa(subject, existingCaName);
  if (certificates.length === 0) return NOTHING;

  const currentName = stringAt(object, TRUSTED_CA);
  const current = subject.trust.filter(({ place }) => place.path === TRUSTED_CA);
  const keepsName = (trustedCaName ?? currentName) === currentName;
  if (keepsName && notYetTrusted(certificates, current).length === 0) return NOTHING;
  if (trustedCaName === undefined && current.some(isHidden)) {
    return { objects: [], notices: [unseenCaNotice(`the ConfigMap ${currentName}`)] };
  }
  const pem = toPem(canonicalCertificates([...certificates, ...certificatesIn(current)]));
  const name = trustedCaName ?? `${nameOf(object)}-proxy-ca-${shortHash(pem)}`;
  const configMap = manifest('v1', 'ConfigMap', name, namespaceOf(object), { data: { [CA_KEY]: pem } });
  if (request.preventPruning) (trustedCaName === undefined ? keepWhenReplaced : preventPruning)(configMap);
  wireCa(subject, name);
  return { objects: [configMap], notices: [] };
}

export function configureHostedCluster(subject: HostedSubject, request: ProxyRequest): Generated {
  const { object, settings } = subject;
  const [httpProxy, httpsProxy] = urlsFor(settings[0], request);
  const noProxy = listOf(subject, request);
  setAt(object, [...PROXY, 'httpProxy'], httpProxy);
  setAt(object, [...PROXY, 'httpsProxy'], httpsProxy);
  if (noProxy !== (settings[0]?.noProxy.text ?? '')) setAt(object, [...PROXY, 'noProxy'], noProxy);
  const { objects, notices } = configureCa(subject, request);
  return { objects, notices: [...secretCredentialsRefusal(request, 'HyperShift'), ...notices] };
}
