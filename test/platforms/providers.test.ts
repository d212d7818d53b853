/** What each infrastructure provider's objects add to a cluster's list, and what the user is asked for. */
import { checkManifests } from 'cdk8s-noproxy';
import { cliJson } from '../support/cli';
import { errorOf, goes, rulesOf } from '../support/clusters';
import { asYaml } from '../support/commands';
import { scratch } from '../support/files';
import { clusterOn, INFRASTRUCTURE, nodeList, object, through } from '../support/providers';

const ENDPOINT = { controlPlaneEndpoint: { host: '10.20.40.10', port: 6443 } };
const way = (result, host) => goes(nodeList(result).join(), host);
const aws = (spec = {}, more = {}) => clusterOn('AWSCluster', { region: 'eu-west-1', ...spec }, more);
const balancer = (loadBalancerType, region = 'eu-west-1') => ({
  region,
  controlPlaneLoadBalancer: { loadBalancerType },
});

describe('AWS', () => {
  test.each([
    [{}, 'internal-shop-apiserver-123.eu-west-1.elb.amazonaws.com'],
    [balancer('alb'), 'shop-123.eu-west-1.elb.amazonaws.com'],
    [balancer('nlb'), 'shop-0123abcd.elb.eu-west-1.amazonaws.com'],
    [balancer('nlb', 'cn-north-1'), 'shop-0123abcd.elb.cn-north-1.amazonaws.com.cn'],
    [balancer('classic', 'us-gov-west-1'), 'shop-123.us-gov-west-1.elb.amazonaws.com'],
  ])('with %j nodes reach %s direct, and EC2 through the proxy', (spec, host) => {
    const result = through(aws(spec));
    const hosts = [host, '10.0.200.7', '169.254.169.254', 'ec2.eu-west-1.amazonaws.com'];
    expect(hosts.map((each) => way(result, each))).toEqual(['direct', 'direct', 'direct', 'proxy']);
  });

  test.each(['${AWS_REGION}', 'us-isob-east-1', 'eusc-de-east-1'])(
    'in %s a range is not taken for its name',
    (region) => {
      const props = { network: { loadBalancers: ['10.0.0.0/16'] } };
      expect(errorOf(() => through(aws({ region }), props))).toContain('Give apiServer.host.');
    },
  );

  test("another name for the endpoint does not replace the load balancer's", () => {
    const list = nodeList(through(aws(), { apiServer: { host: 'api.shop.example.org' } }));
    expect(list).toEqual(expect.arrayContaining(['api.shop.example.org', '.eu-west-1.elb.amazonaws.com']));
  });

  test.each([
    [{ vpc: { cidrBlock: '10.50.0.0/16' } }, ['10.50.0.0/16']],
    [{ vpc: { id: 'vpc-1' }, subnets: [{ id: 'a', cidrBlock: '10.50.1.0/24' }] }, ['10.50.1.0/24']],
    [{ vpc: { id: 'vpc-1' } }, []],
  ])('the network %j gives %j, and not the default VPC', (network, listed) => {
    expect(nodeList(through(aws({ network }))).filter((entry) => /^10\.(0|50)\./.test(entry))).toEqual(listed);
  });

  test("a control plane's kubelet gets no proxy while its IPv6 range is still to be assigned", () => {
    const network = { pods: { cidrBlocks: ['fd01::/56'] }, services: { cidrBlocks: ['fd02::/112'] } };
    const result = through(aws({ network: { vpc: { ipv6: {} } } }, { network }));
    expect(nodeList(result, 'kubelet')).toBeUndefined();
    expect(rulesOf(result.findings)).toContain('unknown-destination');
  });

  test.each([
    [{}, ['secretsmanager.eu-west-1.amazonaws.com']],
    [{ cloudInit: { secureSecretsBackend: 'ssm-parameter-store' } }, ['ssm.eu-west-1.amazonaws.com']],
    [{ ignition: { version: '3.4' } }, ['s3.eu-west-1.amazonaws.com']],
    [{ ignition: { storageType: 'UnencryptedUserData' } }, []],
    [{ cloudInit: { insecureSkipSecretsManager: true } }, []],
  ])('a machine with %j is said to fetch from %j', (machine, hosts) => {
    const found = through(aws({ network: { vpc: { id: 'vpc-1' } } }, { machine })).findings.filter(
      ({ rule }) => rule === 'boot-fetch',
    );
    expect(found.map(({ severity, data }) => [severity, data.host])).toEqual(hosts.map((host) => ['warning', host]));
  });

  test.each([
    [[], false],
    [[{ id: 'a' }, { id: 'b', isPublic: true }], false],
    [[{ id: 'a' }], true],
  ])('a VPC that the provider makes with the subnets %j lacks a NAT gateway: %s', (subnets, lacks) => {
    expect(rulesOf(through(aws({ network: { subnets } })).findings).includes('boot-fetch')).toBe(lacks);
  });
});

