/** From a fleet file's `ClusterProxy`, with the user's own manifests, to its objects and findings. */
import { analyze, type CheckOptions } from '../audit/analyze';
import { withObject, createInventory, type Diagnostic, kindOf, type Manifest, nameOf } from '../core/documents';
import { corporateProxy } from '../core/props/corporate-proxy';
import { parseProps } from '../core/props/parse-props';
import * as s from '../core/props/schema';
import { clone, sameJson, stringAt, valueAt } from '../core/values';
import type { Topology } from '../model';
import { preventPruning } from '../model/writing';
import { clusterProxySchema, kindReading } from '../platforms/generators';
import type { GeneratedCluster } from './cluster';
import { configureClusters, withAdded } from './configure';
import { membersOf, otherClusters } from './members';

export const OWN_CLUSTER = 'ClusterProxy';

/** Without a proxy, the manifests are only kept from pruning. */
export const ownClusterSchema = clusterProxySchema.extend({
  proxy: corporateProxy.optional(),
  /** Names its file, and is what `--cluster` takes. */
  name: s.label,
  /**
   * Tells it from another cluster of that name.
   * @default that of its manifests
   */
  namespace: s.label.optional(),
});

export function generateOwnCluster(
  manifests: readonly Manifest[],
  input: unknown,
  options: CheckOptions = {},
  neighbours: readonly Manifest[] = [],
): Omit<GeneratedCluster, 'noProxy' | 'recheck'> {
  const ref = { kind: OWN_CLUSTER, name: stringAt(input, ['name']) ?? '' };
  const { props, faults } = parseProps(ownClusterSchema, input);
  if (!props || manifests.length === 0) return { objects: [], diagnostics: withObject(ref, faults) };
  const { proxy } = props;
  if (!proxy) {
    const inventory = createInventory(manifests);
    const analysis = analyze(inventory, options);
    const clusters = analysis.topologies.filter(({ role, platform }) => role === 'cluster' && kindReading(platform));
    const members = new Set([...clusters.flatMap(membersOf), ...otherClusters(inventory, clusters).flat()]);
    const objects = manifests.map((given) => {
      const object = clone(given);
      if (members.has(given) && props.preventPruning !== false) preventPruning(object);
      return object;
    });
    const diagnostics = analysis.diagnostics.map((each) => ({
      ...each,
      prop: ['manifests', ...(each.place?.path ?? [])],
    }));
    return { objects, analysis, diagnostics: diagnostics.filter(({ rule }) => !props.acknowledge?.[rule]) };
  }
  const {
    objects,
    added,
    diagnostics,
    analyses = [],
  } = configureClusters(manifests, { ...props, proxy }, [], options, neighbours);
  const originals = new Map(objects.map((object, index) => [object, manifests[index]]));
  // What the step has left as it was is the manifests' own, and is shown there.
  const blamed = (each: Diagnostic): Diagnostic => {
    const { place } = each;
    const object = place && originals.get(place.object);
    const isOwn = object && sameJson(valueAt(object, place.path), valueAt(place.object, place.path));
    return isOwn ? { ...each, place: { ...place, object }, prop: ['manifests', ...place.path] } : each;
  };
  const topologies = analyses.flatMap((each) => each.topologies);
  const isNamed = ({ object }: Topology): number =>
    Number(nameOf(object) === props.name) + 2 * Number(kindOf(object).endsWith('Cluster'));
  const analysis = {
    topologies: topologies.toSorted((a, b) => isNamed(b) - isNamed(a)),
    diagnostics,
    acknowledged: 0,
    unknown: analyses.reduce((sum, { unknown }) => sum + unknown, 0),
  };
  return {
    objects: withAdded(objects, added),
    diagnostics: diagnostics.map(blamed),
    analysis,
  };
}
