/** What the objects of each infrastructure provider tell of a cluster's addresses. All of it was read, and none was run. */
import { kindOf, Manifest } from '../../core/documents';
import { isFalse, listAt, mapAt, stringAt, valueAt } from '../../core/values';

/** Where the API server will be, while no manifest has its endpoint. */
export interface LaterEndpoint {
  /** The field that it is taken from. */
  readonly at?: string;
  /** It is a name that ends in this. */
  readonly suffix?: string;
  /** It is a name, so no range covers it; or it is an address of the machine network. */
  readonly is?: 'name' | 'among-machines';
  /** What to type, if it stays unknown. */
  readonly hint?: string;
}

/** Paths are within the spec of the provider's cluster object, and `*` stands for each item of a list. */
export interface Provider {
  /** The infrastructure's API, which the provider's controller, the cloud provider and the CSI driver dial. */
  readonly servers?: readonly string[];
  /** The same in a Secret: the field with its name, its key, and the path within that key's YAML. */
  secret?(spec: unknown): readonly [name: string, key: string, ...path: string[]];
  /** The machine networks: CIDRs, or pools with `addresses` and a `prefix`. */
  networks?(spec: unknown): readonly string[];
  /** The network that it makes if those are not set. */
  defaultNetwork?(spec: unknown): string | undefined;
  endpoint?(spec: unknown): LaterEndpoint;
  /** Its cloud provider and CSI driver dial the Supervisor. */
  readonly hasSupervisor?: boolean;
  /** It makes a way to its cloud's API that needs no proxy. */
  makesGateway?(spec: unknown): boolean;
  /** The host that a machine fetches its bootstrap data from before it has any file, by its template's spec. */
  bootFetch?(machine: unknown, spec: unknown): string | undefined;
}

const at = (spec: unknown, path: string): unknown => valueAt(spec, path.split('.'));

/** Nothing for the isolated and sovereign partitions, which have other domains (aws-sdk-go-v2, partitions.json). */
function awsRegion(spec: unknown): { region?: string; domain: string } {
  const region = /^[a-z]{2}(-gov)?-[a-z]+-\d+$/.exec(stringAt(spec, ['region']) ?? '')?.[0];
  return { region, domain: region?.startsWith('cn-') ? 'amazonaws.com.cn' : 'amazonaws.com' };
}

/** cluster-api-provider-aws 2cf09d7: controllers/aws{cluster,machine}_controller.go, pkg/cloud/services/network. */
const AWS: Provider = {
  networks: (spec) =>
    at(spec, 'network.vpc.cidrBlock') || !at(spec, 'network.vpc.id')
      ? ['network.vpc.cidrBlock', 'network.vpc.secondaryCidrBlocks.*.ipv4CidrBlock', 'network.vpc.ipv6.cidrBlock']
      : ['network.subnets.*.cidrBlock', 'network.subnets.*.ipv6CidrBlock'],
  defaultNetwork: (spec) =>
    ['id', 'cidrBlock', 'ipamPool'].some((key) => at(spec, `network.vpc.${key}`)) ? undefined : '10.0.0.0/16',
  endpoint(spec) {
    const [type, { region, domain }] = [at(spec, 'controlPlaneLoadBalancer.loadBalancerType'), awsRegion(spec)];
    if (type === 'disabled') return {};
    // A network load balancer has the region after `elb`. A classic one, the default, and an application one have it before.
    const suffix = region && (type === 'nlb' ? `.elb.${region}.${domain}` : `.${region}.elb.${domain}`);
    const hint =
      "It is the load balancer's DNS name, which no IP range covers. Set spec.region in the AWSCluster, and it is derived.";
    return { is: 'name', suffix, hint };
  },
  makesGateway(spec) {
    const subnets = listAt(spec, ['network', 'subnets']);
    return !at(spec, 'network.vpc.id') && (subnets.length === 0 || subnets.some((each) => at(each, 'isPublic')));
  },
  bootFetch(machine, spec) {
    const { region = 'REGION', domain } = awsRegion(spec);
    const [ignition, cloudInit] = [mapAt(machine, ['ignition']), mapAt(machine, ['cloudInit'])];
    if (ignition.storageType === 'UnencryptedUserData' || ignition.proxy || cloudInit.insecureSkipSecretsManager)
      return undefined;
    const store = cloudInit.secureSecretsBackend === 'ssm-parameter-store' ? 'ssm' : 'secretsmanager';
    return `${at(machine, 'ignition') ? 's3' : store}.${region}.${domain}`;
  },
};

