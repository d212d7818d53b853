import { nameOf, type Place, type Problem } from '../core/documents';
import { valueAt } from '../core/values';
import type { Rule, Topology } from '../model';
import { isHosted } from '../platforms/hypershift/read';
import { isAutoscaled } from '../platforms/shared/cluster-api';
import { isVks } from '../platforms/vks/read';
import { poolEntries } from '../platforms/vks/variables';

/** A MachineDeployment of its own may have both, and is not among these. */
function autoscaledPools(topology: Topology): { name: string; place: Place }[] {
  const { object, parts } = topology;
  if (isHosted(topology)) {
    return parts
      .filter((pool) => valueAt(pool, ['spec', 'autoScaling']))
      .map((pool) => ({ name: nameOf(pool), place: { object: pool, path: ['spec'] } }));
  }
  const workers = isVks(topology) ? poolEntries(object).slice(1) : [];
  return workers
    .filter(({ path }) => isAutoscaled(valueAt(object, path)))
    .map(({ pool, path }) => ({ name: pool, place: { object, path } }));
}

export const autoscaledReplicas: Rule = {
  id: 'autoscaled-replicas',
  summary:
    "A pool has both replicas and the autoscaler's bounds, which Cluster API's webhook and the NodePool's CRD refuse.",
  remedy: 'Remove replicas.',
  check: (topology) =>
    autoscaledPools(topology).flatMap(({ name, place: { object, path } }): Problem[] => {
      const place = { object, path: [...path, 'replicas'] };
      if (valueAt(object, place.path) === undefined) return [];
      const message = `The pool ${name} has both replicas and the autoscaler's bounds, which the management cluster refuses.`;
      return [{ severity: 'error', message, fix: 'Remove replicas.', place, prop: ['nodePools'] }];
    }),
};
