/** A cluster of machines on the site, for the tests of the enclosing block. */
import { dump, load } from 'js-yaml';
import { read } from '../support/files';
import { until } from '../support/tools';
import { PATIENCE, startMachine } from './machine';
import { bootstrapOf, userData } from './user-data';

export function useCluster(site) {
  const machines = [];
  const nodes = [];
  let count = 0;
  let requests;
  beforeAll(() => void (requests = site.watch()));
  afterAll(() => Promise.all(machines.map((machine) => machine.halt())));

  const KUBECTL = ['kubectl', '--kubeconfig', '/etc/kubernetes/admin.conf', '--request-timeout', '60s'];
  const kubectl = (...parameters) => nodes[0].run([...KUBECTL, ...parameters]);
  /** For what the API server may not answer at once, such as while etcd gains a member. */
  async function eventually(parameters, input = undefined) {
    let result;
    try {
      const works = () => (result = nodes[0].run([...KUBECTL, ...parameters], { input })).code === 0;
      await until(`kubectl ${parameters.join(' ')}`, works, PATIENCE);
    } catch (error) {
      if (!result) throw error;
      throw new Error(`${error.message}\n${result.stderr}\n${kubectl('get', 'events').stdout}`);
    }
    return result.stdout;
  }
  const ready = (object) => eventually(['wait', '--for', 'condition=Ready', '--timeout', '20s', object]);

  /** Boots a machine from a cluster's objects, and waits for kubeadm to end. */
  async function boot(role, objects, timeouts = {}) {
    const number = role === 'init' ? 11 : 12 + count++;
    const keyFile = (name) => nodes[0].file(`etc/kubernetes/pki/${name}`);
    const machine = await startMachine({
      name: `${role}-${number}`,
      number,
      userData: userData(objects, role, { keyFile, timeouts }),
      publicRoot: read(site.caFile('public')),
    });
    machines.push(machine);
    return { machine, ...(await machine.booted()) };
  }

  /** Stands in for the cloud provider, which gives a node its address, and for the routes between nodes' pods. */
  async function adopt(machine) {
    const status = { addresses: [{ type: 'InternalIP', address: machine.address }] };
    await eventually(['patch', 'node', machine.name, '--subresource', 'status', '-p', JSON.stringify({ status })]);
    const taints = ['node.cloudprovider.kubernetes.io/uninitialized', 'node-role.kubernetes.io/control-plane'];
    const has = await eventually(['get', 'node', machine.name, '-o', 'jsonpath={.spec.taints[*].key}']);
    for (const taint of taints.filter((each) => has.includes(each)))
      await eventually(['taint', 'node', machine.name, `${taint}-`]);
    for (const other of nodes.filter((node) => node !== machine && !node.stopped())) {
      machine.must(['ip', 'route', 'replace', other.pods, 'via', other.address]);
      other.must(['ip', 'route', 'replace', machine.pods, 'via', machine.address]);
    }
  }

  const apply = (...objects) =>
    eventually(['apply', '-f', '-'], objects.map((object) => JSON.stringify(object)).join('\n'));

  /** Boots a machine that must become a node. */
  async function join(role, objects) {
    const { machine, succeeded, output } = await boot(role, objects);
    if (!succeeded) throw new Error(`kubeadm failed on ${machine.name}:\n${output.slice(-3000)}`);
    nodes.push(machine);
    await adopt(machine);
    await ready(`node/${machine.name}`);
    return machine;
  }

  /** kubeadm gives a joining control plane the cluster's settings from this ConfigMap, so Cluster API renews it first. */
  async function updateKubeadmConfig(objects) {
    const target = ['--namespace', 'kube-system', 'configmap', 'kubeadm-config'];
    const stored = load(JSON.parse(await eventually(['get', ...target, '-o', 'json'])).data.ClusterConfiguration);
    const { apiServer, controllerManager, scheduler } =
      bootstrapOf(objects, 'control-plane').clusterConfiguration ?? {};
    const data = { ClusterConfiguration: dump({ ...stored, apiServer, controllerManager, scheduler }) };
    await eventually(['patch', ...target, '-p', JSON.stringify({ data })]);
  }

  /** As in Cluster API's rollout, the new machine joins before the old one leaves etcd and is deleted. */
  async function replace(old, role, objects) {
    if (role === 'control-plane') await updateKubeadmConfig(objects);
    const machine = await join(role, objects);
    if (role === 'control-plane') {
      site.point(objects.find(({ kind }) => kind === 'Cluster').spec.controlPlaneEndpoint.host, machine.address);
      old.must(['kubeadm', 'reset', 'phase', 'remove-etcd-member']);
    }
    await old.halt();
    nodes.splice(nodes.indexOf(old), 1, ...nodes.splice(-1));
    await eventually(['delete', 'node', old.name, '--ignore-not-found']);
    await eventually(['delete', 'pods', '-A', '--force', '--field-selector', `spec.nodeName=${old.name}`]);
    return machine;
  }

  return {
    kubectl,
    eventually,
    apply,
    ready,
    boot,
    join,
    replace,
    /** What Squid has logged since the block began. */
    requests: () => requests(),
    /** The hosts in that log that are not on the outside. */
    strays: async () => [...new Set((await requests()).filter(({ isOutside }) => !isOutside).map(({ host }) => host))],
  };
}
