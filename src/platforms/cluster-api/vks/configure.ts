import { type Certificate, toPem } from '../../../core/certificates';
import { type Diagnostic, invalidProp } from '../../../core/documents/diagnostic';
import type { Inventory } from '../../../core/documents/inventory';
import { dataKeys, type Manifest, manifest, nameOf, namespaceOf } from '../../../core/documents/manifest';
import { shortHash } from '../../../core/values/collections';
import { type Json, listAt, type Path, sameJson, setAt, startsWith, upsert } from '../../../core/values/json';
import { quote } from '../../../core/values/text';
import { CA_KEY, isHidden, notYetTrusted } from '../../../model';
import type { ClusterKind, Generated } from '../../../model/writing/kinds';
import {
  allCertificates,
  listFor,
  type ProxyRequest,
  secretCredentialsRefusal,
  type TrustRequest,
  unseenCaRefusal,
  urlsFor,
} from '../../../model/writing/proxy-request';
import { preventPruning } from '../../../model/writing/pruning';
import {
  classNameOf,
  legacySecretName,
  pathIn,
  scopesOf,
  SHAPE_ANNOTATION,
  type ShapeName,
  SHAPES,
  type VariablePath,
  VARIABLES,
} from './classes';
import type { VksProps } from './props';
import type { VksTopology } from './read';

export type VksKind = ClusterKind<VksProps, VksTopology>;

/** Where a value has to be: in the cluster's variable, which is made if need be, and in each override of it. */
function placesOf(cluster: Manifest, variable: VariablePath): Path[] {
  if (!pathIn(cluster, VARIABLES, variable)) upsert(cluster, VARIABLES, { name: variable[0], value: {} });
  return scopesOf(cluster)
    .map(({ path }) => pathIn(cluster, path, variable))
    .filter((path) => path !== undefined);
}

/** Returns whether anything changed. */
function configureProxy({ object, settings, routes }: VksTopology, shape: ShapeName, request: ProxyRequest): boolean {
  const { proxy, keys } = SHAPES[shape];
  const changes = placesOf(object, proxy).map((path) => {
    const existing = settings.find(({ place }) => sameJson(place.path, path));
    const [http, https] = urlsFor(existing, request);
    const list = listFor(existing, routes, request);
    setAt(object, [...path, keys[0]], http);
    setAt(object, [...path, keys[1]], https);
    if (list === existing?.noProxy.text)
      return http !== existing.httpProxy?.value || https !== existing.httpsProxy?.value;
    setAt(object, [...path, keys[2]], list.split(',').filter(Boolean));
    return true;
  });
  return changes.includes(true);
}

/** Only a change of the Cluster rolls nodes, so the hash is in the key as well as in the Secret's name. */
function keyOf({ pem }: Certificate): string {
  return `ca-${shortHash(pem)}`;
}

/** VKS decodes once more than Kubernetes does. */
function addToSecret(secret: Manifest, certificate: Certificate): void {
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  const key = keyOf(certificate);
  if (!dataKeys(secret).includes(key)) setAt(secret, ['data', key], base64(base64(certificate.pem)));
}

function unknownShape(object: Manifest): Diagnostic {
  if (object.kind !== 'Cluster') {
    const fix = 'Move to a Cluster with a ClusterClass, or set its proxy by hand.';
    return invalidProp([], { id: 'tanzu-kind', message: 'This kind can be checked, but not configured.', fix });
  }
  const name = classNameOf(object);
  const message = `It is not known where the class ${quote(name)} keeps a proxy.`;
  const fix = `If it derives from a VKS class, annotate the Cluster with ${SHAPE_ANNOTATION}: current or legacy.`;
  return invalidProp([], { id: 'unknown-class', data: { class: name }, message, fix });
}

function configureCa(
  topology: VksTopology,
  request: TrustRequest,
  inventory: Inventory,
  rollsAnyway: boolean,
): Generated {
  const { object, shape } = topology;
  if (!shape) return { objects: [], diagnostics: [unknownShape(object)] };
  const { existingCaName, trustedCaName } = request;
  const certificates = allCertificates(request);
  if (certificates.length === 0 && !existingCaName) return { objects: [], diagnostics: [] };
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
    if (missing.length > 0 && !trustedCaName && current.some(isHidden) && (isLegacy || !rollsAnyway)) {
      diagnostics = [unseenCaRefusal('a Secret')];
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
  for (const certificate of written) addToSecret(secret, certificate);
  if (request.preventPruning) preventPruning(secret, !isLegacy && givenName === undefined);
  return { objects: [secret], diagnostics };
}

export const configureVksCluster: VksKind['configure'] = (topology, request, inventory) => {
  if (!topology.shape) return { objects: [], diagnostics: [unknownShape(topology.object)] };
  const changed = configureProxy(topology, topology.shape, request);
  const { objects, diagnostics } = configureCa(topology, request, inventory, changed);
  return { objects, diagnostics: [...secretCredentialsRefusal(request, 'VKS'), ...diagnostics] };
};

export const trustOnVksCluster: VksKind['trust'] = (topology, request, inventory) =>
  configureCa(topology, request, inventory, false);
