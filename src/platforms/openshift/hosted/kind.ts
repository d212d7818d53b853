import type * as z from 'zod';
import { parseHost } from '../../../core/network';
import { stringAt } from '../../../core/values';
import type { ClusterKind } from '../../../model/writing';
import { AGENT_NAMESPACE } from '../common';
import { INFRASTRUCTURE_ANNOTATION, MANAGEMENT_ANNOTATION, managementAppsDomainOf } from '../hosted-endpoints';
import { DIRECT_PROVIDERS_ANNOTATION } from '../internet';
import { hypershift } from '.';
import { AGENT_ROLE, buildHostedCluster } from './build';
import { configureHostedCluster, trustOnHostedCluster } from './configure';
import { API_VIA_ANNOTATION } from './forwarder';
import { hostedClusterSchema } from './props';
import { hostedAddresses, type HostedTopology, trustAt, TRUSTED_CA } from './read';

const directProviders = (all: readonly { name: string; direct?: boolean }[]): string[] =>
  all.flatMap(({ name, direct }) => (direct ? name : []));

export const hostedClusterKind: ClusterKind<z.output<typeof hostedClusterSchema>, HostedTopology> = {
  platform: hypershift,
  schema: hostedClusterSchema,
  fallbackProps: { releaseImage: 'release:4.19.0', platform: { type: 'KubeVirt' } },
  defaultNamespace: 'clusters',
  poolKind: 'NodePool',
  addresses: (cluster) => hostedAddresses(cluster),
  build: buildHostedCluster,
  configure: configureHostedCluster,
  trust: trustOnHostedCluster,
  annotatedProps: ({ managementAppsDomain, infrastructureAppsDomain, apiServer, identityProviders = [] }, isNew) => [
    [DIRECT_PROVIDERS_ANNOTATION, ['identityProviders'], directProviders(identityProviders)],
    [MANAGEMENT_ANNOTATION, ['managementAppsDomain'], managementAppsDomain],
    [INFRASTRUCTURE_ANNOTATION, ['infrastructureAppsDomain'], infrastructureAppsDomain],
    // Without it, `check` allows that a cloud's API may be meant to go through the proxy.
    [API_VIA_ANNOTATION, ['apiServer', 'via'], apiServer?.via ?? (isNew ? 'direct' : undefined)],
  ],
  running: {
    resources: 'hostedclusters,nodepools',
    annotationsFor: ({ object: cluster }) => {
      const [live, kept] = [cluster, { ...cluster, status: undefined }].map(managementAppsDomainOf);
      return { [MANAGEMENT_ANNOTATION]: kept === undefined ? live : undefined };
    },
    proxyTrust: (topology) => trustAt(topology, TRUSTED_CA),
    otherParts({ object }, inventory) {
      const agents = stringAt(object, AGENT_NAMESPACE);
      const role = agents && inventory.find('Role.rbac.authorization.k8s.io', AGENT_ROLE, object, agents);
      return role ? [role] : [];
    },
  },
  exportProps: (cluster) => ({
    namespace: stringAt(cluster, AGENT_NAMESPACE),
    managementAppsDomain: parseHost(managementAppsDomainOf(cluster) ?? ''),
    pullSecret: stringAt(cluster, ['spec', 'pullSecret', 'name']),
  }),
  knownFields: {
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
      'spec.configuration.apiServer':
        'additionalCORSAllowedOrigins audit clientCA encryption servingCerts tlsSecurityProfile',
      'spec.configuration.oauth': 'identityProviders templates tokenConfig',
      'spec.etcd': 'managed managementType unmanaged',
    },
    NodePool: {
      spec: `arch autoScaling clusterName config management nodeDrainTimeout nodeLabels nodeVolumeDetachTimeout pausedUntil
      platform release replicas taints tuningConfig`,
      'spec.management': 'autoRepair inPlace replace upgradeType',
    },
  },
  propsByField: [
    ['spec.networking.apiServer.port', ['apiServer', 'port']],
    ['spec.networking.apiServer.advertiseAddress', ['apiServer', 'advertiseAddress']],
    ['spec.services.0.servicePublishingStrategy.nodePort.port', ['apiServer', 'nodePort']],
    ['spec.services', ['publishing']],
    ['spec.release', ['releaseImage']],
    ['spec.configuration.proxy.trustedCA', ['trustedCaName']],
  ],
};
