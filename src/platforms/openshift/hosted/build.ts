import { type Diagnostic, invalidProp, leftAlone, type Manifest, manifest, notWritten } from '../../../core/documents';
import { type Family, parseCidr } from '../../../core/network';
import { groupBy, type Json, quote, unique, valueAt } from '../../../core/values';
import { DEFAULT_POOL, type Generated, preventPruning, replicasOf, withOverrides } from '../../../model/writing';
import { INFRA_ENV_VERSION } from '../common';
import { PUBLISHING_PROPS } from '../hosted-endpoints';
import type { HostedProps } from './props';
import { DEFAULT_ADVERTISE_ADDRESS, DEFAULT_NETWORKS, HYPERSHIFT_GROUP } from './read';
import { buildServices } from './services';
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

function networking({ network = {}, apiServer = {}, platform }: HostedProps): Json {
  const given = network.services ?? network.pods ?? network.machines?.slice(0, 1) ?? [];
  const families: Family[] = given.length > 0 ? unique(given.map((cidr) => parseCidr(cidr)?.family ?? 4)) : [4];
  const list = (role: 'pods' | 'services'): Json[] =>
    (network[role] ?? families.map((family) => DEFAULT_NETWORKS[role][family])).map((cidr) => ({ cidr }));
  // On IBMCloud the control plane reads both fields without checking that they are set.
  const ibm = platform.type === 'IBMCloud';
  const port = apiServer.port ?? (ibm ? 2040 : undefined);
  const advertiseAddress =
    apiServer.advertiseAddress ?? (ibm ? DEFAULT_ADVERTISE_ADDRESS[families[0] ?? 4] : undefined);
  return {
    networkType: 'OVNKubernetes',
    clusterNetwork: list('pods'),
    serviceNetwork: list('services'),
    machineNetwork: network.machines?.map((cidr) => ({ cidr })),
    apiServer: (port ?? advertiseAddress) === undefined ? undefined : { port, advertiseAddress },
  };
}

function platformBlock({ platform, baseDomain, namespace }: HostedProps): Json {
  const { type } = platform;
  switch (platform.type) {
    case 'KubeVirt': {
      const { infrastructure } = platform;
      const credentials = infrastructure && {
        infraKubeConfigSecret: { name: infrastructure.kubeconfigSecret, key: 'kubeconfig' },
        infraNamespace: infrastructure.namespace,
      };
      return { type, kubevirt: { baseDomainPassthrough: baseDomain === undefined || undefined, credentials } };
    }
    case 'Agent':
      return { type, agent: { agentNamespace: platform.agentNamespace ?? namespace } };
    case 'IBMCloud':
      return { type, ibmcloud: { providerType: platform.providerType ?? 'UPI' } };
    default:
      return platform;
  }
}

/** The operator binds this Role, but does not make it. */
export const AGENT_ROLE = 'capi-provider-role';

function agentRole({ platform, namespace }: HostedProps): Manifest[] {
  if (platform.type !== 'Agent') return [];
  const rules = [{ apiGroups: ['agent-install.openshift.io'], resources: ['agents'], verbs: ['*'] }];
  const role = manifest('rbac.authorization.k8s.io/v1', 'Role', AGENT_ROLE, platform.agentNamespace ?? namespace, {
    rules,
  });
  // Every cluster of the agent namespace shares it, so one that may be pruned must not take it along.
  preventPruning(role);
  return [role];
}

function infraEnv({ platform, ...cluster }: HostedProps): Manifest[] {
  if (platform.type !== 'Agent' || !platform.infraEnv) return [];
  const { name = cluster.name, pullSecret, overrides } = platform.infraEnv === true ? {} : platform.infraEnv;
  const spec = { pullSecretRef: { name: pullSecret ?? cluster.pullSecret ?? `${cluster.name}-pull-secret` } };
  const object = withOverrides(
    manifest(INFRA_ENV_VERSION, 'InfraEnv', name, platform.agentNamespace ?? cluster.namespace, { spec }),
    overrides,
  );
  // Its Agents would go with it.
  if (cluster.preventPruning ?? true) preventPruning(object);
  return [object];
}

function nameFaults({ name, namespace, baseDomain, platform }: HostedProps): Diagnostic[] {
  const faults: Diagnostic[] = [];
  const controlPlane = `${namespace}-${name}`;
  if (controlPlane.length > 63) {
    const message = `The control plane's namespace ${quote(controlPlane)} would be longer than 63 characters.`;
    faults.push(invalidProp(['name'], { message, fix: 'Shorten the name or the namespace.' }));
  }
  if (baseDomain === undefined && platform.type !== 'KubeVirt') {
    faults.push(
      invalidProp(['baseDomain'], {
        message: `This is required on ${platform.type}.`,
        fix: 'Give a domain, such as example.com.',
      }),
    );
  }
  if (baseDomain !== undefined && !/^[^.]+$|\.[a-z]{2,}$/.test(baseDomain)) {
    faults.push(
      invalidProp(['baseDomain'], {
        message: `HyperShift does not take ${quote(baseDomain)}.`,
        fix: 'Use a domain that ends in letters.',
      }),
    );
  }
  return faults;
}

/** No key is made here: a new one at each synth would make the stored Secrets unreadable. */
function missingEncryption({ platform, secretEncryption, overrides }: HostedProps): Diagnostic[] {
  if (platform.type === 'KubeVirt' || secretEncryption || valueAt(overrides, ['spec', 'secretEncryption'])) return [];
  const message = `The cluster's Secrets lie in clear text on the management cluster's volumes, as on ${platform.type} the operator makes no key.`;
  const fix = 'Make a Secret with 32 random bytes under the key `key`, and name it in secretEncryption.';
  return [{ ...leftAlone(['secretEncryption'], { message, fix }), severity: 'info' }];
}

export function buildHostedCluster(props: HostedProps): Generated {
  const { name, namespace, baseDomain, sshKey, secretEncryption, registryMirrors = [] } = props;
  const { services, diagnostics } = buildServices(props);
  const pools = buildNodePools(props);
  const imageContentSources = [...groupBy(registryMirrors, ({ source }) => source)].map(([source, mirrors]) => ({
    source,
    mirrors: unique(mirrors.map(({ mirror }) => mirror)),
  }));
  const spec = {
    release: { image: props.releaseImage },
    pullSecret: { name: props.pullSecret ?? `${name}-pull-secret` },
    sshKey: sshKey && { name: sshKey },
    dns: baseDomain && { baseDomain },
    platform: platformBlock(props),
    networking: networking(props),
    etcd: {
      managementType: 'Managed',
      managed: { storage: { type: 'PersistentVolume', persistentVolume: { size: '8Gi' } } },
    },
    services,
    secretEncryption: secretEncryption && { type: 'aescbc', aescbc: { activeKey: { name: secretEncryption } } },
    fips: props.fips,
    infraID: props.infraID,
    issuerURL: props.issuerURL,
    controllerAvailabilityPolicy: props.controllerAvailabilityPolicy,
    infrastructureAvailabilityPolicy: props.infrastructureAvailabilityPolicy,
    imageContentSources: imageContentSources.length > 0 ? imageContentSources : undefined,
  };
  return {
    objects: [
      manifest(`${HYPERSHIFT_GROUP}/v1beta1`, 'HostedCluster', name, namespace, { spec }),
      ...pools.objects,
      ...agentRole(props),
      ...infraEnv(props),
    ],
    diagnostics: [...nameFaults(props), ...diagnostics, ...pools.diagnostics, ...missingEncryption(props)].map(
      (each) => ({ ...each, dependsOn: PUBLISHING_PROPS }),
    ),
  };
}
