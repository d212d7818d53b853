/** One rule for what has no proxy, though its neighbour has. Nothing here inherits one. */
import { posix } from 'node:path';
import {
  formatRef,
  kindOf,
  type Manifest,
  nameOf,
  namespaceOf,
  NO_KIND,
  type Problem,
  refOf,
  rootOf,
  TEXT_FILE,
  typeOf,
} from '../core/documents';
import { proxySettingIn } from '../core/environment';
import { localityOf, parseIp } from '../core/network';
import { stringAt, uniqueBy, valueAt } from '../core/values';
import { isActive, isProxied, type Rule, type RuleContext, type Topology } from '../model';
import { CLIENTS } from '../model/clients';
import type { KubeadmTopology } from './cluster-api/kubeadm/read';
import { providerOf } from './cluster-api/management/providers';
import { isInjected, missingProxy, proxiedNear } from './shared/rules';
import { productAt, sourcesOf } from './workload/controllers';
import { isSkipped } from './workload/pods';
import type { Container, WorkloadTopology } from './workload/read';

type Finder = (topology: Topology & Partial<KubeadmTopology & WorkloadTopology>, context: RuleContext) => Problem[];

/** A transparent route or a mirror may still make it work, so it is a warning. */
function lack(who: string, neighbour: string, otherwise: string): Pick<Problem, 'severity' | 'message'> {
  return {
    severity: 'warning',
    message: `${who} has no proxy. It does not inherit the proxy of ${neighbour}, so ${otherwise}.`,
  };
}

const SET_VARIABLES = 'Set HTTP_PROXY, HTTPS_PROXY and NO_PROXY in';
const PULLS = 'it pulls images without the proxy';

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

function pathOf(object: Manifest, { inventory }: RuleContext): string {
  return inventory.sourceOf(object).file?.replaceAll('\\', '/') ?? '';
}

function textOf(object: Manifest): string {
  return stringAt(object, ['content']) ?? JSON.stringify(object);
}

