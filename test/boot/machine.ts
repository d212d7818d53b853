/** One machine: real systemd, cloud-init and containerd, in namespaces of its own on the site's bridge. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execute, succeed } from '../support/cli';
import { read, scratch } from '../support/files';
import { installed, until } from '../support/tools';
import { BRIDGE, GATEWAY } from './site';
import { SUCCESS_FILE } from './user-data';

/** Far longer than anything takes, so that only what hangs runs into it. */
export const PATIENCE = 420;
const STORE = 'etc/ssl/certs/ca-certificates.crt';

/** What a machine has before it boots. */
function firstFiles({ name, pods, userData, publicRoot }) {
  const ipam = { type: 'host-local', subnet: pods, routes: [{ dst: '0.0.0.0/0' }] };
  const files = {
    'var/lib/cloud/seed/nocloud/user-data': userData,
    'var/lib/cloud/seed/nocloud/meta-data': `instance-id: ${name}\nhostname: ${name}\nlocal-hostname: ${name}\n`,
    'etc/resolv.conf': `nameserver ${GATEWAY}\n`,
    'etc/hosts': '127.0.0.1 localhost\n',
    'etc/hostname': 'localhost\n',
    'etc/cni/net.d/10-pods.conflist': JSON.stringify({
      cniVersion: '0.4.0',
      name: 'pods',
      plugins: [{ type: 'network-plugin', ipMasq: true, ipam }],
    }),
    'usr/local/share/ca-certificates/public-root.crt': publicRoot,
    [STORE]: read(installed('boot', 'root', STORE)) + publicRoot,
  };
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`upper/${path}`, content]));
}

/** The machine gets the address 10.20.40.`number`, and its pods 192.168.`number`.0/24. */
export async function startMachine({ name, number, userData, publicRoot }) {
  const [address, pods] = [`10.20.40.${number}`, `192.168.${number}.0/24`];
  const home = scratch(firstFiles({ name, pods, userData, publicRoot }), { isRemovedByCaller: true });
  const child = spawn('bash', [join(__dirname, 'machine.sh'), installed('boot', 'root'), home, address, GATEWAY], {
    stdio: ['ignore', 'ignore', openSync(join(home, 'errors'), 'w')],
  });
  const exited = once(child, 'exit');
  const stopped = () => child.exitCode !== null || child.signalCode !== null;
  const running = () => {
    if (stopped()) throw new Error(`The machine ${name} has stopped: ${read(home, 'errors')}`);
    return true;
  };
  // Its first process is the only child that is in another network.
  const network = (pid) => execute('readlink', [`/proc/${pid}/ns/net`]).stdout;
  let pid;
  await until(`the machine ${name}`, () => {
    pid = execute('pgrep', ['-P', String(child.pid)]).stdout.trim();
    return running() && /^\d+$/.test(pid) && ![network(process.pid), ''].includes(network(pid));
  });
  const link = `to${number}`;
  succeed('ip', `link add ${link} master ${BRIDGE} up type veth peer name eth0 netns ${pid}`.split(' '));

  const entering = ['--target', pid, '--net', '--mount', '--pid', '--uts', '--ipc'];
  const shell = (command) => [...entering, 'env', '-i', 'PATH=/usr/sbin:/usr/bin', 'HOME=/root', ...command];
  const run = (command, options = {}) => execute('nsenter', shell(command), options);
  const file = (path) => read(home, 'upper', path);
  return {
    name,
    address,
    pods,
    stopped,
    run,
    must: (command, options = {}) => succeed('nsenter', shell(command), options),
    /** A file that the machine has written. */
    file,
    /** Waits for cloud-init to end, and tells whether kubeadm succeeded. */
    async booted() {
      const finished = join(home, 'upper/var/lib/cloud/instances', name, 'boot-finished');
      await until(`cloud-init on ${name}`, () => running() && existsSync(finished), PATIENCE);
      return { succeeded: run(['test', '-e', SUCCESS_FILE]).code === 0, output: file('var/log/cloud-init-output.log') };
    },
    async halt() {
      if (!stopped()) {
        // The link goes last, so that the others see its connections close. It may be gone by then.
        process.kill(Number(pid), 'SIGKILL');
        await exited;
        execute('ip', ['link', 'delete', link]);
      }
      rmSync(home, { recursive: true, force: true });
    },
  };
}
