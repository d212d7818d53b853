/** The types that `cdk8s import` makes of HyperShift's CRDs. They are made anew here, and never committed. */
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { succeed } from '../support/cli';
import { hosted } from '../support/clusters';
import { read, ROOT, scratch } from '../support/files';
import { outside } from '../support/tools';

const cwd = scratch();
const run = (script, ...parameters) =>
  succeed(process.execPath, [join(ROOT, 'node_modules', '.bin', script), ...parameters], {
    cwd,
    env: { CDK8S_CHECK_UPGRADE: 'false' },
  });

beforeAll(() => {
  const folder = join(outside('CRDS_DIR', 'crds'), 'hypershift-4.22');
  const crds = readdirSync(folder).map((name) => read(folder, name));
  writeFileSync(join(cwd, 'crds.yaml'), crds.join('\n---\n'));
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules', 'cdk8s-noproxy'));
  for (const name of ['cdk8s', 'constructs', '@types'])
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  run('cdk8s', 'import', '--language', 'typescript', '--no-save', 'crds.yaml');
});

test("every key that the import renames in a cloud's block is written as the CRD has it", () => {
  const converters = read(cwd, 'imports', 'hypershift.openshift.io.ts').match(
    /^export function toJson_\w+SpecPlatform(Aws|Azure|Powervs|Openstack)[^]*?^}/gm,
  );
  const keys = converters.flatMap((text) => [...text.matchAll(/^ {4}'(\w+)': .*?\bobj\.(\w+)/gm)]);
  expect(keys.filter(([, upstream, imported]) => upstream !== imported).length).toBeGreaterThan(20);
  const block = (side) => ({ nested: Object.fromEntries(keys.map((key) => [key[side], 'a'])) });
  const { one } = hosted({
    platform: { type: 'PowerVS', powervs: block(2) },
    acknowledge: { 'missing-cloud-field': 'It has only keys.' },
  });
  expect(one('HostedCluster').spec.platform.powervs).toEqual(block(1));
});

test('a program that passes imported types compiles, and gives what their own toJson gives', () => {
  writeFileSync(
    join(cwd, 'main.ts'),
    `import { deepStrictEqual } from 'node:assert';
import { Testing } from 'cdk8s';
import { HostedCluster } from 'cdk8s-noproxy';
import * as hs from './imports/hypershift.openshift.io';

const secret = { name: 'creds' };
const powervs: hs.HostedClusterSpecPlatformPowervs = {
  accountId: 'account', cisInstanceCrn: 'crn:v1:a', resourceGroup: 'group', region: 'lon', zone: 'lon04',
  subnet: { id: 'subnet' }, serviceInstanceId: 'instance', vpc: { name: 'vpc', region: 'eu-gb' },
  kubeCloudControllerCreds: secret, nodePoolManagementCreds: secret, ingressOperatorCloudCreds: secret,
  storageOperatorCloudCreds: secret, imageRegistryOperatorCloudCreds: secret,
};
const pool: hs.NodePoolSpecPlatformPowervs = { processors: hs.NodePoolSpecPlatformPowervsProcessors.fromString('0.5') };
const chart = Testing.chart();
new HostedCluster(chart, 'blue', {
  releaseImage: 'release:4.22.0-multi', baseDomain: 'example.com',
  platform: { type: 'PowerVS', powervs }, nodePools: [{ name: 'a', powervs: pool }],
});
const [cluster, nodePool] = Testing.synth(chart);
deepStrictEqual(cluster.spec.platform.powervs, hs.toJson_HostedClusterSpecPlatformPowervs(powervs));
deepStrictEqual(nodePool.spec.platform.powervs, hs.toJson_NodePoolSpecPlatformPowervs(pool));
console.log(cluster.spec.platform.powervs.accountID);
`,
  );
  run('tsc', '--strict', '--skipLibCheck', '--module', 'node16', '--types', 'node', 'main.ts');
  expect(succeed(process.execPath, ['main.js'], { cwd })).toBe('account\n');
});
