/** Controllers and containers that have no proxy though a neighbour has. */
import {
  filePathOf,
  formatRef,
  type Manifest,
  nameOf,
  type Problem,
  refOf,
  rootOf,
  typeOf,
} from '../../core/documents';
import { localityOf, parseIp } from '../../core/network';
import { stringAt, uniqueBy } from '../../core/values';
import { isActive, isProxied, type Topology } from '../../model';
import { CLIENTS } from '../../model/clients';
import { providerOf } from '../cluster-api/management/providers';
import { isInjected, proxiedNear } from '../shared/rules';
import { productAt, sourcesOf } from '../workload/controllers';
import { isSkipped } from '../workload/pods';
import type { Container } from '../workload/read';
import { PULLS, isMachineFile, Finder, CLOUDS, setsProxy, textOf, lack, describe, SET_VARIABLES } from './neighbours';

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
export const controllers: Finder = ({ layout, object, settings, isPartial, gaps = [] }, context) => {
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
export const components: Finder = (topology, context) => {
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

/** A container that downloads something gets nothing from the others in its pod, or from its node. */
export const containers: Finder = (topology, context) => {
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
export const rancherAgent: Finder = ({ object, settings }, context) => {
  if (typeOf(object) !== 'Cluster.provisioning.cattle.io' || settings.some(isActive)) return [];
  const isOfNode = (each: unknown): boolean =>
    /^(k3s|rke2)/.test(stringAt(each, ['service']) ?? '') && !stringAt(each, ['prefix']);
  const node = proxiedNear(object, 'folder', context).find((each) => each.settings.some(isOfNode));
  const problem = node && lack('cattle-cluster-agent', describe(node, context), 'it cannot fetch charts');
  const fix = `${SET_VARIABLES} spec.agentEnvVars.`;
  return problem ? [{ ...problem, id: 'agent-without-proxy', fix, place: { object, path: ['spec'] } }] : [];
};

/** Crossplane runs each provider in a pod of its own, which gets its variables only from the configuration that it names. */
export const crossplane: Finder = (topology, context) => {
  const ofKind = (kind: string): readonly Manifest[] => context.inventory.ofType(`${kind}.pkg.crossplane.io`);
  const providers = isProxied(topology) ? ofKind('Provider') : [];
  if (
    !providers[0] ||
    !(filePathOf(topology.object, context.inventory) + textOf(topology.object)).includes('crossplane')
  )
    return [];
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