describe('OpenStack', () => {
  const SUBNET = { managedSubnets: [{ cidr: '10.6.0.0/24' }] };
  const openStack = (spec) => clusterOn('OpenStackCluster', { ...SUBNET, ...spec });

  test.each([
    [{ apiServerFloatingIP: '203.0.113.9' }, '203.0.113.9'],
    [{ apiServer: { floatingIP: '203.0.113.9' } }, '203.0.113.9'],
    [{ apiServer: { enableFloatingIP: false, fixedIP: '10.7.0.4' } }, '10.7.0.4'],
    [{ disableAPIServerFloatingIP: true, apiServerLoadBalancer: { enabled: true } }, '10.6.0.77'],
  ])('with %j nothing is asked for, and %s goes direct', (spec, host) => {
    expect(way(through(openStack(spec)), host)).toBe('direct');
  });

  test('a floating IP that is made later is asked for', () => {
    expect(errorOf(() => through(openStack({})))).toMatch(/network\.loadBalancers\. It is a floating IP/);
  });

  test("the named cloud's Keystone is listed", () => {
    const clouds =
      'clouds: { a: { auth: { auth_url: "https://a.example.org" } }, b: { auth: { auth_url: "https://b.example.org:5000/v3" } } }';
    const secret = object('v1', 'Secret', 'cloud', { data: { 'clouds.yaml': Buffer.from(clouds).toString('base64') } });
    const list = nodeList(
      through([...openStack({ ...ENDPOINT, identityRef: { name: 'cloud', cloudName: 'b' } }), secret]),
    );
    expect(list.filter((entry) => entry.endsWith('example.org'))).toEqual(['b.example.org']);
  });

  test.each([
    ['10.0.0.0/12', false],
    ['10.7.0.0/24', true],
  ])('beside the machine network %s the subnet is listed: %s', (machines, isListed) => {
    const list = nodeList(through(openStack({ ...ENDPOINT }), { network: { machines: [machines] } }));
    expect(list.includes('10.6.0.0/24')).toBe(isListed);
  });
});

describe('pools of addresses', () => {
  const pool = (apiVersion, kind, spec, name = 'nodes') => object(apiVersion, kind, name, { spec });
  const onMetal3 = (spec) => [
    ...clusterOn('Metal3Cluster', ENDPOINT, { machine: { dataTemplate: { name: 'data' } } }),
    object(`${INFRASTRUCTURE}/v1beta1`, 'Metal3DataTemplate', 'data', {
      spec: { networkData: { networks: { ipv4: [{ ipAddressFromIPPool: 'nodes' }] } } },
    }),
    pool('ipam.metal3.io/v1alpha1', 'IPPool', spec),
    pool('ipam.metal3.io/v1alpha1', 'IPPool', { pools: [{ subnet: '10.31.0.0/24' }] }, 'of-others'),
  ];
  const devices = [{ addressesFromPools: [{ kind: 'GlobalInClusterIPPool', name: 'nodes' }] }];
  const global = pool('ipam.cluster.x-k8s.io/v1alpha2', 'GlobalInClusterIPPool', {
    addresses: ['10.30.1.9'],
    prefix: 22,
  });
  const proxmox = clusterOn('ProxmoxCluster', {
    ...ENDPOINT,
    ipv4Config: { addresses: ['10.30.0.5-10.30.0.50'], prefix: 24 },
  });

  test.each([
    ['Metal3', onMetal3({ prefix: 24, pools: [{ start: '10.30.0.100', end: '10.30.0.200' }] }), '10.30.0.0/24'],
    ['Metal3 without a prefix', onMetal3({ pools: [{ start: '10.30.0.100', end: '10.30.0.120' }] }), '10.30.0.96/27'],
    ['Proxmox', proxmox, '10.30.0.0/24'],
    [
      'in-cluster IPAM',
      [
        ...clusterOn('VSphereCluster', ENDPOINT, { machine: { network: { devices } } }),
        { ...global, metadata: { name: 'nodes' } },
      ],
      '10.30.0.0/22',
    ],
  ])('%s', (_, objects, cidr) => {
    expect(nodeList(through(objects), 'kubelet').filter((entry) => entry.startsWith('10.3'))).toEqual([cidr]);
  });

  const running = (entry) => JSON.parse(JSON.stringify(through(proxmox).objects).replaceAll('10.30.0.0/24', entry));

  test('a running cluster that lists only a part of the subnet is left as it is', () => {
    expect(through(running('10.30.0.0/26')).objects).toEqual(running('10.30.0.0/26'));
  });

  test('one that lists another range has an error', () => {
    expect(checkManifests(running('10.99.0.0/24')).filter(({ severity }) => severity === 'error')).toMatchObject([
      { rule: 'missing-destination', data: { entry: '10.30.0.0/24' } },
    ]);
  });
});

