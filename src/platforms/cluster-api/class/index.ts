/** The platform of Clusters with a class of their own. The rules of kubeadm clusters run on what it renders. */
import type { Problem } from '../../../core/documents';
import { stringsIn } from '../../../core/values';
import type { Platform, Rule } from '../../../model';
import { CLUSTER } from '../../shared/cluster-api';
import { unproxiedPool } from '../../shared/rules';
import { kubeadm } from '../kubeadm';
import { classNameOf, VARIABLES } from '../vks/classes';
import { variableShape } from '../vks/rules';
import { undefinedVariables } from './classes';
import { ownClassEffects } from './effects';
import { VARIABLE_ANNOTATION } from './own-variable';
import { patchFails, VARIABLE } from './patch';
import { type ClassTopology, readOwnClassCluster } from './read';

function* lostProxies(topology: ClassTopology): Generator<Problem> {
  const { object, rendered } = topology;
  if (patchFails(rendered)) {
    const message = `The patch ${VARIABLE} of the class ${classNameOf(object)} does not apply to this Cluster, so none of its machines is created or updated.`;
    const place = { object, path: VARIABLES };
    yield { id: 'patch-fails', severity: 'error', message, fix: 'Run synth again.', place, cannotBeAcknowledged: true };
  }
  for (const { use, config } of rendered.skipped.length > 0 ? [] : rendered.pools) {
    const isDropIn = ([path, text]: [readonly unknown[], string]): boolean =>
      path.at(-1) === 'content' && /https?_proxy=/i.test(text);
    const [path] = stringsIn(use.template?.spec, ['spec']).find(isDropIn) ?? [];
    if (!use.template || !path || topology.settings.length > 0 || stringsIn(config.spec).some(isDropIn)) continue;
    const message = `A patch of the class ${classNameOf(object)} replaces the files of this template, so no node gets this proxy.`;
    const fix = 'Add the file in a later patch, as ClusterProxy does.';
    yield { id: 'erased-by-patch', severity: 'error', message, fix, place: { object: use.template, path } };
  }
}

const CLASS_RULES: readonly Rule<ClassTopology>[] = [
  ...(kubeadm.rules ?? []).map((rule): Rule<ClassTopology> => {
    if (rule.id !== unproxiedPool.id) return rule;
    return { ...rule, check: (topology, context) => [...rule.check(topology, context), ...lostProxies(topology)] };
  }),
  { ...variableShape, check: ({ object }, { inventory }) => undefinedVariables(object, inventory) },
];

export const clusterClass: Platform<ClassTopology> = {
  id: 'cluster-class',
  family: 'class',
  name: 'ClusterClass of your own',
  readers: { [CLUSTER]: readOwnClassCluster },
  egress: (topology) => kubeadm.egress?.(topology) ?? {},
  effects: ownClassEffects,
  rollsOnChange: true,
  rules: CLASS_RULES,
  annotations: { [VARIABLE_ANNOTATION]: 'text' },
};
