/** One rule for what has no proxy, though its neighbour has. Nothing here inherits one. */
import { posix } from 'node:path';
import {
  formatRef,
  type Manifest,
  nameOf,
  namespaceOf,
  NO_KIND,
  type Problem,
  refOf,
  TEXT_FILE,
  typeOf,
} from '../core/documents';
import { proxySettingIn } from '../core/environment';
import { isLoopback, parseIp } from '../core/network';
import { stringAt, valueAt } from '../core/values';
import { isActive, isProxied, type Rule, type RuleContext, type Topology } from '../model';
import { routeFor } from '../model/clients';
import type { KubeadmTopology } from './cluster-api/kubeadm/read';
import { providerOf } from './cluster-api/management/providers';
import { KUBEADM_CONFIGURATION } from './shared/hosts';
import { isInjected, missingProxy, proxiedNear } from './shared/rules';
import { productAt } from './workload/controllers';
import { isSkipped } from './workload/pods';
import type { Container, WorkloadTopology } from './workload/read';

/** `who` has no proxy, though `neighbour` has, so `otherwise`. */
type Lack = Pick<Problem, 'id' | 'data' | 'fix' | 'place'> & Record<'who' | 'neighbour' | 'otherwise', string>;
type Finder = (topology: Topology, context: RuleContext) => Lack[];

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
    shownBy: /containerd\.sock|containerd config default|install\b[^\n]*\bcontainerd\b(?![^]*docker)/,
    own: /containerd(\.service|-env|$)|containerd.*proxy/,
    takesItFrom: 'a drop-in of containerd.service',
  },
  crio: {
    name: 'CRI-O',
    files: /(^|\/)crio\.service(\.d\/[^/]+)?$|etc\/(crio\/crio\.conf|(sysconfig|default)\/crio$)/,
    shownBy: /crio\.sock|install\b[^\n]*\bcri-o\b/,
    own: /crio(\.service|$)|crio.*proxy/,
    takesItFrom: 'a drop-in of crio.service',
  },
};

const patterns = Object.values(SERVICES).map(({ files }) => files.source);
export const SERVICE_FILES = new RegExp(patterns.join('|'));

function pathOf(object: Manifest, { inventory }: RuleContext): string {
  return inventory.sourceOf(object).file?.replaceAll('\\', '/') ?? '';
}

function textOf(object: Manifest): string {
  return stringAt(object, ['content']) ?? JSON.stringify(object);
}

function setsProxy(object: Manifest): boolean {
  return proxySettingIn(textOf(object), 'any') !== undefined || /https?_?proxy"/i.test(textOf(object));
}

