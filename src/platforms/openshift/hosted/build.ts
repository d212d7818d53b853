/** A hosted cluster's objects, without a proxy. */
import { type Diagnostic, invalidProp, leftAlone, type Manifest, manifest } from '../../../core/documents';
import { type Family, parseCidr } from '../../../core/network';
import { groupBy, type Json, merge, quote, unique, valueAt } from '../../../core/values';
import { type Generated, preventPruning, withOverrides } from '../../../model/writing';
import { INFRA_ENV_VERSION } from '../common';
import { PUBLISHING_PROPS } from '../hosted-endpoints';
import { buildIdentityProviders } from './identity-providers';
import { API_VERSION, buildNodePools } from './pools';
import type { HostedProps } from './props';
import { DEFAULT_ADVERTISE_ADDRESS, DEFAULT_NETWORKS } from './read';
import { buildServices } from './services';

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
  if (type === 'Agent') return { type, agent: { agentNamespace: platform.agentNamespace ?? namespace } };
  if (type === 'IBMCloud') return { type, ibmcloud: { providerType: platform.providerType ?? 'UPI' } };
  if (type !== 'KubeVirt') return platform;
  const credentials = platform.infrastructure && {
    infraKubeConfigSecret: { name: platform.infrastructure.kubeconfigSecret, key: 'kubeconfig' },
    infraNamespace: platform.infrastructure.namespace,
  };
  return { type, kubevirt: { baseDomainPassthrough: baseDomain === undefined || undefined, credentials } };
}

/** The operator binds this Role, but does not make it. */
export const AGENT_ROLE = 'capi-provider-role';

function agentObjects(cluster: HostedProps): Manifest[] {
  const { platform } = cluster;
  if (platform.type !== 'Agent') return [];
  const namespace = platform.agentNamespace ?? cluster.namespace;
  const rules = [{ apiGroups: ['agent-install.openshift.io'], resources: ['agents'], verbs: ['*'] }];
  const role = manifest('rbac.authorization.k8s.io/v1', 'Role', AGENT_ROLE, namespace, { rules });
  // Every cluster of the agent namespace shares it, so one that may be pruned must not take it along.
  preventPruning(role);
  if (!platform.infraEnv) return [role];
  const { name = cluster.name, pullSecret, overrides } = platform.infraEnv === true ? {} : platform.infraEnv;
  const spec = { pullSecretRef: { name: pullSecret ?? cluster.pullSecret ?? `${cluster.name}-pull-secret` } };
  const infraEnv = withOverrides(manifest(INFRA_ENV_VERSION, 'InfraEnv', name, namespace, { spec }), overrides);
  // Its Agents would go with it.
  if (cluster.preventPruning ?? true) preventPruning(infraEnv);
  return [role, infraEnv];
}

function validateName({ name, namespace }: HostedProps): Diagnostic[] {
  const controlPlane = `${namespace}-${name}`;
  if (controlPlane.length <= 63) return [];
  const message = `The control plane's namespace ${quote(controlPlane)} would be longer than 63 characters.`;
  return [invalidProp(['name'], { id: 'namespace-too-long', message, fix: 'Shorten the name or the namespace.' })];
}

function validateBaseDomain({ baseDomain, platform }: HostedProps): Diagnostic[] {
  if (baseDomain === undefined ? platform.type === 'KubeVirt' : /^[^.]+$|\.[a-z]{2,}$/.test(baseDomain)) return [];
  const [id, message, fix] = baseDomain
    ? ['invalid-domain', `HyperShift does not accept ${quote(baseDomain)}.`, 'Use a domain that ends in letters.']
    : ['required', `This is required on ${platform.type}.`, 'Give a domain, such as example.com.'];
  return [invalidProp(['baseDomain'], { id, message, fix })];
}

/** No key is made here: a new one at each synth would make the stored Secrets unreadable. */
function missingEncryption({ platform, secretEncryption, overrides }: HostedProps): Diagnostic[] {
  if (platform.type === 'KubeVirt' || secretEncryption || valueAt(overrides, ['spec', 'secretEncryption'])) return [];
  const message = `The cluster's Secrets are stored unencrypted on the management cluster's volumes, because the operator creates no key on ${platform.type}.`;
  const fix = 'Create a Secret with 32 random bytes under the key `key`, and name it in secretEncryption.';
  return [{ ...leftAlone(['secretEncryption'], { id: 'no-encryption', message, fix }), severity: 'info' }];
}

export function buildHostedCluster(props: HostedProps): Generated {
  const { name, namespace, baseDomain, sshKey, secretEncryption, registryMirrors = [] } = props;
  const { services, diagnostics } = buildServices(props);
  const pools = buildNodePools(props);
  const bySource = [...groupBy(registryMirrors, ({ source }) => source)];
  const sources = bySource.map(([source, all]) => ({ source, mirrors: unique(all.map(({ mirror }) => mirror)) }));
  const persistentVolume = { size: props.etcd?.size ?? '8Gi', storageClassName: props.etcd?.storageClass };
  const storage = { type: 'PersistentVolume', persistentVolume };
  const { items, objects: providerCas } = buildIdentityProviders(props.identityProviders ?? [], props);
  const spec = {
    release: { image: props.releaseImage },
    pullSecret: { name: props.pullSecret ?? `${name}-pull-secret` },
    sshKey: sshKey && { name: sshKey },
    dns: baseDomain && { baseDomain },
    platform: platformBlock(props),
    networking: networking(props),
    etcd: { managementType: 'Managed', managed: { storage } },
    services,
    secretEncryption: secretEncryption && { type: 'aescbc', aescbc: { activeKey: { name: secretEncryption } } },
    fips: props.fips,
    infraID: props.infraID,
    issuerURL: props.issuerURL,
    controllerAvailabilityPolicy: props.controllerAvailabilityPolicy,
    infrastructureAvailabilityPolicy: props.infrastructureAvailabilityPolicy,
    nodeSelector: props.nodeSelector,
    tolerations: props.tolerations,
    capabilities: props.capabilities,
    olmCatalogPlacement: props.olmCatalogPlacement,
    configuration: merge(props.configuration, items.length > 0 ? { oauth: { identityProviders: items } } : undefined),
    imageContentSources: sources.length > 0 ? sources : undefined,
  };
  const cluster = manifest(API_VERSION, 'HostedCluster', name, namespace, { spec });
  const ofNames = [...validateName(props), ...validateBaseDomain(props)];
  const all = [...ofNames, ...diagnostics, ...pools.diagnostics, ...missingEncryption(props)];
  const objects = [cluster, ...pools.objects, ...agentObjects(props), ...providerCas];
  return { objects, diagnostics: all.map((each) => ({ ...each, dependsOn: PUBLISHING_PROPS })) };
}
