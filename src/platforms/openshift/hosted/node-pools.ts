import { type Diagnostic, type Manifest, manifest, notWritten, invalidProp } from '../../../core/documents';
import { type Json, valueAt } from '../../../core/values';
import { DEFAULT_POOL, type Generated, preventPruning, replicasOf, withOverrides } from '../../../model/writing';
import type { HostedProps } from './props';
import { HYPERSHIFT_GROUP } from './read';
import { type Architecture, releaseArchitecture } from './versions';

type Pool = NonNullable<HostedProps['nodePools']>[number];

const OWN_FIELDS = {
  KubeVirt: ['cores', 'memory', 'rootVolumeSize', 'storageClass'],
  Agent: ['agentLabels'],
  AWS: ['aws'],
  Azure: ['azure'],
  PowerVS: ['powervs'],
  OpenStack: ['openstack'],
} as const;

/** Nothing, if the platform's block can be neither found nor derived. */
function poolPlatform(props: HostedProps, pool: Pool): Json | undefined {
  const { platform } = props;
  switch (platform.type) {
    case 'KubeVirt': {
      const persistent = { size: pool.rootVolumeSize ?? '32Gi', storageClass: pool.storageClass };
      const compute = { cores: pool.cores ?? 2, memory: pool.memory ?? '8Gi' };
      return { kubevirt: { compute, rootVolume: { type: 'Persistent', persistent } } };
    }
    case 'Agent':
      return { agent: pool.agentLabels ? { agentLabelSelector: { matchLabels: pool.agentLabels } } : {} };
    case 'None':
      return {};
    case 'IBMCloud':
      return { ibmcloud: { providerType: platform.providerType ?? 'UPI' } };
    case 'PowerVS':
      return { powervs: pool.powervs ?? {} };
    case 'AWS': {
      const subnet = valueAt(platform.aws, ['cloudProviderConfig', 'subnet']);
      const instanceType = architectureOf(props, pool) === 'arm64' ? 'm6g.large' : 'm5.large';
      const aws = pool.aws ?? (subnet === undefined ? undefined : { instanceType, subnet });
      return aws && { aws };
    }
    case 'Azure':
      return pool.azure && { azure: pool.azure };
    case 'OpenStack':
      return pool.openstack && { openstack: pool.openstack };
  }
}

function faultsOf(props: HostedProps, pool: Pool, index: number): Diagnostic[] {
  const { type } = props.platform;
  return Object.entries(OWN_FIELDS).flatMap(([owner, fields]) =>
    fields
      .filter((field) => owner !== type && pool[field] !== undefined)
      .map((field) =>
        invalidProp(['nodePools', index, field], {
          message: `This is for ${owner}, and the platform is ${type}.`,
          fix: 'Remove it.',
        }),
      ),
  );
}

/** Nothing where the CRD's default, amd64, will do. */
function architectureOf({ platform, releaseImage }: HostedProps, pool: Pool): Architecture | undefined {
  if (pool.arch) return pool.arch;
  const architecture = platform.type === 'PowerVS' ? 'ppc64le' : releaseArchitecture(releaseImage);
  return architecture === 'amd64' ? undefined : architecture;
}

export function buildNodePools(props: HostedProps): Generated {
  const { type } = props.platform;
  const pools: Pool[] = props.nodePools ?? [DEFAULT_POOL];
  const diagnostics = pools.flatMap((pool, index) => faultsOf(props, pool, index));
  const objects = pools.flatMap((pool, index): Manifest[] => {
    const platform = poolPlatform(props, pool);
    if (!platform) {
      const key = type.toLowerCase();
      const fix = `Give each of nodePools upstream's NodePool block as ${key}.`;
      diagnostics.push(
        props.nodePools
          ? invalidProp(['nodePools', index, key], { message: `A pool on ${type} has no default machine.`, fix })
          : notWritten(['nodePools'], {
              message: `A pool on ${type} has no default machine, so the cluster would have no node.`,
              fix: `${fix} For a cluster without pools, set nodePools: [].`,
            }),
      );
      return [];
    }
    const upgradeType = pool.upgradeType ?? (['Agent', 'None', 'IBMCloud'].includes(type) ? 'InPlace' : 'Replace');
    const spec = {
      clusterName: props.name,
      release: { image: props.releaseImage },
      replicas: replicasOf(pool, valueAt(pool.overrides, ['spec', 'autoScaling']) !== undefined),
      autoScaling: pool.autoScaling,
      arch: architectureOf(props, pool),
      management: { upgradeType },
      nodeLabels: pool.nodeLabels,
      platform: { type, ...platform },
    };
    const object = manifest(`${HYPERSHIFT_GROUP}/v1beta1`, 'NodePool', `${props.name}-${pool.name}`, props.namespace, {
      spec,
    });
    const final = withOverrides(object, pool.overrides);
    if (props.preventPruning ?? true) preventPruning(final);
    return [final];
  });
  return { objects, diagnostics };
}
