/** The objects of a running cluster, as they belong in Git. */
import { parsePem } from '../../core/certificates';
import { annotate, ANNOTATIONS, createInventory, dataKeys, dataOf, type Manifest } from '../../core/documents';
import { clone, entriesIn, isMap } from '../../core/values';
import { membersOf } from '../../engine/members';
import { BOOKKEEPING, type Recognized } from '../../model';
import type { ClusterKind } from '../../writing';

/** Written by kubectl and by controllers, which would fight over them with whatever applies the manifests. */
const KEPT_BY_OTHERS =
  /^(kubectl\.kubernetes\.io\/last-applied-configuration|[\w.-]+\/revision|[\w.-]+\/nodePool(Current|Target|Platform)\w+)$/;

function withoutBookkeeping({ apiVersion, kind, metadata, status, ...rest }: Manifest): Manifest {
  const { name, namespace, annotations, ...more } = isMap(metadata) ? metadata : {};
  const kept = entriesIn(annotations).filter(([key]) => !KEPT_BY_OTHERS.test(String(key)));
  const others = Object.entries(more).filter(([key]) => !BOOKKEEPING.includes(key));
  const own = {
    name,
    namespace,
    ...Object.fromEntries(others),
    annotations: kept.length > 0 ? Object.fromEntries(kept) : undefined,
  };
  return { apiVersion, kind, metadata: clone(own), ...rest };
}

/** Any other key may be a real secret. */
function holdsOnlyCas(secret: Manifest): boolean {
  const isCa = (text = '', depth = 0): boolean =>
    text.includes('-----BEGIN')
      ? !text.includes('PRIVATE KEY') && parsePem(text).certificates.length > 0
      : depth === 0 && isCa(Buffer.from(text, 'base64').toString(), 1);
  return dataKeys(secret).every((key) => isCa(dataOf(secret, key)?.value));
}

/** The cluster's own object comes first. */
export function originalsOf(topology: Recognized): Manifest[] {
  return membersOf(topology).filter((object) => object.kind !== 'Secret' || holdsOnlyCas(object));
}

export function forGit(originals: readonly Manifest[], { object, apiHost }: Recognized, kind: ClusterKind): Manifest[] {
  const objects = originals.map(withoutBookkeeping);
  const kept: Record<string, string | undefined> = {
    [ANNOTATIONS.apiHost]: apiHost?.place.path[0] === 'status' ? apiHost.value : undefined,
    ...kind.running.fromStatus?.(object),
  };
  const [cluster = {}] = objects;
  // A host in the spec needs no annotation.
  if (kept[ANNOTATIONS.apiHost] && kind.addresses(cluster, createInventory(objects)).apiHost)
    delete kept[ANNOTATIONS.apiHost];
  for (const [key, value] of Object.entries(kept)) annotate(cluster, key, value);
  return objects;
}
