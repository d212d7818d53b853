import { type Certificate, toPem } from '../../../core/certificates';
import { dataKeys, type Inventory } from '../../../core/documents';
import { type Diagnostic, invalidProp } from '../../../core/documents/diagnostic';
import { type Manifest, manifest, nameOf, namespaceOf } from '../../../core/documents/manifest';
import { shortHash, uniqueBy } from '../../../core/values/collections';
import { type Json, listAt, type Path, sameJson, setAt, startsWith, upsert } from '../../../core/values/json';
import { quote } from '../../../core/values/text';
import { CA_KEY, isHidden, notYetTrusted } from '../../../model';
import type { Generated } from '../../../model/writing/cluster-kind';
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
import { classNameOf, legacySecretName, SHAPE_ANNOTATION, type ShapeName, SHAPES, type VariablePath } from './classes';
import type { VksTopology } from './read';
import { pathIn, scopesOf } from './variables';

/** Where a value has to be: in the cluster's variable, which is made if need be, and in each override of it. */
function placesOf(cluster: Manifest, variable: VariablePath): Path[] {
  return scopesOf(cluster).flatMap((scope) => {
    if (!scope.pool && !pathIn(cluster, scope, variable)) upsert(cluster, scope.path, { name: variable[0], value: {} });
    const path = pathIn(cluster, scope, variable);
    return path ? [path] : [];
  });
}

/** Returns whether anything changed. */
function configureProxy(topology: VksTopology, shape: ShapeName, request: ProxyRequest): boolean {
  const { object, settings, routes } = topology;
  const { proxy, keys } = SHAPES[shape];
  const changes = placesOf(object, proxy).map((path) => {
    const existing = settings.find(({ place }) => sameJson(place.path, path));
    const [http, https] = urlsFor(existing, request);
    const list = listFor(existing, routes, request);
    setAt(object, [...path, keys[0]], http);
    setAt(object, [...path, keys[1]], https);
    if (list !== existing?.noProxy.text) setAt(object, [...path, keys[2]], list.split(',').filter(Boolean));
    return (
      list !== existing?.noProxy.text || http !== existing.httpProxy?.value || https !== existing.httpsProxy?.value
    );
  });
  return changes.includes(true);
}

/** Only a change of the Cluster rolls nodes, so the hash is in the key as well as in the Secret's name. */
function keyOf({ pem }: Certificate): string {
  return `ca-${shortHash(pem)}`;
}

function caSecret(
  cluster: Manifest,
  name: string,
  certificates: readonly Certificate[],
  inventory: Inventory,
): Manifest {
  const secret =
    inventory.find('Secret', name, cluster) ?? manifest('v1', 'Secret', name, namespaceOf(cluster), { type: 'Opaque' });
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  for (const certificate of certificates) {
    // VKS decodes once more than Kubernetes does.
    if (!dataKeys(secret).includes(keyOf(certificate)))
      setAt(secret, ['data', keyOf(certificate)], base64(base64(certificate.pem)));
  }
  return secret;
}

function configureCa(
  topology: VksTopology,
  shape: ShapeName,
  request: TrustRequest,
  inventory: Inventory,
  rollsAnyway: boolean,
): Generated {
  const { object } = topology;
  const { existingCaName, trustedCaName } = request;
  const certificates = allCertificates(request);
  if (certificates.length === 0 && !existingCaName) return { objects: [], diagnostics: [] };
  const givenName = existingCaName ?? trustedCaName;
  const name =
    shape === 'legacy'
      ? legacySecretName(nameOf(object))
      : (givenName ?? `${nameOf(object)}-proxy-ca-${shortHash(toPem(certificates))}`);
  if (givenName !== undefined && givenName !== name) {
    const prop = existingCaName ? ['proxy', 'trustedCa'] : ['trustedCaName'];
    const message = `A legacy class reads only the Secret ${name}, not ${quote(givenName)}.`;
    return { objects: [], diagnostics: [invalidProp(prop, { message, fix: 'Use that name.' })] };
  }
  const itemFor = (key: string): Json =>
    shape === 'legacy' ? { name: key } : { caCert: { secretRef: { name, key } } };
  const written: Certificate[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const path of placesOf(object, SHAPES[shape].trust)) {
    const current = topology.trust.filter(({ place }) => startsWith(place.path, path));
    const missing = notYetTrusted(certificates, current);
    // A legacy class has one Secret, so writing it would wipe the keys that cannot be seen.
    if (missing.length > 0 && !trustedCaName && current.some(isHidden) && (shape === 'legacy' || !rollsAnyway)) {
      diagnostics.push(unseenCaRefusal('a Secret'));
      continue;
    }
    written.push(...missing);
    const added = existingCaName ? [itemFor(CA_KEY)] : missing.map((certificate) => itemFor(keyOf(certificate)));
    const fresh = added.filter((item) => !listAt(object, path).some((other) => sameJson(item, other)));
    if (fresh.length > 0) setAt(object, path, [...listAt(object, path), ...fresh]);
  }
  if (written.length === 0) return { objects: [], diagnostics: diagnostics.slice(0, 1) };
  const secret = caSecret(object, name, uniqueBy(written, keyOf), inventory);
  if (request.preventPruning) preventPruning(secret, shape !== 'legacy' && givenName === undefined);
  return { objects: [secret], diagnostics: diagnostics.slice(0, 1) };
}

function shapeRefusal({ object }: VksTopology): Diagnostic {
  const byHand = 'Move to a Cluster with a ClusterClass, or set its proxy by hand.';
  if (object.kind !== 'Cluster')
    return invalidProp([], { message: 'This kind can be checked, but not configured.', fix: byHand });
  const fix = `If it derives from a VKS class, annotate the Cluster with ${SHAPE_ANNOTATION}: current or legacy.`;
  return invalidProp([], {
    message: `It is not known where the class ${quote(classNameOf(object))} keeps a proxy.`,
    fix,
  });
}

export function configureVksCluster(topology: VksTopology, request: ProxyRequest, inventory: Inventory): Generated {
  const { shape } = topology;
  if (!shape) return { objects: [], diagnostics: [shapeRefusal(topology)] };
  const changed = configureProxy(topology, shape, request);
  const { objects, diagnostics } = configureCa(topology, shape, request, inventory, changed);
  return { objects, diagnostics: [...secretCredentialsRefusal(request, 'VKS'), ...diagnostics] };
}

export function trustOnVksCluster(topology: VksTopology, request: TrustRequest, inventory: Inventory): Generated {
  const { shape } = topology;
  return shape
    ? configureCa(topology, shape, request, inventory, false)
    : { objects: [], diagnostics: [shapeRefusal(topology)] };
}
