/** Machines, and services on them, that have no proxy though a neighbour has. */
import { posix } from 'node:path';
import {
  filePathOf,
  formatRef,
  kindOf,
  type Manifest,
  namespaceOf,
  NO_KIND,
  type Problem,
  refOf,
  TEXT_FILE,
} from '../../core/documents';
import { valueAt } from '../../core/values';
import { isActive, type Topology } from '../../model';
import { proxiedNear } from '../shared/rules';
import { setsProxy, Finder, textOf, lack, PULLS, SET_VARIABLES, isMachineFile, CLOUDS, describe } from './neighbours';

/** `files` and `shownBy` show that a machine has the service. A file or a line that matches `own` can give it a proxy. */
const SERVICES = {
  rke2: {
    name: 'RKE2',
    files: /etc\/rancher\/rke2\/config\.yaml$|\/rke2-\w+\.service(\.d\/[^/]+)?$/,
    shownBy: /get\.rke2\.io/,
    own: /(default|sysconfig)\/rke2-|rke2-\S+\.(service\.d|env)|rke2-(server|agent)(\.service)?$/,
    takesItFrom: '/etc/default/rke2-server, or rke2-agent',
  },
  k3s: {
    name: 'k3s',
    files: /etc\/rancher\/k3s\/config\.yaml$|\/k3s(-agent)?\.service(\.env|\.d\/[^/]+)?$/,
    own: /k3s(-agent)?(\.service|$)/,
    takesItFrom: '/etc/systemd/system/k3s.service.env, or k3s-agent.service.env',
  },
  rancher: {
    name: 'rancher-system-agent',
    files: /\/rancher-system-agent(\.env|\.service(\.d\/[^/]+)?)?$/,
    own: /rancher-system-agent/,
    takesItFrom: '/etc/systemd/system/rancher-system-agent.env',
  },
  microk8s: {
    name: "MicroK8s's containerd",
    files: /args\/containerd-env$/,
    own: /containerd/,
    takesItFrom: 'containerd-env',
  },
  docker: {
    name: 'The Docker daemon',
    files: /etc\/docker\/daemon\.json$|(^|\/)docker\.service(\.d\/[^/]+)?$/,
    shownBy: /cri-dockerd\.sock/,
    own: /docker(\.service|\/daemon\.json|$)/,
    takesItFrom: 'a drop-in of docker.service, or daemon.json',
  },
  containerd: {
    name: 'containerd',
    files: /(^|\/)containerd\.service(\.d\/[^/]+)?$|etc\/containerd\/config\.toml$/,
    shownBy: /containerd\.sock|containerd config default|install\b(?!.{0,200}docker).{0,200}\bcontainerd\b/,
    own: /containerd(\.service|-env|$)|containerd.*proxy/,
    takesItFrom: 'a drop-in of containerd.service',
  },
  crio: {
    name: 'CRI-O',
    files: /(^|\/)crio\.service(\.d\/[^/]+)?$|etc\/(crio\/crio\.conf|(sysconfig|default)\/crio$)/,
    shownBy: /crio\.sock|install\b.{0,200}\bcri-o\b/,
    own: /crio(\.service|$)|crio.*proxy/,
    takesItFrom: 'a drop-in of crio.service',
  },
};

/** Its flags name the runtime that is in use. */
const KUBELET_FILES = /etc\/(default|sysconfig)\/kubelet$|kubeadm-flags\.env$|kubelet\.service/;
const patterns = Object.values(SERVICES).map(({ files }) => files.source);
export const SERVICE_FILES = new RegExp([...patterns, KUBELET_FILES.source].join('|'));

const LOGIN_FILE =
  /(^|\/)etc\/(environment|profile|bash\.bashrc|sysconfig\/proxy|(?!systemd).*\.env$)|\/\.(bashrc|profile)$/;
