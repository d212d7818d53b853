/** A hosted cluster's NodePools, and the ConfigMaps with their MachineConfigs. */
import { type Diagnostic, invalidProp, type Manifest, manifest, nameOf, notWritten } from '../../../core/documents';
import { dumpYaml, type Json, valueAt, words } from '../../../core/values';
import { DEFAULT_POOL, type Generated, preventPruning, replicasOf, withOverrides } from '../../../model/writing';
import type { MachineConfigProps, PoolProps as Pool } from './pool-props';
import type { HostedProps } from './props';
import { HYPERSHIFT_GROUP } from './read';
import { type Architecture, releaseArchitecture } from './versions';

export const API_VERSION = `${HYPERSHIFT_GROUP}/v1beta1`;

/** By the platform, the props of a pool that are for it alone. */
const OWN_FIELDS = {
  KubeVirt: 'cores memory rootVolumeSize storageClass hostDevices additionalNetworks attachDefaultNetwork',
  Agent: 'agentLabels',
  AWS: 'aws',
  Azure: 'azure',
  PowerVS: 'powervs',
  OpenStack: 'openstack',
};

/** Nothing, if the platform's block can be neither found nor derived. */
function poolPlatform(props: HostedProps, pool: Pool): Json | undefined {
  const { platform } = props;
  const { type } = platform;
  if (type === 'None') return {};
  if (type === 'Agent')
    return { agent: pool.agentLabels ? { agentLabelSelector: { matchLabels: pool.agentLabels } } : {} };
  if (type === 'IBMCloud') return { ibmcloud: { providerType: platform.providerType ?? 'UPI' } };
  if (type === 'PowerVS') return { powervs: pool.powervs ?? {} };
  if (type === 'Azure') return pool.azure && { azure: pool.azure };
  if (type === 'OpenStack') return pool.openstack && { openstack: pool.openstack };
  if (type === 'AWS') {
    const subnet = valueAt(platform.aws, ['cloudProviderConfig', 'subnet']);
    const instanceType = architectureOf(props, pool) === 'arm64' ? 'm6g.large' : 'm5.large';
    const aws = pool.aws ?? (subnet === undefined ? undefined : { instanceType, subnet });
    return aws && { aws };
  }
  const persistent = { size: pool.rootVolumeSize ?? '32Gi', storageClass: pool.storageClass };
  const compute = { cores: pool.cores ?? 2, memory: pool.memory ?? '8Gi' };
  const { hostDevices, additionalNetworks, attachDefaultNetwork } = pool;
  const rootVolume = { type: 'Persistent', persistent };
  return { kubevirt: { compute, rootVolume, hostDevices, additionalNetworks, attachDefaultNetwork } };
}

function validatePool({ platform: { type } }: HostedProps, pool: Pool, index: number): Diagnostic[] {
  const refuse = (field: string, id: string, message: string, fix = 'Remove it.'): Diagnostic =>
    invalidProp(['nodePools', index, field], { id, message, fix });
  const misplaced = Object.entries(OWN_FIELDS).flatMap(([owner, fields]) =>
    words(fields)
      .filter((field) => owner !== type && valueAt(pool, [field]) !== undefined)
      .map((field) => refuse(field, 'other-platform', `This is for ${owner}, and the platform is ${type}.`)),
  );
  if (misplaced.length > 0 || pool.attachDefaultNetwork !== false || pool.additionalNetworks?.length) return misplaced;
  return [
    refuse('attachDefaultNetwork', 'no-network', 'The machines would be on no network.', 'Give additionalNetworks.'),
  ];
}

function missingMachine({ platform: { type }, nodePools }: HostedProps, index: number): Diagnostic {
  const [id, key] = ['no-default-machine', type.toLowerCase()];
  const cause = `A pool on ${type} has no default machine`;
  const give = `Set ${key} on each item of nodePools, with the fields of the NodePool's spec.platform.${key}.`;
  if (nodePools) return invalidProp(['nodePools', index, key], { id, message: `${cause}.`, fix: give });
  const fix = `${give} For a cluster without pools, set nodePools: [].`;
  return notWritten(['nodePools'], { id, message: `${cause}, so the cluster would have no node.`, fix });
}

/** Nothing where the CRD's default, amd64, will do. */
function architectureOf({ platform, releaseImage }: HostedProps, pool: Pool): Architecture | undefined {
  if (pool.arch) return pool.arch;
  const architecture = platform.type === 'PowerVS' ? 'ppc64le' : releaseArchitecture(pool.releaseImage ?? releaseImage);
  return architecture === 'amd64' ? undefined : architecture;
}

/** Its name need not follow its content, as the operator hashes that: nodepool/config.go. */
function machineConfigMap({ namespace }: HostedProps, pool: string, own: MachineConfigProps): Manifest {
  const { name, kernelArguments, kernelType, extensions } = own;
  const files = own.files?.map(({ path, content, permissions = '0644' }) => {
    const source = `data:text/plain;charset=utf-8;base64,${Buffer.from(content).toString('base64')}`;
    return { path, mode: parseInt(permissions, 8), overwrite: true, contents: { source } };
  });
  const units = own.units?.map(({ name, enabled = true, content }) => ({ name, enabled, contents: content }));
  const config = { ignition: { version: '3.2.0' }, storage: files && { files }, systemd: units && { units } };
  const object = {
    apiVersion: 'machineconfiguration.openshift.io/v1',
    kind: 'MachineConfig',
    metadata: { name, labels: { 'machineconfiguration.openshift.io/role': 'worker' } },
    spec: { config, kernelArguments, kernelType, extensions },
  };
  const data = { config: dumpYaml(withOverrides(object, own.overrides)) };
  return manifest('v1', 'ConfigMap', `${pool}-${name}`, namespace, { data });
}

export function buildNodePools(props: HostedProps): Generated {
  const { type } = props.platform;
  const pools: Pool[] = props.nodePools ?? [DEFAULT_POOL];
  const diagnostics = pools.flatMap((pool, index) => validatePool(props, pool, index));
  const objects = pools.flatMap((pool, index): Manifest[] => {
    const platform = poolPlatform(props, pool);
    if (!platform) {
      diagnostics.push(missingMachine(props, index));
      return [];
    }
    const upgradeType = pool.upgradeType ?? (['Agent', 'None', 'IBMCloud'].includes(type) ? 'InPlace' : 'Replace');
    const name = `${props.name}-${pool.name}`;
    const configs = (pool.machineConfigs ?? []).map((each) => machineConfigMap(props, name, each));
    const spec = {
      clusterName: props.name,
      release: { image: pool.releaseImage ?? props.releaseImage },
      replicas: replicasOf(pool, valueAt(pool.overrides, ['spec', 'autoScaling']) !== undefined),
      autoScaling: pool.autoScaling,
      arch: architectureOf(props, pool),
      management: { upgradeType, autoRepair: pool.autoRepair },
      nodeLabels: pool.nodeLabels,
      taints: pool.taints,
      nodeDrainTimeout: pool.nodeDrainTimeout,
      nodeVolumeDetachTimeout: pool.nodeVolumeDetachTimeout,
      config: configs.length > 0 ? configs.map((each) => ({ name: nameOf(each) })) : undefined,
      platform: { type, ...platform },
    };
    const object = manifest(API_VERSION, 'NodePool', name, props.namespace, { spec });
    return [withOverrides(object, pool.overrides), ...configs];
  });
  for (const object of props.preventPruning === false ? [] : objects) preventPruning(object);
  return { objects, diagnostics };
}
