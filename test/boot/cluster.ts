/** A cluster of machines on the site, for the tests of the enclosing block. */
import { read } from '../support/files';
import { until } from '../support/tools';
import { PATIENCE, startMachine } from './machine';
import { userData } from './user-data';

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

  return {
    kubectl,
    eventually,
    apply,
    ready,
    boot,
    /** Boots a machine that must become a node. */
    async join(role, objects) {
      const { machine, succeeded, output } = await boot(role, objects);
      if (!succeeded) throw new Error(`kubeadm failed on ${machine.name}:\n${output.slice(-3000)}`);
      nodes.push(machine);
      await adopt(machine);
      await ready(`node/${machine.name}`);
      return machine;
    },
    /** What Squid has logged since the block began. */
    requests: () => requests(),
    /** The hosts in that log that are not on the outside. */
    strays: async () => [...new Set((await requests()).filter(({ isOutside }) => !isOutside).map(({ host }) => host))],
  };
}
