/** A control plane's kubelet and its own node's address. The boot suite shows what really happens. */
import { checkManifests } from 'cdk8s-noproxy';
import { EXTERNAL, KUBEADM, kubeadm, rulesOf } from '../support/clusters';
import { changed } from '../support/objects';

const PLANE = '2.spec';
const FILES = `${PLANE}.kubeadmConfigSpec.files`;
const MACHINES = '0.metadata.annotations.cdk8s-noproxy/machines';
const CUSTOMARY = 'localhost,127.0.0.1,.svc,.cluster.local,vcenter.example.net,10.96.0.0/12,192.168.0.0/16';
const isKubelets = ({ path }) => path.includes('kubelet.service.d');

/** The findings for a generated cluster with this in its control plane's kubelet's list. */
function findings(list, changes = {}) {
  const withList = (file) =>
    isKubelets(file) ? { ...file, content: file.content.replace(/(no_proxy=)[^"]*/gi, `$1${list}`) } : file;
  return checkManifests(changed(kubeadm().objects, { [FILES]: (files) => files.map(withList), ...changes }));
}

test.each([
  ['only the endpoint of the machine network', '10.20.40.10', {}, ['error']],
  ['the whole machine network', '10.20.40.0/24', {}, []],
  ['some nodes, one by one', '10.20.40.10,10.20.40.11', {}, ['warning']],
  ['another network', '10.20.40.10,10.30.0.0/16', {}, ['error']],
  ['one of two machine networks', '10.20.40.0/24', { [MACHINES]: '10.20.40.0/24,10.20.41.0/24' }, ['warning']],
  ['no address that could be a node', '10.20.40.10', { [MACHINES]: undefined }, ['error']],
  ['a range that may hold the nodes', '10.20.0.0/16', { [MACHINES]: undefined }, ['warning']],
  ['only the endpoint, before 1.31', '10.20.40.10', { [`${PLANE}.version`]: 'v1.30.9' }, []],
  ['only the endpoint, in an unknown version', '10.20.40.10', { [`${PLANE}.version`]: '${VERSION}' }, ['warning']],
  [
    'only the endpoint, with no kube-vip and no count',
    '10.20.40.10',
    { [`${PLANE}.replicas`]: undefined, [`${FILES}.0.path`]: '/etc/no-vip' },
    ['error'],
  ],
  [
    'only the endpoint, which may be the only node',
    '10.20.40.10',
    { [`${PLANE}.replicas`]: 1, [`${FILES}.0.path`]: '/etc/no-vip' },
    ['warning'],
  ],
  [
    'only the endpoint, and a command that may add to it',
    '10.20.40.10',
    {
      [`${PLANE}.kubeadmConfigSpec.preKubeadmCommands.9`]: 'sed -i "s/NO_PROXY=/&$(hostname -i),/" /etc/systemd/*/*/*',
    },
    ['warning'],
  ],
])('a list with %s', (_, list, changes, expected) => {
  const serious = findings(`${CUSTOMARY},${list}`, changes).filter(({ severity }) => severity !== 'info');
  expect(serious.map(({ severity }) => severity)).toEqual(expected);
  for (const { message } of serious) expect(message).toContain('machine network');
});

test('what no unit dials is an info, and claims no failure', () => {
  const found = findings('10.20.40.0/24').filter(({ rule }) => rule === 'missing-destination');
  expect(found.map(({ severity }) => severity)).toEqual(Array(5).fill('info'));
  expect(found.map(({ message }) => message).join()).not.toMatch(/fail|never/);
});

test.each([
  [{}, false],
  [{ additionalNoProxy: '10.50.0.0/16' }, false],
  [{ additionalNoProxy: '10.20.40.0/24' }, true],
  [{ additionalNoProxy: '10.20.40.0/24', platform: EXTERNAL }, false],
  [{ additionalNoProxy: '10.0.0.0/8', platform: EXTERNAL }, true],
  [{ pinnedNoProxy: `${CUSTOMARY},10.20.40.10` }, false],
  [{ pinnedNoProxy: `${CUSTOMARY},10.20.40.10,10.50.0.0/16` }, true],
  [{ kubernetesVersion: 'v1.30.9' }, true],
  [{ network: KUBEADM.network }, true],
])("without the machine network and with %j, whether the control plane's kubelet has the proxy is %s", (props, has) => {
  const { one, objects } = kubeadm({ network: undefined, ...props });
  expect(one('KubeadmControlPlane').spec.kubeadmConfigSpec.files.some(isKubelets)).toBe(has);
  expect(one('KubeadmConfigTemplate').spec.template.spec.files.some(isKubelets)).toBe(true);
  expect(rulesOf(checkManifests(objects), 'error')).toEqual([]);
});

const VIP = KUBEADM.platform;
const NO_VIP = { ...KUBEADM.platform, kubeVip: false };

test.each([
  ['10.20.40.0/28', '10.20.40.10', 'kube-vip', false, VIP],
  ['10.20.40.0/25', '10.20.40.10', 'kube-vip', false, VIP],
  ['10.20.40.0/24', '10.20.40.10', 'kube-vip', true, VIP],
  ['10.20.41.0/24', '10.20.40.10', 'kube-vip', false, VIP],
  ['fd00:0:0:1::/65', 'fd00:0:0:1::10', 'kube-vip', false, VIP],
  ['fd00:0:0:1::/64', 'fd00:0:0:1::10', 'kube-vip', true, VIP],
  ['10.20.0.0/17', '10.20.40.10', 'a load balancer', false, NO_VIP],
  ['10.20.0.0/16', '10.20.40.10', 'a load balancer', true, NO_VIP],
  ['fd00::/49', 'fd00:0:0:1::10', 'a load balancer', false, NO_VIP],
  ['fd00::/48', 'fd00:0:0:1::10', 'a load balancer', true, NO_VIP],
  ['10.0.0.0/8', 'api.example.net', 'a load balancer', false, NO_VIP],
])("whether %s counts as the nodes' subnet, with %s on %s, is %s", (range, host, _, counts, platform) => {
  const network = host.includes(':') ? { pods: ['fd01::/48'], services: ['fd02::/112'] } : undefined;
  const { one } = kubeadm({ platform, network, apiServer: { host }, additionalNoProxy: range });
  expect(one('KubeadmControlPlane').spec.kubeadmConfigSpec.files.some(isKubelets)).toBe(counts);
});
