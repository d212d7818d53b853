/** The keys that `overrides` can have, as far down as slips are usual. The conformance suite holds them against the CRDs. */
import type { Diagnostic } from '../core/documents';
import { formatPath, isPlain, nearest, type Path, quote, valueAt, words } from '../core/values';

/** By the path of a map, the keys that any of its API versions has. */
type Fields = Readonly<Record<string, string>>;

const EVERY_OBJECT: Fields = {
  '': 'apiVersion kind metadata spec status',
  metadata: `annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers generateName generation
    labels managedFields name namespace ownerReferences resourceVersion selfLink uid`,
};

export const KNOWN_FIELDS: Readonly<Record<string, Fields>> = {
  HostedCluster: {
    spec: `additionalTrustBundle auditWebhook autoscaling capabilities channel clusterID configuration controlPlaneRelease
      controllerAvailabilityPolicy dns etcd fips imageContentSources infraID infrastructureAvailabilityPolicy issuerURL
      kubeAPIServerDNSName labels monitoring networking nodeSelector olmCatalogPlacement operatorConfiguration pausedUntil
      platform pullSecret release secretEncryption serviceAccountSigningKey services sshKey tolerations updateService`,
    'spec.networking': 'allocateNodeCIDRs apiServer clusterNetwork machineNetwork networkType serviceNetwork',
    'spec.networking.apiServer': 'advertiseAddress allowedCIDRBlocks port',
    'spec.dns': 'baseDomain baseDomainPrefix privateZoneID publicZoneID',
    'spec.configuration':
      'apiServer authentication featureGate image ingress network oauth operatorhub proxy scheduler',
    'spec.etcd': 'managed managementType unmanaged',
  },
  NodePool: {
    spec: `arch autoScaling clusterName config management nodeDrainTimeout nodeLabels nodeVolumeDetachTimeout pausedUntil
      platform release replicas taints tuningConfig`,
    'spec.management': 'autoRepair inPlace replace upgradeType',
  },
  Cluster: {
    spec: 'availabilityGates clusterNetwork controlPlaneEndpoint controlPlaneRef infrastructureRef paused topology',
    'spec.clusterNetwork': 'apiServerPort pods serviceDomain services',
    'spec.topology': 'class classNamespace classRef controlPlane rolloutAfter variables version workers',
    'spec.topology.workers': 'machineDeployments machinePools',
  },
  KubeadmControlPlane: {
    spec: `kubeadmConfigSpec machineNaming machineNamingStrategy machineTemplate remediation remediationStrategy replicas
      rollout rolloutAfter rolloutBefore rolloutStrategy version`,
    'spec.kubeadmConfigSpec': `bootCommands clusterConfiguration diskSetup files format ignition initConfiguration
      joinConfiguration mounts ntp postKubeadmCommands preKubeadmCommands useExperimentalRetryJoin users verbosity`,
  },
  MachineDeployment: {
    spec: `clusterName deletion machineNaming machineNamingStrategy minReadySeconds paused progressDeadlineSeconds
      remediation replicas revisionHistoryLimit rollout rolloutAfter selector strategy template`,
    'spec.template': 'metadata spec',
  },
};

/** These are warnings, as a later release of a CRD may have more keys. `prop` is the path of the overrides. */
export function unknownFields(kind: string, overrides: unknown, prop: Path): Diagnostic[] {
  if (overrides === undefined) return [];
  const maps = Object.entries({ ...EVERY_OBJECT, ...KNOWN_FIELDS[kind] }).map(([path, keys]) => ({
    path: path.split('.').filter(Boolean),
    keys: words(keys),
  }));
  return maps.flatMap(({ path, keys }) => {
    const given = valueAt(overrides, path);
    const strange = Object.keys(isPlain(given) ? given : {}).filter(
      (key) => !keys.includes(key) && valueAt(given, [key]) !== undefined,
    );
    return strange.map((key): Diagnostic => {
      const home = maps.find((other) => other.keys.includes(key))?.path;
      const meant = home ? undefined : nearest(key, keys);
      const otherwise = meant
        ? `Did you mean ${meant}?`
        : 'Remove it, or acknowledge this if your CRD is newer and has it.';
      return {
        rule: 'unknown-field',
        severity: 'warning',
        prop: [...prop, ...path, key],
        message: `A ${kind} has no field ${quote(formatPath([...path, key]))}, so the API server drops or refuses it.`,
        fix: home ? `Did you mean ${formatPath([...home, key])}?` : otherwise,
      };
    });
  });
}
