import type { Manifest } from '../../core/documents';
import { isMap, listAt, numberAt, sameJson, unique, valueAt } from '../../core/values';
import type { Effect, Pool } from '../../model';
import { changedPaths, gainsCertificates, poolEffects, rolls, undeliveredCa } from '../../reading';
import { fixedClusterFields } from '../shared/cluster-api';
import { classNameOf, TOPOLOGY, VARIABLES } from './classes';
import type { VksTopology } from './read';
import { poolEntries } from './variables';

/** The variables that describe machines. The others, such as the default storage class, touch no node. */
const MACHINE_VARIABLES = [
  'osConfiguration',
  'proxy',
  'trust',
  'vmClass',
  'storageClass',
  'volumes',
  'ntp',
  'user',
  'clusterConfig',
];

interface ClassPool extends Pool {
  readonly inputs: Readonly<Record<string, unknown>>;
}

function poolsOf(cluster: Manifest): ClassPool[] {
  return poolEntries(cluster).map(({ pool, path }) => {
    const inputs: Record<string, unknown> = {
      'the class': classNameOf(cluster),
      'the version': valueAt(cluster, [...TOPOLOGY, 'version']),
    };
    for (const variable of [...listAt(cluster, VARIABLES), ...listAt(cluster, [...path, 'variables', 'overrides'])]) {
      const name = isMap(variable) && MACHINE_VARIABLES.find((known) => known === variable.name);
      if (name) inputs[name] = variable.value;
    }
    return { name: pool, replicas: numberAt(cluster, [...path, 'replicas']), inputs };
  });
}

function rollingEffects(before: Manifest, after: Manifest): Effect[] {
  if (after.kind !== 'Cluster') {
    const changed = changedPaths(before, after, ['spec.settings.network.proxy', 'spec.settings.network.trust']);
    const global = changedPaths(before, after, ['spec.proxy', 'spec.trust']).length > 0;
    return global
      ? [{ impact: 'none', reason: 'Each cluster takes this up at its next rolling update.' }]
      : rolls([], changed);
  }
  const [old, next] = [poolsOf(before), poolsOf(after)];
  const changes = next.map((pool) => {
    const inputs = old.find(({ name }) => name === pool.name)?.inputs ?? pool.inputs;
    const causes = Object.keys({ ...inputs, ...pool.inputs }).filter((key) => !sameJson(inputs[key], pool.inputs[key]));
    return { pool: { name: pool.name, replicas: pool.replicas }, causes };
  });
  const rolling = changes.filter(({ causes }) => causes.length > 0);
  return [
    ...rolls(
      rolling.map(({ pool }) => pool),
      unique(rolling.flatMap(({ causes }) => causes)),
    ),
    ...poolEffects(old, next),
  ];
}

export function vksEffects(before: VksTopology, after: VksTopology): Effect[] {
  const rolling = rollingEffects(before.object, after.object);
  const stuck =
    after.object.kind === 'Cluster' &&
    !rolling.some(({ impact }) => impact === 'rolls-nodes') &&
    gainsCertificates(before, after);
  return [...fixedClusterFields(before.object, after.object), ...rolling, ...(stuck ? [undeliveredCa()] : [])];
}