function setsProxy(text: string): boolean {
  return proxySettingIn(text, 'any') !== undefined || /https?_?proxy"/i.test(text);
}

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
const services: Finder = ({ object, settings }, context) => {
  const [place, path] = [settings.find(isActive)?.place, pathOf(object, context)];
  if (!place || object.kind !== TEXT_FILE) return [];
  const [setsUpNode, source] = [SETS_UP_NODE.test(textOf(object)), posix.basename(path)];
  if (!setsUpNode && !LOGIN_FILE.test(path) && !UNIT_FILE.test(path)) return [];
  const near = MACHINE_TYPES.flatMap((type) => context.inventory.beside(type, object));
  const files = near.map((each) => ({ name: pathOf(each, context), text: textOf(each) }));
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

/** A script, a login or a service, as opposed to a manifest. */
function isMachineFile({ object, settings }: Topology): boolean {
  const audiences = settings.map((each) => valueAt(each, ['audience']));
  return object.kind === TEXT_FILE && (audiences.includes('shell') || audiences.includes('service'));
}

function describe({ object }: Topology, context: RuleContext): string {
  return object.kind === TEXT_FILE
    ? posix.basename(pathOf(object, context))
    : formatRef(context.inventory.refTo(object));
}

/** Cluster API's machines get nothing from the host that runs clusterctl, or from another machine's configuration. */
const machines: Finder = ({ machines: all, object, infrastructure = {}, parts, settings }, context) => {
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

const CLOUDS = /aws|azure|gcp|\boci|ibm|hetzner|digitalocean|linode|vultr|scaleway/i;

/** The workloads whose whole job is to call a cloud's API or a public server. */
export const OUTSIDE_CONTROLLERS =
  /(aws|azure|gcp|oci|hcloud)-cloud-controller-manager|aws-load-balancer-controller|ebs-csi-controller|(cap[azg]|caaph)-controller-manager/;

const INSTALLS = /\b(apk( -\S+){0,9} add|(apt|apt-get|yum|dnf|pip3?|npm)( -\S+){0,9} install|jenkins-plugin-cli)\b/;

/** What a container surely needs from beyond the site, if its neighbour's `noProxy` sends that to the proxy. */
function outsideNeed({ command, targets, clusterHosts, object, path }: Container, noProxy: string): string | undefined {
  // One without an image is a patch of a container that may have the proxy.
  const image = stringAt(object, [...path, 'image']);
  if (!image || /--proxy\b|\bcurl\s.{0,200}-x |_proxy=|proxyHost/i.test(command)) return undefined;
  const fetches = /\b(curl|wget|git (clone|fetch|pull))\s/.test(command) || image.includes('git-sync');
  const named = targets.filter((each) => !('bare' in each) && !parseIp(each.host) && !clusterHosts.includes(each.host));
  const target = fetches && named.find((each) => CLIENTS.go.compile(noProxy)(each).route === 'proxy');
  if (target) return `it cannot reach ${target.host}`;
  if (INSTALLS.test(command)) return 'it cannot download its packages';
  return /[:-]dind\b|\bbuildkit:/.test(image) || /\bdockerd\b/.test(command) ? PULLS : undefined;
}

function isNode(topology: Topology): boolean {
  return topology.role === 'cluster' || isMachineFile(topology);
}

/** A controller that must reach the outside gets nothing from the nodes, or from the other controllers of its product. */
const controllers: Finder = ({ layout, object, settings, isPartial, gaps = [] }, context) => {
  if (!layout || isPartial || settings.length + gaps.length > 0) return [];
  const { product, names = [] } = productAt({ place: { object, path: ['containers'] } }, context.inventory) ?? {};
  const fetches = (each: readonly string[]): boolean => each.some((name) => product?.fetchers.test(name));
  const provider = /^infrastructure-(.*)/.exec(providerOf(object) ?? '')?.[1];
  const callsCloud = CLOUDS.test(provider ?? '') || OUTSIDE_CONTROLLERS.test(nameOf(object));
  if (!callsCloud && !provider && !fetches(names)) return [];
  const near =
    setsProxy(textOf(object)) || isInjected(/https?_proxy/i, context) ? [] : proxiedNear(object, 'parent', context);
  const namesIn = (each: Topology): string[] =>
    each.settings
      .flatMap((setting) => productAt(setting, context.inventory) ?? [])
      .flatMap((own) => (own.product === product ? own.names : []));
  // A patch that is applied from elsewhere may be for this very controller.
  if (near.some((each) => nameOf(each.object) === nameOf(object) || fetches(namesIn(each)))) return [];
  const isFamily = (each: Topology): unknown => (provider ? providerOf(each.object) : namesIn(each).length);
  const neighbour = near.find((each) => isFamily(each) || (callsCloud && isNode(each)));
  if (!neighbour) return [];
  const otherwise = `it cannot reach ${product ? 'a repository' : "its provider's API"} outside the site`;
  const problem = lack(formatRef(refOf(object)), describe(neighbour, context), otherwise);
  const fix = `${SET_VARIABLES} the env of its ${provider ? 'manager ' : ''}container.`;
  return [{ ...problem, id: 'controller-without-proxy', fix, place: { object, path: ['spec'] } }];
};

/** Some of a product's components have the proxy, and not one that the input shows to connect to the internet. */
const components: Finder = (topology, context) => {
  const [{ role, object }, { inventory }] = [topology, context];
  const setting = topology.settings.find((each) => isActive(each) && productAt(each, inventory));
  const product = setting && productAt(setting, inventory)?.product;
  if (!product || setting.noProxy.incomplete || isInjected(/https?_proxy/i, context)) return [];
  const near = proxiedNear(object, 'parent', context).flatMap(({ settings }) => settings);
  const names = near.flatMap((each) => productAt(each, inventory)?.names ?? []);
  const deployed = inventory.ofType('Deployment.apps').filter((each) => product.components.test(nameOf(each)));
  const mayHaveOne = (each: Manifest): boolean => /"proxy":|nvFrom"/.test(textOf(each));
  const isFirst = near.find((each) => productAt(each, inventory)?.product === product) === setting;
  if (mayHaveOne(rootOf(object)) || !(isFirst || role === 'settings')) return [];
  const configured = [...inventory.beside('ConfigMap', object), ...inventory.ofType('ApplicationSet.argoproj.io')];
  // Argo CD's operator hands its own proxy on.
  const configuration = rootOf(object).kind === 'ArgoCD' ? '' : JSON.stringify([rootOf(object), ...configured]);
  const calls = (product.callers ?? []).flatMap(([component, pattern, usual]) => {
    const own = deployed.find((each) => nameOf(each).endsWith(component));
    // Without a chart's values, only its Deployment shows what a component has.
    const isKnown = own ? !mayHaveOne(own) : role === 'settings';
    const hasOne = names.some((name) => name.endsWith(component) || name.endsWith('cd'));
    const match = isKnown && !hasOne && pattern.exec(configuration);
    return match ? { component, host: match[1] ?? usual ?? '' } : [];
  });
  // A repository may have a proxy of its own. Where the fetcher's Deployment is in the input, that is reported.
  const hasFetcher = [...names, ...deployed.map(nameOf)].some((name) => product.fetchers.test(name));
  const lacksFetcher = role === 'settings' && !hasFetcher && !inventory.ofType('Secret').some(mayHaveOne);
  const sources = lacksFetcher ? sourcesOf(product, inventory, inventory.siteOf(object)) : [];
  const fetcher = product.name === 'Flux' ? 'source-controller' : 'argocd-repo-server';
  const routeOf = CLIENTS.go.compile(setting.noProxy.text);
  const outside = [...calls, ...sources.map(({ host }) => ({ component: fetcher, host }))].filter(
    ({ host }) => localityOf(host) === 'internet' && routeOf({ host, scheme: 'https' }).route === 'proxy',
  );
  return uniqueBy(outside, ({ component }) => component).map(({ component, host }) => {
    const problem = lack(component, `${product.name}'s other components`, `it cannot reach ${host}`);
    const fix = `${SET_VARIABLES} the env of ${component} too.`;
    return { ...problem, id: 'fetcher-without-proxy', data: { component }, fix, place: setting.place };
  });
};

/** Each of Talos's machine types has a whole configuration of its own. A file without a type may be a patch for all. */
const talosMachines: Finder = ({ object, settings }, context) => {
  const isWhole = (each: Manifest): unknown => valueAt(each, ['machine', 'type']);
  if (!isWhole(object) || !settings.some(isActive)) return [];
  const near = [NO_KIND, 'EnvironmentConfig'].flatMap((type) => context.inventory.beside(type, object));
  const proxied = near.filter((each) => setsProxy(textOf(each)));
  if (proxied[0] !== object || !proxied.every(isWhole)) return [];
  const nameFor = (each: Manifest): string => posix.basename(pathOf(each, context));
  return near
    .filter((each) => isWhole(each) && !proxied.includes(each))
    .map((each) => ({
      ...lack(`The machine of ${nameFor(each)}`, nameFor(object), PULLS),
      id: 'machines-without-proxy',
      fix: 'Set http_proxy, https_proxy and no_proxy in its machine.env.',
      place: { object: each, path: ['machine'] },
    }));
};

/** A container that downloads something gets nothing from the others in its pod, or from its node. */
const containers: Finder = (topology, context) => {
  const [{ containers: all = [], object }, { inventory }] = [topology, context];
  const unproxied = all.filter((each) => each.settings.length === 0 && !each.environment.partial && !isSkipped(each));
  if (unproxied.length === 0 || inventory.mergingOf(object)?.as === 'base') return [];
  const neighbour = isProxied(topology) ? topology : proxiedNear(object, 'folder', context).find(isNode);
  const setting = neighbour?.settings.find(isActive);
  if (!neighbour || !setting || setting.noProxy.incomplete || isInjected(/https?_proxy/i, context)) return [];
  const other = neighbour === topology ? setting.label : describe(neighbour, context);
  return unproxied.flatMap((container): Problem | [] => {
    const [{ name, label, path }, otherwise] = [container, outsideNeed(container, setting.noProxy.text)];
    const problem = otherwise && lack(`In ${describe(topology, context)}, ${label}`, other, otherwise);
    const [id, fix] = ['container-without-proxy', `${SET_VARIABLES} the env of ${name}.`];
    return problem ? { ...problem, id, data: { container: name }, fix, place: { object, path } } : [];
  });
};

/** Rancher gives its agent only agentEnvVars. */
const rancherAgent: Finder = ({ object, settings }, context) => {
  if (typeOf(object) !== 'Cluster.provisioning.cattle.io' || settings.some(isActive)) return [];
  const isOfNode = (each: unknown): boolean =>
    /^(k3s|rke2)/.test(stringAt(each, ['service']) ?? '') && !stringAt(each, ['prefix']);
  const node = proxiedNear(object, 'folder', context).find((each) => each.settings.some(isOfNode));
  const problem = node && lack('cattle-cluster-agent', describe(node, context), 'it cannot fetch charts');
  const fix = `${SET_VARIABLES} spec.agentEnvVars.`;
  return problem ? [{ ...problem, id: 'agent-without-proxy', fix, place: { object, path: ['spec'] } }] : [];
};

/** Crossplane runs each provider in a pod of its own, which gets its variables only from the configuration that it names. */
const crossplane: Finder = (topology, context) => {
  const ofKind = (kind: string): readonly Manifest[] => context.inventory.ofType(`${kind}.pkg.crossplane.io`);
  const providers = isProxied(topology) ? ofKind('Provider') : [];
  if (!providers[0] || !(pathOf(topology.object, context) + textOf(topology.object)).includes('crossplane')) return [];
  return providers.flatMap((object): Problem | [] => {
    const [name] = ['controller', 'runtime'].flatMap(
      (key) => stringAt(object, ['spec', `${key}ConfigRef`, 'name']) ?? [],
    );
    const configs = ['ControllerConfig', 'DeploymentRuntimeConfig'].flatMap(ofKind);
    const texts = configs.filter((each) => nameOf(each) === (name ?? 'default')).map(textOf);
    const mayHaveOne = texts.some((text) => setsProxy(text) || text.includes('"envFrom"')) || (name && !texts[0]);
    if (mayHaveOne || !CLOUDS.test(stringAt(object, ['spec', 'package']) ?? '')) return [];
    const problem = lack(formatRef(refOf(object)), describe(topology, context), "it cannot reach its cloud's API");
    const fix = `${SET_VARIABLES} a DeploymentRuntimeConfig, and name that in spec.runtimeConfigRef.`;
    return { ...problem, id: 'provider-without-proxy', fix, place: { object, path: ['spec'] } };
  });
};

const FINDERS = [services, machines, talosMachines, controllers, components, containers, rancherAgent, crossplane];

export const withoutProxy: Rule = {
  ...missingProxy,
  findsAbsentProxy: true,
  check: (topology, context) => FINDERS.flatMap((find) => find(topology, context)),
};
