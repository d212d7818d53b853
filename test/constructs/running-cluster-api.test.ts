/** What ClusterProxy changes in kubeadm and VKS clusters that have a proxy already, and what it keeps. */
import { CaBundle, ClusterProxy } from 'cdk8s-noproxy';
import { errorOf, include, kubeadm, proxy, proxyWith, synth, vks } from '../support/clusters';
import { certificate } from '../support/files';

const through = (objects, props = {}) =>
  synth((chart) => {
    include(chart, objects);
    new ClusterProxy(chart, 'proxy', { proxy, ...props }).applyTo(chart);
  });
const NEW_ENTRY = { additionalNoProxy: 'new.example.org' };
const NEW_CA = { proxy: proxyWith({ trustedCa: CaBundle.fromPem(certificate('next-ca')) }) };
const DROP_INS = '/etc/systemd/system/containerd.service.d';
const poolOf = ({ one }) => one('KubeadmConfigTemplate').spec.template.spec;
const fileAt = ({ files }, path) => files.find((file) => file.path === path);

describe('a kubeadm pool', () => {
  test('with a proxy for containerd alone gets none for the kubelet', () => {
    const cluster = kubeadm();
    poolOf(cluster).files = poolOf(cluster).files.filter(({ path }) => !path.includes('kubelet'));
    const pool = poolOf(through(cluster.objects, NEW_ENTRY));
    expect(fileAt(pool, `${DROP_INS}/http-proxy.conf`).content).toContain('new.example.org');
    expect(pool.files.filter(({ path }) => path.includes('kubelet'))).toEqual([]);
  });

  test('with two drop-ins gets the change in the one that systemd reads last', () => {
    const cluster = kubeadm();
    const first = fileAt(poolOf(cluster), `${DROP_INS}/http-proxy.conf`);
    poolOf(cluster).files.unshift({ ...first, path: `${DROP_INS}/zz-proxy.conf` });
    const pool = poolOf(through(cluster.objects, NEW_ENTRY));
    expect(fileAt(pool, `${DROP_INS}/zz-proxy.conf`).content).toContain('new.example.org');
    expect(fileAt(pool, first.path)).toEqual(first);
  });

  test('whose URLs are in a Secret that is not in the input keeps its drop-ins when only the CA changes', () => {
    const cluster = kubeadm({ proxy: proxyWith({ credentials: { secretName: 'login' } }) });
    const { files } = poolOf(through(cluster.objects, NEW_CA));
    expect(files).toEqual([...poolOf(cluster).files, expect.objectContaining({ content: certificate('next-ca') })]);
  });

  test('gets a new CA in the trust store that it uses already', () => {
    const { objects, one } = kubeadm({ os: 'rhel' });
    delete one('Cluster').metadata.annotations['cdk8s-noproxy/os'];
    const { files } = poolOf(through(objects, NEW_CA));
    expect(files.filter(({ path }) => path.includes('proxy-ca')).map(({ path }) => path)).toEqual(
      Array(2).fill(expect.stringMatching(/^\/etc\/pki\/ca-trust\/source\/anchors\//)),
    );
  });
});

describe("a KubeadmConfigTemplate's new name", () => {
  test('reaches no pool of another namespace', () => {
    const plain = (namespace, machines) => {
      const metadata = { annotations: { 'cdk8s-noproxy/machines': machines } };
      return kubeadm({ namespace, proxy: undefined, overrides: { metadata } }).objects;
    };
    const { all } = through([...plain('a', '10.20.40.0/24'), ...plain('b', '10.20.0.0/16')]);
    const templates = all('KubeadmConfigTemplate').map(({ metadata }) => metadata.name);
    expect(new Set(templates).size).toBe(2);
    expect(all('MachineDeployment').map(({ spec }) => spec.template.spec.bootstrap.configRef.name)).toEqual(templates);
  });

  test('does not depend on a password in the template', () => {
    const nameWith = (password) => {
      const cluster = kubeadm();
      poolOf(cluster).preKubeadmCommands.push(`curl -O https://jo:${password}@files.corp.example.com/a`);
      return through(cluster.objects, NEW_ENTRY).one('KubeadmConfigTemplate').metadata.name;
    };
    expect(nameWith('one')).toBe(nameWith('other'));
  });
});

describe('a VKS cluster whose CA Secret is not in the input, and which rolls for a new entry', () => {
  const withoutSecret = (props) => [vks(props).one('Cluster')];

  test('gets a second Secret under a current class', () => {
    expect(through(withoutSecret({}), { ...NEW_CA, ...NEW_ENTRY }).all('Secret')).toHaveLength(1);
  });

  test('is refused under a legacy class, whose one Secret would lose its keys', () => {
    const objects = withoutSecret({ clusterClass: 'tanzukubernetescluster' });
    expect(errorOf(() => through(objects, { ...NEW_CA, ...NEW_ENTRY }))).toContain('[left-alone]');
  });
});
