/** Our output and our lists of fields, held against upstream's CRDs and against what upstream's own tools write. */
import { loadAll } from 'js-yaml';
import { CLUSTER_KINDS } from '../../src/platforms/generators';
import { hosted, KUBEADM, kubeadm, proxy } from '../support/clusters';
import { schemaAt, schemasOf } from '../support/crds';
import { read } from '../support/files';
import { AWS } from '../support/platforms';
import { outside } from '../support/tools';

const known = Object.assign({}, ...Object.values(CLUSTER_KINDS).map(({ knownFields }) => knownFields));

test.each(Object.entries(known))('the known fields of a %s are those of its CRDs', (kind, maps) => {
  const schemas = schemasOf(kind);
  for (const [path, keys] of Object.entries(maps)) {
    const real = schemas.flatMap((schema) => Object.keys(schemaAt(schema, path.split('.'))?.properties ?? {}));
    expect([path, keys.split(/\s+/).sort()]).toEqual([path, [...new Set(real)].sort()]);
  }
});

/** The path of each value that says something. Items of a list count as one. */
function fieldsOf(value, path = []) {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, path));
  if (typeof value === 'object')
    return Object.entries(value ?? {}).flatMap(([key, item]) => fieldsOf(item, [...path, key]));
  return ['', false, '0s'].includes(value) ? [] : [[path, value]];
}

/** The fields that upstream writes and we do not, unless it is the CRD's default. */
function lacking(file, objects) {
  const upstream = loadAll(read(outside('CORPUS_DIR', 'corpus'), file));
  const paths = [...new Set(objects.map(({ kind }) => kind))].flatMap((kind) => {
    const fields = (all) =>
      all.filter((object) => object?.kind === kind).flatMap(({ spec = {} }) => fieldsOf(spec, ['spec']));
    const ours = fields(objects).map(([path]) => path.join('.'));
    const isDefault = (path, value) => schemasOf(kind).some((schema) => schemaAt(schema, path)?.default === value);
    return fields(upstream)
      .filter(([path, value]) => !ours.includes(path.join('.')) && !isDefault(path, value))
      .map(([path]) => `${kind} ${path.join('.')}`);
  });
  return [...new Set(paths)];
}

const CLI = { proxy: undefined, secretEncryption: 'key', infraID: 'a', controllerAvailabilityPolicy: 'SingleReplica' };

const AWS_POOL = {
  instanceType: 'a',
  instanceProfile: 'a',
  subnet: { id: 'a' },
  rootVolume: { size: 120, type: 'gp3' },
};
const ON_AWS = {
  platform: { type: 'AWS', aws: AWS },
  issuerURL: 'https://a.test',
  nodePools: [{ name: 'a', aws: AWS_POOL }],
};

test.each([
  ['agent-minimal', { platform: { type: 'Agent' } }, []],
  ['kubevirt-minimal', { baseDomain: undefined }, []],
  [
    'aws-proxy',
    { ...ON_AWS, proxy },
    [
      ...['baseDomainPrefix', 'privateZoneID', 'publicZoneID'].map((key) => `HostedCluster spec.dns.${key}`),
      'HostedCluster spec.etcd.managed.storage.persistentVolume.storageClassName',
      ...['aws.activeKey.arn', 'aws.auth.awsKms', 'aws.region', 'provider'].map(
        (key) => `HostedCluster spec.secretEncryption.kms.${key}`,
      ),
      'NodePool spec.management.autoRepair',
    ],
  ],
])(
  'props alone give each field of the %s that hcp renders, but for those that the manual names',
  (name, props, left) => {
    expect(lacking(`openshift-hypershift--${name}.yaml`, hosted({ ...CLI, ...props }).objects)).toEqual(left);
  },
);

test("props alone give each field of the vSphere provider's template, but for those that the manual names", () => {
  const machines = { datastore: 'a', folder: 'a', resourcePool: 'a', storagePolicy: 'a', powerOffMode: 'trySoft' };
  const { objects } = kubeadm({
    platform: { ...KUBEADM.platform, ...machines },
    sshAuthorizedKeys: ['a'],
    proxy: undefined,
  });
  expect(lacking('kubernetes-sigs-cluster-api-provider-vsphere--cluster-template.yaml', objects)).toEqual([
    'KubeadmControlPlane spec.kubeadmConfigSpec.initConfiguration.nodeRegistration.criSocket',
    'KubeadmControlPlane spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration.criSocket',
    'VSphereMachineTemplate spec.template.spec.os',
    'KubeadmConfigTemplate spec.template.spec.joinConfiguration.nodeRegistration.criSocket',
  ]);
});