/** A login, a script or another service of a machine has the proxy, and the service that pulls its images has none. */
const services: Finder = ({ object, settings }, context) => {
  const [setting, path] = [settings.find(isActive), pathOf(object, context)];
  if (!setting || object.kind !== TEXT_FILE) return [];
  const isForLogins =
    /(^|\/)etc\/(environment|profile|bash\.bashrc|sysconfig\/proxy|(?!systemd).*\.env$)|\/\.(bashrc|profile|bash_profile)$/.test(
      path,
    );
  const setsUpNode = /^[^#\n]*(\bkubeadm (init|join|config images pull)|get\.rke2\.io)/m.test(textOf(object));
  const isService = /(kubelet|docker|containerd|crio)\.service|etc\/(default|sysconfig)\/(kubelet|docker)$/.test(path);
  if (!isForLogins && !setsUpNode && !isService) return [];
  const types = [
    TEXT_FILE,
    NO_KIND,
    KUBEADM_CONFIGURATION,
    'InitConfiguration.kubeadm.k8s.io',
    'JoinConfiguration.kubeadm.k8s.io',
  ];
  const files = types.flatMap((type) => context.inventory.beside(type, object));
  const hasFile = (pattern: RegExp): boolean => files.some((file) => pattern.test(pathOf(file, context)));
  const readsThisFile = (line: string): boolean =>
    line.startsWith('EnvironmentFile') && line.trim().endsWith(`/${posix.basename(path)}`);
  const givesProxy = (file: Manifest, own: RegExp): boolean => {
    const [text, lines] = [textOf(file), textOf(file).split('\n')];
    if (own.test(pathOf(file, context))) return setsProxy(file) || lines.some(readsThisFile);
    // A script may write the drop-in, and systemd's own defaults reach every service.
    const isWritten = lines.some(
      (line) =>
        /\/(etc|lib)\/(systemd|default|sysconfig|docker)/.test(line) && own.test(line.replace(/\s*(<<|$).*/, '')),
    );
    return (isWritten && !/\.service/.test(pathOf(file, context))) || /DefaultEnvironment|set-environment/.test(text);
  };
  return Object.entries(SERVICES).flatMap(([id, { name, own, takesItFrom, ...service }]): Lack[] => {
    const isShown =
      'shownBy' in service &&
      (setsUpNode || /(^|\/)etc\//.test(path)) &&
      files.some((file) => service.shownBy.test(textOf(file)));
    // Docker pulls for the containerd that it runs, and a runtime with a proxy does not show that another one is in use.
    const isUnused =
      (isService && !path.includes('kubelet')) || (id === 'containerd' && hasFile(SERVICES.docker.files));
    if (!(isShown || (!isUnused && hasFile(service.files))) || files.some((file) => givesProxy(file, own))) return [];
    const [neighbour, fix] = [`${posix.basename(path)} on the same machine`, `Set the variables in ${takesItFrom}.`];
    return [
      {
        id: 'service-without-proxy',
        data: { service: id },
        who: name,
        neighbour,
        otherwise: PULLS,
        fix,
        place: setting.place,
      },
    ];
  });
};

/** A script, a login or a service, as opposed to a manifest. */
function isMachineFile({ object, settings }: Topology): boolean {
  return (
    object.kind === TEXT_FILE &&
    settings.some((each) => 'audience' in each && ['shell', 'service'].includes(String(each.audience)))
  );
}

function describe({ object }: Topology, { inventory }: RuleContext): string {
  return object.kind === TEXT_FILE
    ? posix.basename(stringAt(object, ['path']) ?? '')
    : formatRef(inventory.refTo(object));
}

/** Cluster API's machines get nothing from the host that runs clusterctl, or from another machine's configuration. */
const machines: Finder = (topology: Topology & Partial<KubeadmTopology>, context) => {
  const { machines: all = [], object, infrastructure, parts } = topology;
  if (all.length === 0 || [object, ...parts].some((each) => setsProxy(each) || textOf(each).includes('"contentFrom"')))
    return [];
  // Machines in a public cloud are not on the network of the host that makes them.
  const isOnSite = !CLOUDS.test((infrastructure?.kind as string) ?? '');
  const isLone = ({ object: each }: Topology): boolean => /(ControlPlane|ConfigTemplate)$/.test(String(each.kind));
  const neighbour = proxiedNear(object, 'folder', context).find(
    (each) =>
      (isOnSite && isMachineFile(each)) ||
      (isLone(each) && isLone(topology) && namespaceOf(each.object) === namespaceOf(object)),
  );
  return (neighbour ? all : []).map(({ object: config, path, runtime }) => ({
    id: 'machines-without-proxy',
    who: `${runtime} on the machines of ${formatRef(refOf(config))}`,
    neighbour: describe(neighbour ?? topology, context),
    otherwise: PULLS,
    fix: `Add a proxy drop-in for ${runtime} to its files, and restart ${runtime} in its commands. ClusterProxy and synth do both.`,
    place: { object: config, path },
  }));
};

const CLOUDS = /aws|azure|gcp|\boci|ibm|hetzner|digitalocean|linode|vultr|scaleway/i;

/** The workloads whose whole job is to call a cloud's API or a public server. */
export const OUTSIDE_CONTROLLERS =
  /(aws|azure|gcp|oci|hcloud)-cloud-controller-manager|aws-load-balancer-controller|ebs-csi-controller|(cap[azg]|caaph)-controller-manager/;

/** What a container surely needs from beyond the site, if the lists of its neighbours send that to the proxy. */
function outsideNeed({ command, targets, clusterHosts, object, path }: Container, noProxy: string): string | undefined {
  const isOutside = (name: string): boolean =>
    !clusterHosts.includes(name) &&
    !parseIp(name) &&
    !isLoopback(name) &&
    routeFor({ noProxy, url: `https://${name}`, client: 'go' }).route === 'proxy';
  const image = stringAt(object, [...path, 'image']) ?? '';
  const fetches = /\b(curl|wget|git (clone|fetch|pull))\s/.test(command) || image.includes('git-sync');
  const target = targets.find((each) => fetches && !('bare' in each) && isOutside(each.host));
  if (/\b(curl|wget)\s.*(--proxy|-x )|_proxy=|proxyHost/i.test(command)) return undefined;
  if (target) return `it cannot reach ${target.host}`;
  if (/\b(apk( --?\S+)* add|(apt|apt-get|yum|dnf|pip3?|npm)( --?\S+)* install|jenkins-plugin-cli)\b/.test(command))
    return 'it cannot download its packages';
  return /[:-]dind\b|\bbuildkit:/.test(image) || /\bdockerd\b/.test(command) ? PULLS : undefined;
}

function isNode(topology: Topology): boolean {
  return topology.role === 'cluster' || isMachineFile(topology);
}

const SET_VARIABLES = 'Set HTTP_PROXY, HTTPS_PROXY and NO_PROXY in';

/** A controller that must reach the outside gets nothing from the nodes, or from the other controllers of its product. */
const controllers: Finder = (topology: Topology & Partial<WorkloadTopology>, context) => {
  const [{ layout, object, settings, isPartial, gaps = [] }, { inventory }] = [topology, context];
  if (!layout || isPartial || settings.length + gaps.length > 0) return [];
  const { product, names = [] } = productAt({ object, path: ['containers'] }, inventory) ?? {};
  const fetches = (each: readonly string[]): boolean => each.some((name) => product?.fetchers.test(name));
  const provider = /^infrastructure-(.*)/.exec(providerOf(object) ?? '')?.[1];
  const callsCloud = CLOUDS.test(provider ?? '') || OUTSIDE_CONTROLLERS.test(nameOf(object));
  if (!(callsCloud || provider || fetches(names)) || setsProxy(object) || isInjected(/https?_proxy/i, context))
    return [];
  const near = proxiedNear(object, 'parent', context);
  const namesIn = ({ settings: own }: Topology): string[] =>
    own
      .flatMap(({ place }) => productAt(place, inventory) ?? [])
      .flatMap((each) => (each.product === product ? each.names : []));
  // A patch that is applied from elsewhere may be for this very controller.
  if (near.some((each) => nameOf(each.object) === nameOf(object) || fetches(namesIn(each)))) return [];
  const isFamily = (each: Topology): unknown => (provider ? providerOf(each.object) : namesIn(each).length);
  const neighbour = near.find((each) => isFamily(each) || (callsCloud && isNode(each)));
  if (!neighbour) return [];
  const [who, place] = [formatRef(refOf(object)), { object, path: ['spec'] }];
  const otherwise = `it cannot reach ${product ? 'a repository' : "its provider's API"} outside the site`;
  const fix = `${SET_VARIABLES} the env of its ${provider ? 'manager ' : ''}container.`;
  return [{ id: 'controller-without-proxy', who, neighbour: describe(neighbour, context), otherwise, fix, place }];
};

/** A container that downloads something gets nothing from the others in its pod, or from its node. */
const containers: Finder = (topology: Topology & Partial<WorkloadTopology>, context) => {
  const [{ containers: all = [], object, settings }, { inventory }] = [topology, context];
  const unproxied = all.filter((each) => each.settings.length === 0 && !each.environment.partial && !isSkipped(each));
  if (unproxied.length === 0 || inventory.mergingOf(object)?.as === 'base') return [];
  const neighbour = isProxied(topology) ? topology : proxiedNear(object, 'folder', context).find(isNode);
  const setting = (neighbour?.settings ?? settings).find(isActive);
  if (!neighbour || !setting || setting.noProxy.incomplete || isInjected(/https?_proxy/i, context)) return [];
  return unproxied.flatMap((container): Lack[] => {
    const { name, label, path } = container;
    // One without an image is a patch of a container that may have the proxy.
    const otherwise = valueAt(object, [...path, 'image']) ? outsideNeed(container, setting.noProxy.text) : undefined;
    if (!otherwise) return [];
    const who = `In ${formatRef(inventory.refTo(object))}, ${label}`;
    const other = neighbour === topology ? setting.label : describe(neighbour, context);
    const [fix, place] = [`${SET_VARIABLES} the env of ${name}.`, { object, path }];
    return [{ id: 'container-without-proxy', data: { container: name }, who, neighbour: other, otherwise, fix, place }];
  });
};

/** Rancher gives its agent only agentEnvVars. */
const rancherAgent: Finder = (topology, context) => {
  const { object } = topology;
  if (typeOf(object) !== 'Cluster.provisioning.cattle.io' || isProxied(topology)) return [];
  const isNodeFile = (each: Topology): boolean =>
    /\b(k3s|rke2)[\w.-]*(\/[^/]+)?$/.test(pathOf(each.object, context)) &&
    each.settings.some((setting) => 'prefix' in setting && setting.prefix === '');
  const node = proxiedNear(object, 'folder', context).find(isNodeFile);
  const [otherwise, fix] = ['it cannot fetch charts', `${SET_VARIABLES} spec.agentEnvVars.`];
  return node
    ? [
        {
          id: 'agent-without-proxy',
          who: 'cattle-cluster-agent',
          neighbour: describe(node, context),
          otherwise,
          fix,
          place: { object, path: ['spec'] },
        },
      ]
    : [];
};

/** Crossplane runs each provider in a pod of its own, which gets its variables only from the configuration that it names. */
const crossplaneProviders: Finder = (topology, context) => {
  const { inventory } = context;
  const providers = inventory.ofType('Provider.pkg.crossplane.io');
  if (
    providers.length === 0 ||
    !isProxied(topology) ||
    !/crossplane/.test(pathOf(topology.object, context) + textOf(topology.object))
  )
    return [];
  return providers.flatMap((object): Lack[] => {
    const name =
      stringAt(object, ['spec', 'controllerConfigRef', 'name']) ??
      stringAt(object, ['spec', 'runtimeConfigRef', 'name']);
    const configs = ['ControllerConfig', 'DeploymentRuntimeConfig']
      .flatMap((kind) => inventory.ofType(`${kind}.pkg.crossplane.io`))
      .filter((each) => nameOf(each) === (name ?? 'default'));
    const mayHaveOne =
      configs.some((each) => setsProxy(each) || textOf(each).includes('"envFrom"')) || (name && configs.length === 0);
    if (mayHaveOne || !CLOUDS.test(stringAt(object, ['spec', 'package']) ?? '')) return [];
    const fix = 'Set the variables in a DeploymentRuntimeConfig, and name that in spec.runtimeConfigRef.';
    return [
      {
        id: 'provider-without-proxy',
        who: formatRef(refOf(object)),
        neighbour: describe(topology, context),
        otherwise: "it cannot reach its cloud's API",
        fix,
        place: { object, path: ['spec'] },
      },
    ];
  });
};

const FINDERS = [services, machines, controllers, containers, rancherAgent, crossplaneProviders];

/** A transparent route or a mirror may still make it work, so it is a warning. */
export const withoutProxy: Rule = {
  ...missingProxy,
  findsAbsentProxy: true,
  check: (topology, context) =>
    FINDERS.flatMap((find) => find(topology, context)).map(({ who, neighbour, otherwise, ...rest }) => {
      const message = `${who} has no proxy, and does not inherit the one of ${neighbour}, so ${otherwise}.`;
      return { ...rest, severity: 'warning', message };
    }),
};
