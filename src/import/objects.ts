/** The objects of a running cluster, as they belong in Git. */
import { annotate, ANNOTATIONS, createInventory, dataKeys, dataOf, type Manifest } from '../core/documents';
import { clone, entriesIn, isMap } from '../core/values';
import { isCertificates } from '../files/harmless/values';
import { BOOKKEEPING, type PlatformTopology } from '../model';
import type { ClusterKind } from '../model/writing';

/** Written by kubectl and by controllers, which would fight over them with whatever applies the manifests. */
const KEPT_BY_OTHERS =
  /^(kubectl\.kubernetes\.io\/last-applied-configuration|[\w.-]+\/revision|[\w.-]+\/nodePool(Current|Target|Platform)\w+)$/;

export function withoutBookkeeping({ apiVersion, kind, metadata, status, ...rest }: Manifest): Manifest {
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

/** A Secret is left out, unless all that it holds is certificates. */
export function withoutSecrets(objects: readonly Manifest[]): Manifest[] {
  return objects.filter(
    (object) =>
      object.kind !== 'Secret' || dataKeys(object).every((key) => isCertificates(dataOf(object, key)?.value ?? '')),
  );
}

export function forGit(
  originals: readonly Manifest[],
  { object, apiHost }: PlatformTopology,
  kind: ClusterKind,
): Manifest[] {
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
