import { type Certificate, toPem } from '../../../core/certificates';
import { type Diagnostic, invalidProp, type Inventory } from '../../../core/documents';
import { dataKeys, type Manifest, manifest, nameOf, namespaceOf } from '../../../core/documents/manifest';
import { type Json, listAt, quote, sameJson, setAt, shortHash, startsWith } from '../../../core/values';
import { CA_KEY, isHidden, notYetTrusted } from '../../../model';
import { allCertificates, caNotInInput, preventPruning } from '../../../model/writing';
import { type ClusterKind, type Generated, NOTHING } from '../../../model/writing/kinds';
import { listFor, type TrustRequest, urlsFor, validateInlineLogin } from '../../../model/writing/proxy-request';
import { classNameOf, legacySecretName, placesOf, SHAPE_ANNOTATION, SHAPES } from './classes';
import type { VksProps } from './props';
import type { VksTopology } from './read';

export type VksKind = ClusterKind<VksProps, VksTopology>;

/** Only a change of the Cluster rolls nodes, so the hash is in the key as well as in the Secret's name. */
function keyOf({ pem }: Certificate): string {
  return `ca-${shortHash(pem)}`;
}

function unknownShape(object: Manifest): Diagnostic {
  if (object.kind !== 'Cluster') {
    const fix = 'Move to a Cluster with a ClusterClass, or set its proxy by hand.';
    return invalidProp([], { id: 'tanzu-kind', message: 'This kind can be checked, but not configured.', fix });
  }
  const name = classNameOf(object);
  const message = `The class ${quote(name)} is not in the input or not understood, so the proxy cannot be written into it.`;
  const fix = `Add the class and its templates to the cluster's manifests. If it has a proxy variable of its own, describe that in the prop variable. If it derives from a VKS class, annotate the Cluster with ${SHAPE_ANNOTATION}: current or legacy.`;
  return invalidProp([], { id: 'unknown-class', data: { class: name }, message, fix });
}

/** `rolls`: the nodes are replaced anyway. */
function configureCa(topology: VksTopology, request: TrustRequest, inventory: Inventory, rolls: boolean): Generated {
  const { object, shape } = topology;
  if (!shape) return { objects: [], diagnostics: [unknownShape(object)] };
  const { existingCaName, trustedCaName } = request;
  const certificates = allCertificates(request);
  if (certificates.length === 0 && !existingCaName) return NOTHING;
  const isLegacy = shape === 'legacy';
  const givenName = existingCaName ?? trustedCaName;
  const name = isLegacy
    ? legacySecretName(nameOf(object))
    : (givenName ?? `${nameOf(object)}-proxy-ca-${shortHash(toPem(certificates))}`);
  if (givenName !== undefined && givenName !== name) {
    const prop = existingCaName ? ['proxy', 'trustedCa'] : ['trustedCaName'];
    const message = `A legacy class reads only the Secret ${name}, not ${quote(givenName)}.`;
    const wrongName = { id: 'legacy-secret-name', data: { name: givenName }, message, fix: 'Use that name.' };
    return { objects: [], diagnostics: [invalidProp(prop, wrongName)] };
  }
  const itemFor = (key: string): Json => (isLegacy ? { name: key } : { caCert: { secretRef: { name, key } } });
  const written: Certificate[] = [];
  let diagnostics: Diagnostic[] = [];
  for (const path of placesOf(object, SHAPES[shape].trust)) {
    const current = topology.trust.filter(({ place }) => startsWith(place.path, path));
    const missing = notYetTrusted(certificates, current);
    // A legacy class has one Secret, so writing it would wipe the keys that cannot be seen.
    if (missing.length > 0 && !trustedCaName && current.some(isHidden) && (isLegacy || !rolls)) {
      diagnostics = [caNotInInput('a Secret')];
      continue;
    }
    written.push(...missing);
    const added = (existingCaName ? [CA_KEY] : missing.map(keyOf)).map(itemFor);
    const fresh = added.filter((item) => !listAt(object, path).some((other) => sameJson(item, other)));
    if (fresh.length > 0) setAt(object, path, [...listAt(object, path), ...fresh]);
  }
  if (written.length === 0) return { objects: [], diagnostics };
  const secret =
    inventory.find('Secret', name, object) ?? manifest('v1', 'Secret', name, namespaceOf(object), { type: 'Opaque' });
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  // VKS decodes once more than Kubernetes does.
  for (const each of written)
    if (!dataKeys(secret).includes(keyOf(each))) setAt(secret, ['data', keyOf(each)], base64(base64(each.pem)));
  if (request.preventPruning) preventPruning(secret, !isLegacy && givenName === undefined);
  return { objects: [secret], diagnostics };
}

export const configureVksCluster: VksKind['configure'] = (topology, request, inventory) => {
  const { object, shape, settings, routes } = topology;
  if (!shape) return { objects: [], diagnostics: [unknownShape(object)] };
  const { proxy, keys } = SHAPES[shape];
  let rolls = false;
  for (const path of placesOf(object, proxy)) {
    const existing = settings.find(({ place }) => sameJson(place.path, path));
    const [http, https] = urlsFor(existing, request);
    const list = listFor(existing, routes, request);
    setAt(object, [...path, keys[0]], http);
    setAt(object, [...path, keys[1]], https);
    const isNewList = list !== existing?.noProxy.text;
    if (isNewList) setAt(object, [...path, keys[2]], list.split(',').filter(Boolean));
    rolls ||= isNewList || http !== existing.httpProxy?.value || https !== existing.httpsProxy?.value;
  }
  const { objects, diagnostics } = configureCa(topology, request, inventory, rolls);
  return { objects, diagnostics: [...validateInlineLogin(request, 'VKS'), ...diagnostics] };
};

export const trustOnVksCluster: VksKind['trust'] = (topology, request, inventory) =>
  configureCa(topology, request, inventory, false);