/** cluster-api-provider-openstack e52de58: controllers/openstackcluster_controller.go, pkg/scope/provider.go. */
const OPENSTACK: Provider = {
  secret(spec) {
    const cloud = stringAt(spec, ['identityRef', 'cloudName']) ?? stringAt(spec, ['cloudName']) ?? '';
    return ['identityRef.name', 'clouds.yaml', 'clouds', cloud, 'auth', 'auth_url'];
  },
  networks: () => ['managedSubnets.*.cidr', 'subnets.*.filter.cidr', 'nodeCidr'],
  endpoint(spec) {
    // v1beta2 has moved these fields, and turned each `disable` into an `enable`.
    const either = (...paths: string[]): string | undefined => paths.find((path) => at(spec, path));
    const isInner =
      either('disableAPIServerFloatingIP', 'disableExternalNetwork') !== undefined ||
      ['apiServer.enableFloatingIP', 'enableExternalNetwork'].some((path) => isFalse(at(spec, path)));
    const hint = "It is a floating IP, so write the external network's range, as in loadBalancers: [203.0.113.0/24].";
    if (!isInner) return { at: either('apiServerFloatingIP', 'apiServer.floatingIP'), hint };
    const balancers = ['apiServerLoadBalancer', 'apiServer.managedLoadBalancer'];
    const isElsewhere = either(...balancers.flatMap((path) => [`${path}.network`, `${path}.subnets`]));
    return { at: either('apiServerFixedIP', 'apiServer.fixedIP'), is: isElsewhere ? undefined : 'among-machines' };
  },
};

/** Its containers join the network `kind`: cluster-api ae7ff04, test/infrastructure/docker/internal/docker/manager.go. */
const DOCKER: Provider = {
  endpoint: () => ({
    is: 'among-machines',
    hint: 'It is in the subnet that "docker network inspect kind" shows. Write that, as in machines: [172.18.0.0/16].',
  }),
};

const GROUP = 'infrastructure.cluster.x-k8s.io';

/** By the type of the provider's cluster object. Metal3's machine networks are pools, as any provider's may be. */
export const PROVIDERS: Readonly<Record<string, Provider>> = {
  [`AWSCluster.${GROUP}`]: AWS,
  [`OpenStackCluster.${GROUP}`]: OPENSTACK,
  [`DockerCluster.${GROUP}`]: DOCKER,
  [`DevCluster.${GROUP}`]: DOCKER,
  // cluster-api-provider-vsphere 111a1ba: pkg/session/session.go, pkg/services/vmoperator/control_plane_endpoint.go.
  [`VSphereCluster.${GROUP}`]: { servers: ['server'] },
  [`VSphereCluster.vmware.${GROUP}`]: {
    endpoint: () => ({
      hint: "The Supervisor's load balancer assigns it, so write its range, as in loadBalancers: [10.20.30.0/24].",
    }),
    hasSupervisor: true,
  },
  // cluster-api-provider-nutanix 946f0db: api/v1beta1/nutanixcluster_types.go.
  [`NutanixCluster.${GROUP}`]: { servers: ['prismCentral.address'] },
  // cluster-api-provider-proxmox 38e3ded: api/v1alpha2/proxmoxcluster_types.go, pkg/scope/cluster.go.
  [`ProxmoxCluster.${GROUP}`]: {
    secret: () => ['credentialsRef.name', 'url'],
    networks: () => ['ipv4Config', 'ipv6Config', 'zoneConfig.*.ipv4Config', 'zoneConfig.*.ipv6Config'],
  },
};

/** By type, where a pool of addresses has them. Metal3's items have `start` and `end`, or a `subnet`. */
export const ADDRESS_POOLS: Readonly<Record<string, string>> = {
  'InClusterIPPool.ipam.cluster.x-k8s.io': 'spec',
  'GlobalInClusterIPPool.ipam.cluster.x-k8s.io': 'spec',
  'IPPool.ipam.metal3.io': 'spec.pools.*',
};

/** By the kind of a control plane, the service that runs it. */
const MANAGED_CONTROL_PLANES: Readonly<Record<string, string>> = {
  AWSManagedControlPlane: 'Amazon EKS',
  ROSAControlPlane: 'Red Hat OpenShift Service on AWS (ROSA)',
  AzureManagedControlPlane: 'Azure Kubernetes Service (AKS)',
  AzureASOManagedControlPlane: 'Azure Kubernetes Service (AKS)',
  AROControlPlane: 'Azure Red Hat OpenShift (ARO)',
  GCPManagedControlPlane: 'Google Kubernetes Engine (GKE)',
  OCIManagedControlPlane: 'Oracle Kubernetes Engine (OKE)',
};

export const BY_HAND =
  'Set its proxy by hand. Then give it a fleet entry of its own with proxy: false, or leave it out of applyTo.';

/** Why a proxy cannot be written into a cluster that no platform reads, as a clause. */
export function whyUnsupported(cluster: Manifest): string {
  const plane = stringAt(cluster, ['spec', 'controlPlaneRef', 'kind']);
  if (!plane) return `a proxy cannot be written into this ${kindOf(cluster)} of ${String(cluster.apiVersion)}`;
  const service = MANAGED_CONTROL_PLANES[plane.replace(/Template$/, '')];
  if (!service) return `a proxy cannot be written into its ${plane}`;
  return `its ${plane} is a managed control plane, which ${service} runs, and a proxy cannot be written for the nodes of such a service`;
}
