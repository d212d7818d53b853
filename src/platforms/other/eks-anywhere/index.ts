import { listAt, numberAt, sameJson, stringAt, valueAt, words } from '../../../core/values';
import type { Comparison, Effect, Platform, Pool, Topology } from '../../../model';
import { commaSeparated } from '../../../model/clients/model';
import { poolEffects, refused, rolls, type SizedPool, sizeEffects } from '../../../model/reading';
import { EKS_GROUP, readEksCluster } from './read';

/** validateImmutableFieldsCluster in pkg/api/v1alpha1/cluster_webhook.go. */
const IMMUTABLE =
  words(`proxyConfiguration.httpProxy proxyConfiguration.httpsProxy controlPlaneConfiguration.endpoint.host
  clusterNetwork.pods clusterNetwork.services clusterNetwork.dns clusterNetwork.nodes datacenterRef`).map(
    (field) => `spec.${field}`,
  );
const LIST = 'spec.proxyConfiguration.noProxy';

function poolsOf({ object }: Topology): SizedPool[] {
  const sized = (name: string, pool: unknown): SizedPool => {
    const [min, max] = ['minCount', 'maxCount'].map((key) => numberAt(pool, ['autoscalingConfiguration', key]));
    return { name, replicas: numberAt(pool, ['count']), isFixed: true, min, max };
  };
  const workers = listAt(object, ['spec', 'workerNodeGroupConfigurations']);
  return [
    sized('the control plane', valueAt(object, ['spec', 'controlPlaneConfiguration'])),
    ...workers.map((pool) => sized(stringAt(pool, ['name']) ?? 'md-0', pool)),
  ];
}

function effects({ before, after, fields }: Comparison): Effect[] {
  // The webhook lets a list be reordered, which still changes every machine's files.
  const [oldList, list] = [before, after].map(({ settings }) => commaSeparated(settings[0]?.noProxy.text ?? '').sort());
  const [fixed, rolling] = sameJson(oldList, list) ? [[], [LIST]] : [[LIST], []];
  const [old, next] = [poolsOf(before), poolsOf(after)];
  const workers = 'spec.workerNodeGroupConfigurations';
  const isInBoth = ({ name }: Pool): boolean => [old, next].every((pools) => pools.some((pool) => pool.name === name));
  fields.take('spec.controlPlaneConfiguration.count', `${workers}.*.count`, `${workers}.*.autoscalingConfiguration`);
  fields.take(...[...old, ...next].filter((pool) => !isInBoth(pool)).map(({ name }) => `${workers}.${name}`));
  return [
    ...refused(fields.take(...IMMUTABLE, ...fixed), "EKS Anywhere's webhook refuses it as immutable"),
    ...rolls(next, fields.take('spec.kubernetesVersion', 'spec.registryMirrorConfiguration', ...rolling)),
    ...next.flatMap((pool) => sizeEffects(old.find(({ name }) => name === pool.name) ?? pool, pool)),
    ...poolEffects(old, next),
  ];
}

export const eksAnywhere: Platform = {
  id: 'eks-anywhere',
  formats: [
    {
      name: 'EKS Anywhere',
      judged: 'what it refuses, the mirror and the machines',
      notJudged: "whether the proxy's host resolves",
    },
  ],
  readers: { [`Cluster.${EKS_GROUP}`]: readEksCluster },
  effects,
  machineGroups: [EKS_GROUP],
};