test("Docker's endpoint is among its machines, which is all that is asked for", () => {
  const objects = clusterOn('DockerCluster', {});
  expect(errorOf(() => through(objects))).toMatch(/Give network\.machines\. .*docker network inspect kind/);
  expect(way(through(objects, { network: { machines: ['172.18.0.0/16'] } }), '172.18.0.3')).toBe('direct');
});

test("on a Supervisor the load balancer's range is asked for, and the Supervisor's is listed", () => {
  const objects = clusterOn('VSphereCluster', {}, { group: `vmware.${INFRASTRUCTURE}` });
  expect(errorOf(() => through(objects))).toContain("The Supervisor's load balancer assigns it");
  const network = { loadBalancers: ['10.40.0.0/24'], supervisor: ['10.41.0.0/24'] };
  expect(nodeList(through(objects, { network }))).toEqual(expect.arrayContaining(Object.values(network).flat()));
});

test('an address that a list surely needs is asked for by its prop', () => {
  const objects = JSON.parse(JSON.stringify(clusterOn('VSphereCluster', ENDPOINT)).replaceAll('Kubeadm', 'RKE2'));
  const error = errorOf(() => through(objects));
  expect(error).toMatch(/members of etcd[^]*Give network\.machines/);
  expect(error).not.toContain('to NO_PROXY');
});

test("check gives a cluster no pool of another folder's cluster of that name", () => {
  const configRef = { apiGroup: 'bootstrap.cluster.x-k8s.io', kind: 'KubeadmConfigTemplate', name: 'pool' };
  const pool = [
    object('cluster.x-k8s.io/v1beta2', 'MachineDeployment', 'pool', {
      spec: { clusterName: 'shop', template: { spec: { bootstrap: { configRef } } } },
    }),
    object(`${configRef.apiGroup}/v1beta2`, configRef.kind, 'pool', { spec: { template: { spec: {} } } }),
  ];
  const at = (host, more) => {
    const objects = [...clusterOn('VSphereCluster', { controlPlaneEndpoint: { host, port: 6443 } }), ...more];
    return asYaml(through(objects, { network: { machines: [host.replace(/10$/, '0/24')] } }).objects);
  };
  const cwd = scratch({ 'a/shop.yaml': at('10.20.40.10', []), 'b/shop.yaml': at('10.20.50.10', pool) });
  expect(rulesOf(cliJson(['check', '.'], { cwd }).findings)).toEqual([]);
});

test('Prism is listed', () => {
  const objects = clusterOn('NutanixCluster', { ...ENDPOINT, prismCentral: { address: 'prism.example.org' } });
  expect(nodeList(through(objects))).toContain('prism.example.org');
});

test.each([
  ['AWSManagedControlPlane', 'Amazon EKS'],
  ['ROSAControlPlane', 'ROSA)'],
  ['AzureManagedControlPlane', 'AKS'],
  ['GCPManagedControlPlane', 'GKE'],
])('a cluster with a %s is refused as one of %s', (kind, service) => {
  const [cluster] = aws();
  cluster.spec.controlPlaneRef.kind = kind;
  const error = errorOf(() => through([cluster]));
  expect(error).toContain(`Cluster prod/shop is not supported: its ${kind} is a managed control plane`);
  expect(error).toContain(service);
});

describe('an endpoint that is filled in later', () => {
  const unfilled = () => clusterOn('VSphereCluster', { controlPlaneEndpoint: { host: '${VIP}', port: 6443 } });
  const machines = ['10.20.41.0/24'];

  test('stops a generator, which would leave it out', () => {
    expect(errorOf(() => through(unfilled(), { network: { machines } }))).toMatch(/network\.loadBalancers.*\$\{VIP\}/);
  });

  test.each([{ apiServer: { host: '10.20.40.10' } }, { network: { machines, loadBalancers: ['10.20.40.0/28'] } }])(
    'is reached directly with %j',
    (props) => expect(way(through(unfilled(), { network: { machines }, ...props }), '10.20.40.10')).toBe('direct'),
  );

  test('is not asked for by check, as noProxy may be filled in too', () => {
    const { objects } = through(clusterOn('VSphereCluster', ENDPOINT), { network: { machines } });
    const found = checkManifests(JSON.parse(JSON.stringify(objects).replaceAll('10.20.40.10', '${VIP}')));
    expect(found.filter(({ rule }) => rule !== 'not-judged')).toEqual([]);
  });
});