const UNIT_FILE = /(kubelet|docker|containerd|crio)\.service|etc\/(default|sysconfig)\/(kubelet|docker)$/;
const SETS_UP_NODE = /^[^#\n]*(\bkubeadm (init|join|config images pull)|get\.rke2\.io)/m;
const MACHINE_TYPES = [TEXT_FILE, NO_KIND, ...['Init', 'Join'].map((kind) => `${kind}Configuration.kubeadm.k8s.io`)];

/** Whether a file gives a service a proxy: by itself, by reading the file `source`, or by writing the service's own. */
function givesProxy(path: string, text: string, own: RegExp, source: string): boolean {
  const lines = text.split('\n').map((line) => line.replace(/<<.*/, '').trim());
  const readsSource = lines.some((line) => line.startsWith('EnvironmentFile') && line.endsWith(`/${source}`));
  if (own.test(path)) return readsSource || setsProxy(text);
  const writes = lines.some((line) => /\/etc\/(systemd|default|sysconfig|docker)/.test(line) && own.test(line));
  return (writes && !path.includes('.service')) || /DefaultEnvironment|set-environment/.test(text);
}

/** A login, a script or another service of a machine has the proxy, and the service that pulls its images has none. */
export const services: Finder = ({ object, settings }, context) => {
  const [place, path] = [settings.find(isActive)?.place, filePathOf(object, context.inventory)];
  if (!place || object.kind !== TEXT_FILE) return [];
  const [setsUpNode, source] = [SETS_UP_NODE.test(textOf(object)), posix.basename(path)];
  if (!setsUpNode && !LOGIN_FILE.test(path) && !UNIT_FILE.test(path)) return [];
  const near = MACHINE_TYPES.flatMap((type) => context.inventory.beside(type, object));
  const files = near.map((each) => ({ name: filePathOf(each, context.inventory), text: textOf(each) }));
  const has = (pattern: RegExp): boolean => files.some(({ name }) => pattern.test(name));
  const isWholeMachine = setsUpNode || /(^|\/)etc\//.test(path);
  const isRuntime = UNIT_FILE.test(path) && !path.includes('kubelet');
  return Object.entries(SERVICES).flatMap(([service, row]): Problem | [] => {
    const isShown = 'shownBy' in row && isWholeMachine && files.some(({ text }) => row.shownBy.test(text));
    // Docker pulls for the containerd that it runs. Next to a runtime with a proxy, another one may not be in use.
    const isIdle = isRuntime || (service === 'containerd' && has(SERVICES.docker.files));
    if (!isShown && (isIdle || !has(row.files))) return [];
    if (files.some(({ name, text }) => givesProxy(name, text, row.own, source))) return [];
    const [problem, fix] = [lack(row.name, source, PULLS), `${SET_VARIABLES} ${row.takesItFrom}.`];
    return { ...problem, id: 'service-without-proxy', data: { service }, fix, place };
  });
};

/** Cluster API's machines get nothing from the host that runs clusterctl, or from another machine's configuration. */
export const machines: Finder = ({ machines: all, object, infrastructure = {}, parts, settings }, context) => {
  if (!all || settings.length > 0) return [];
  // Machines in a public cloud are not on the network of the host that makes them.
  const isHost = (each: Topology): boolean => isMachineFile(each) && !CLOUDS.test(kindOf(infrastructure));
  // Within a Cluster, unproxied-pool compares them.
  const isLone = (each: Manifest): boolean =>
    /(ControlPlane|ConfigTemplate)$/.test(kindOf(each)) &&
    namespaceOf(each) === namespaceOf(object) &&
    !context.inventory.hasVariant(each);
  const neighbour = proxiedNear(object, 'folder', context).find(
    (each) => isHost(each) || [object, each.object].every(isLone),
  );
  if (!neighbour || [object, ...parts].map(textOf).some((text) => setsProxy(text) || text.includes('"contentFrom"')))
    return [];
  return all.map(({ object: config, path, runtime }) => ({
    ...lack(`${runtime} on the machines of ${formatRef(refOf(config))}`, describe(neighbour, context), PULLS),
    id: 'machines-without-proxy',
    fix: `Add a proxy drop-in for ${runtime} to its files, and restart ${runtime} in its commands. ClusterProxy and synth do both.`,
    place: { object: config, path },
  }));
};

/** Each of Talos's machine types has a whole configuration of its own. A file without a type may be a patch for all. */
export const talosMachines: Finder = ({ object, settings }, context) => {
  const isWhole = (each: Manifest): unknown => valueAt(each, ['machine', 'type']);
  if (!isWhole(object) || !settings.some(isActive)) return [];
  const near = [NO_KIND, 'EnvironmentConfig'].flatMap((type) => context.inventory.beside(type, object));
  const proxied = near.filter((each) => setsProxy(textOf(each)));
  if (proxied[0] !== object || !proxied.every(isWhole)) return [];
  const nameFor = (each: Manifest): string => posix.basename(filePathOf(each, context.inventory));
  return near
    .filter((each) => isWhole(each) && !proxied.includes(each))
    .map((each) => ({
      ...lack(`The machine of ${nameFor(each)}`, nameFor(object), PULLS),
      id: 'machines-without-proxy',
      fix: 'Set http_proxy, https_proxy and no_proxy in its machine.env.',
      place: { object: each, path: ['machine'] },
    }));
};
