import { namedItem, words } from '../../../core/values';
import type { Comparison, Effect, FieldChanges } from '../../../model';
import { changeOf, rolls, undeliveredCa } from '../../../model/reading';
import { type ClassPool, topologyEffects } from '../rollouts';
import { OS_IMAGE } from './classes';
import type { VksTopology } from './read';

/** The variables that are known to describe machines. What any other does is the class's business. */
const MACHINE_VARIABLES = words(
  `osConfiguration proxy trust vmClass storageClass volumes nodePoolVolumes controlPlaneVolumes ntp user clusterConfig
  node nodePoolLabels nodePoolTaints`,
);

/** These only make objects within the cluster. */
const STORAGE_VARIABLES = words('defaultStorageClass defaultVolumeSnapshotClass storageClasses volumeSnapshotClasses');

function takeVariables(fields: FieldChanges, list: readonly string[]): string[] {
  fields.take(...STORAGE_VARIABLES.map((name) => [...list, name]));
  fields.take([...list, 'vsphereOptions', 'value', 'persistentVolumes']);
  return MACHINE_VARIABLES.filter((name) => {
    const variable = [...list, name];
    // The server adds defaults to these, but never a proxy or a CA.
    const inner = ['systemProxy', 'trust'].map((key) => [...variable, 'value', key]);
    const written = ['proxy', 'trust'].includes(name) ? [variable] : inner;
    return [...fields.take(...written), ...fields.takeBelow(variable)].length > 0;
  });
}

/** For a class that cannot be rendered: what is known to describe machines rolls them. */
export function opaqueClassEffects(fields: FieldChanges, more: (pool: ClassPool) => string[] = () => []): Effect[] {
  const moved = fields.take('spec.topology.classRef.name').map(() => 'the class');
  const variables = takeVariables(fields, ['spec', 'topology', 'variables']);
  return topologyEffects(fields, (pool) => {
    const { keys, entry } = pool;
    const overrides = ['variables', 'overrides'];
    return [
      ...moved,
      ...variables.filter((name) => !namedItem(entry, overrides, name)),
      ...fields.takeBelow([...keys, 'metadata', 'annotations', OS_IMAGE]).map(() => 'the node image'),
      ...fields.take([...keys, 'class']).map(() => 'class'),
      ...takeVariables(fields, [...keys, ...overrides]),
      ...more(pool),
    ];
  });
}

export function vksEffects({ before, after, fields }: Comparison<VksTopology>): Effect[] {
  if (after.object.kind !== 'Cluster')
    return [
      ...changeOf(
        fields.take('spec.proxy', 'spec.trust'),
        'none',
        "takes effect at each cluster's next rolling update",
      ),
      ...rolls([], fields.take('spec.settings.network.proxy', 'spec.settings.network.trust')),
    ];
  const effects = fields.isChanged ? opaqueClassEffects(fields) : [];
  const isTold = effects.some(({ impact }) => impact === 'rolls-nodes' || impact === 'not-delivered');
  return isTold ? effects : [...effects, ...undeliveredCa(before, after)];
}
