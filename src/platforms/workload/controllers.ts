/** What well-known controllers connect to, though their own manifests do not name it. */
import { posix } from 'node:path';
import {
  ancestorsOf,
  filePathOf,
  type Inventory,
  kindOf,
  nameOf,
  NO_KIND,
  type Place,
  rootOf,
} from '../../core/documents';
import { authorityIn, host, localityOf } from '../../core/network';
import { listAt, remembered, stringAt, stringsIn, valueAt, words } from '../../core/values';
import {
  type Egress,
  mergeRoutes,
  outsideCall,
  outsideCalls,
  type PlatformTopology,
  type ProxySetting,
  type Route,
  routesTo,
} from '../../model';
import { DEFAULT_SERVICE_DOMAIN, dotted, serviceDomainOf } from '../../model/reading';
import { registryNamed } from '../shared/registries';
import type { Target } from '../../model/clients/model';

interface KnownCall {
  /** The components that make it. */
  readonly by: RegExp;
  readonly to: string;
  readonly url: string;
  readonly entry?: string;
  readonly otherwise: string;
  /** The setting that turns it on. */
  readonly onlyWith?: RegExp;
  /** A setting or an entry which shows that this installation uses another name. */
  readonly unless: RegExp;
}

interface Source extends Target {
  readonly url: string;
}

interface Product {
  readonly name: string;
  /** The workloads, the selector and the chart that stand for its components. */
  readonly components: RegExp;
  /** A release's name may stand before each Service's, so a missing entry is then only a warning. */
  readonly hasFixedNames: boolean;
  readonly calls: readonly KnownCall[];
  /** The components that fetch its sources, the types of those, and the keys of their URLs. */
  readonly fetchers: RegExp;
  readonly sourceTypes: readonly string[];
  readonly urlKeys: readonly string[];
  /** The components that connect to the other clusters that it deploys to. */
  readonly deployers?: RegExp;
  /** The other components that connect to a host, each with the setting that names it, or else the usual host. */
  readonly callers?: readonly (readonly [component: string, setting: RegExp, usual?: string])[];
}

export const PRODUCTS: readonly Product[] = [
  // fluxcd/flux2 139bbbb87c01, manifests/bases/*/patch.yaml; fluxcd/website 19638e7c3e21, proxy-setting.md.
  {
    name: 'Flux',
    components: /^(source|kustomize|helm|notification|image-reflector|image-automation)-controller$|^flux2?$/,
    hasFixedNames: true,
    calls: [
      {
        by: /^(kustomize|helm|flux)/,
        to: 'source-controller, whose name ends in a dot,',
        url: `http://source-controller.flux-system.svc.${DEFAULT_SERVICE_DOMAIN}.`,
        entry: `.${DEFAULT_SERVICE_DOMAIN}.`,
        otherwise: 'no Kustomization and no HelmRelease is reconciled',
        unless: /--storage-adv-addr|"(clusterD|d)omain":"(?!cluster\.local")|(?<!cluster)\.local\.[,"]/,
      },
    ],
    fetchers: /^(source|flux)/,
    sourceTypes: words('GitRepository HelmRepository OCIRepository Bucket').map(
      (kind) => `${kind}.source.toolkit.fluxcd.io`,
    ),
    urlKeys: ['url', 'endpoint'],
  },
  // argoproj/argo-cd 37ee0097cf85, common/common.go. gRPC takes HTTPS_PROXY. The operator passes full names as flags.
  {
    name: 'Argo CD',
    components: /\bargo-?cd(-((repo-|dex-)?server|(application|applicationset|notifications)-controller))?$/,
    hasFixedNames: false,
    calls: [
      {
        by: /(cd|cd-server|controller)$/,
        to: 'the repository server',
        url: 'https://argocd-repo-server:8081',
        otherwise: 'no application syncs',
        unless: /--repo-server["=]|"repo\.server":|"kind":"ArgoCD"|,[\w-]+-argo-?cd-repo-server[,"]/,
      },
      {
        by: /cd(-server)?$/,
        to: 'Dex',
        url: 'https://argocd-dex-server:5556',
        otherwise: 'nobody can log in with SSO',
        onlyWith: /"dex\.config":"[^"]/,
        unless: /--dex-server["=]|"kind":"ArgoCD"|"server\.dex\.server":|,[\w-]+-argo-?cd-dex-server[,"]/,
      },
      {
        by: /cd(-application-controller)?$/,
        to: 'the commit server',
        url: 'https://argocd-commit-server:8086',
        otherwise: 'no hydrated manifest is pushed',
        onlyWith: /"hydrator\.enabled":"?true/,
        unless: /--commit-server["=]|"commit\.server":|,[\w-]+-argo-?cd-commit-server[,"]/,
      },
    ],
    fetchers: /(cd|repo-server)$/,
    sourceTypes: ['Application.argoproj.io', 'ApplicationSet.argoproj.io'],
    urlKeys: ['repoURL'],
    deployers: /cd(-server|-application-controller)?$/,
    // docs/operator-manual: user-management/index.md, and applicationset/Generators-SCM-Provider.md.
    callers: [
      ['argocd-server', /"oidc\.config":"(?:[^"]|\\"){0,999}?issuer:\W+https:\/\/([\w.-]+)/],
      ['argocd-dex-server', /"dex\.config":"(?:[^"]|\\"){0,999}?(?:issuer|baseURL):\W+https:\/\/([\w.-]+)/],
      ['argocd-dex-server', /"dex\.config":"(?!.{0,999}hostName).{0,999}?type: github/, 'github.com'],
      ['argocd-applicationset-controller', /"(?:scmProvider|pullRequest)":\{"github":(?![^}]*"api")/, 'api.github.com'],
    ],
  },
];

/** By the key of a chart's values, the component that gets what stands under it. */
const CHART_KEYS: Readonly<Record<string, string>> = {
  global: 'argocd',
  server: 'argocd-server',
  repoServer: 'argocd-repo-server',
  repo: 'argocd-repo-server',
  dex: 'argocd-dex-server',
  controller: 'argocd-application-controller',
  applicationSet: 'argocd-applicationset-controller',
  notifications: 'argocd-notifications-controller',
  sourceController: 'source-controller',
  kustomizeController: 'kustomize-controller',
  helmController: 'helm-controller',
};

/** A setting, with the commands of a script that it is given to. */
type Located = Pick<ProxySetting, 'place'> & { readonly commands?: readonly string[] };

/** The items of the kustomizations next to a patch's file that name it. */
function patchItemsFor({ object }: Place, inventory: Inventory): unknown[] {
  const file = posix.basename(filePathOf(object, inventory));
  return ['Kustomization.kustomize.config.k8s.io', NO_KIND]
    .flatMap((type) => (inventory.mergingOf(object) ? inventory.beside(type, object) : []))
    .flatMap((each) => [...listAt(each, ['patches']), ...listAt(each, ['patchesJson6902'])])
    .filter((item) => posix.basename(stringAt(item, ['path']) ?? '/') === file);
}

/** What the workloads that get a setting may be called: by a patch's target, their own name, or a chart's key. */
function namesAt({ place, commands = [] }: Located, inventory: Inventory): string[] {
  const around = ancestorsOf(place);
  const maps = [...around.map(({ value }) => value), ...patchItemsFor(place, inventory)];
  const strings = (...paths: string[]): string[] =>
    paths.flatMap((at) => maps.flatMap((map) => stringAt(map, dotted(at)) ?? []));
  if (place.object.kind === 'Subscription') return strings('spec.name');
  if (/\bset env\b/.test(commands[0] ?? '')) return commands.join(' ').match(/(?<=[/ ])[a-z-]+(?= )/g) ?? [];
  const targets = strings('target.name').flatMap((name) => name.split(/[(|)]/));
  if (targets.length > 0) return targets;
  const selected = strings('target.labelSelector').flatMap(
    (text) => /(?:part-of|name|component|app)=([\w-]+)/.exec(text)?.[1] ?? [],
  );
  if (selected.length > 0) return selected;
  // A patch without a selector is for all that its holder installs.
  const installs = JSON.stringify([strings('kind', 'metadata.name'), maps.map((map) => valueAt(map, ['resources']))]);
  if (strings('target.kind').length > 0 && /flux-?instance|gotk-components/i.test(installs)) return ['flux'];
  if (around.some(({ key }) => key === 'containers') && place.object.apiVersion) {
    // Flux 1 and k3s have workloads with the names of Flux's, but no container with this name.
    const hasManager = JSON.stringify(place.object).includes('"name":"manager"');
    return [nameOf(place.object)].filter((name) => hasManager || name.includes('argo'));
  }
  const holders = [...strings('kind', 'chart', 'chart.spec.chart'), ...around.map(({ key }) => String(key))];
  const isArgo = holders.some((name) => /^argo-?cd$/i.test(name));
  return around.flatMap(({ key, value }) => {
    const name = stringAt(CHART_KEYS, [key]);
    return name && (isArgo || valueAt(value, ['repoServer']) || !name.startsWith('argocd')) ? name : [];
  });
}

/** The product whose components get the variables at a place, and which of them. */
export function productAt(setting: Located, inventory: Inventory): { product: Product; names: string[] } | undefined {
  const all = namesAt(setting, inventory);
  return PRODUCTS.map((product) => ({ product, names: all.filter((name) => product.components.test(name)) })).find(
    ({ names }) => names.length > 0,
  );
}

/** Flux's Services are in its own namespace. Those of Argo CD's chart start with the release's name: argo-cd.fullname. */
function asInstalled(url: string, place: Place): string {
  const root = rootOf(place.object);
  const first = (paths: string): string | undefined =>
    words(paths).flatMap((at) => ancestorsOf(place).flatMap(({ value }) => stringAt(value, dotted(at)) ?? []))[0];
  const target = first('targetNamespace');
  const usual = root.kind === 'HelmRelease' && target ? `${target}-${nameOf(root)}` : nameOf(root);
  const isRelease =
    /^(HelmRelease|HelmChart|Application)$/.test(kindOf(root)) && !first('nameOverride valuesFrom.0.name');
  const release = (isRelease && (first('releaseName') ?? usual)) || 'argocd';
  const prefix = first('fullnameOverride') ?? (release.includes('argocd') ? release : `${release}-argocd`);
  const namespace = target ?? first('destination.namespace namespace metadata.namespace') ?? 'flux-system';
  const named = url.replace('//argocd-', `//${prefix}-`).replace('.flux-system.', `.${namespace}.`);
  // Either may be a template's placeholder.
  return /^[a-z\d-]+$/.test(prefix + namespace) ? named : url;
}

/** The URLs under some keys of its objects, anywhere below the parent of `folder`. SSH takes no HTTP proxy. */
export function sourcesOf(product: Product, inventory: Inventory, folder = '', keys = product.urlKeys): Source[] {
  const isOwn = (secret: unknown): unknown => valueAt(secret, ['metadata', 'labels', 'argocd.argoproj.io/secret-type']);
  const find = (): Source[] =>
    [...product.sourceTypes.flatMap((type) => inventory.ofType(type)), ...inventory.ofType('Secret').filter(isOwn)]
      .filter((each) => inventory.siteOf(each).startsWith(folder.replace(/[^/]*\/$/, '')))
      .flatMap((each) => stringsIn(each.spec ?? { server: valueAt(each, ['stringData', 'server']) }, []))
      .flatMap(([path, url]) => {
        const { host: name, port } = path.length < 7 && keys.includes(String(path.at(-1))) ? authorityIn(url) : {};
        const isInValues = path.includes('valuesObject');
        if (!name?.includes('.') || isInValues || /^(ssh:|[\w.-]+@)/.test(url) || /\.svc\b/.test(name)) return [];
        return { url, host: name, port, scheme: url.startsWith('http:') ? 'http' : 'https' };
      });
  return remembered(inventory, `${product.name} ${keys.join()} ${folder}`, find);
}

/** A setting's routes, with those of the known controller that reads it. */
export function withKnownCalls<T extends ProxySetting>(setting: T, inventory: Inventory): T {
  const { place, noProxy, hiddenUrls, httpProxy, httpsProxy } = setting;
  const { product, names = [] } = productAt(setting, inventory) ?? {};
  if (!product || setting.routes.length === 0) return setting;
  const configMaps = inventory
    .beside('ConfigMap', place.object)
    .filter((each) => /^argocd-(cm|cmd-params-cm)$/.test(stringAt(each, ['metadata', 'name']) ?? ''));
  const configuration = JSON.stringify([`,${noProxy.text},`, rootOf(place.object), ...configMaps]);
  // A chart may add to the list.
  const isKnown = !ancestorsOf(place).some(({ key }) => stringAt(CHART_KEYS, [key]));
  const isUsual = serviceDomainOf(place.object).value === DEFAULT_SERVICE_DOMAIN;
  const from = `${product.name}'s controllers`;
  const calls = product.calls.flatMap(({ by, url, onlyWith, unless, ...call }) => {
    const { hostname, port, protocol } = new URL(asInstalled(url, place));
    const isProxied = hiddenUrls === true || (protocol === 'http:' ? httpProxy : httpsProxy);
    const isMade = names.some((name) => by.test(name)) && (onlyWith?.test(configuration) ?? true);
    if (!isProxied || !isMade || unless.test(configuration) || (call.entry && !isUsual)) return [];
    const severity = isKnown && product.hasFixedNames ? 'error' : 'warning';
    return routesTo([host(hostname, Number(port) || 80)], { ...call, from, purpose: 'named-host', severity });
  });
  const atSite = (by: RegExp | undefined, to: string, keys?: string[]): Route[] => {
    if (!names.some((name) => by?.test(name))) return [];
    const hosts = sourcesOf(product, inventory, inventory.siteOf(place.object), keys)
      .filter((each) => localityOf(each.host) === 'site' && (each.scheme === 'http' ? httpProxy : httpsProxy))
      .map((each) => host(each.host, each.port));
    const otherwise = 'those calls fail unless the proxy can reach it';
    const call = { from, to, otherwise, purpose: 'named-host', severity: 'warning', mayBePublic: true } as const;
    return mergeRoutes(routesTo(hosts, call));
  };
  calls.push(...atSite(product.fetchers, 'a repository'), ...atSite(product.deployers, 'a cluster', ['server']));
  const needsApi = isKnown && !names.every((name) => name.endsWith('repo-server'));
  const own = setting.routes.map((route): Route => {
    const otherwise = 'they never start';
    return route.purpose === 'api-service' && needsApi
      ? { ...route, from, otherwise, severity: 'error', isCertain: true, isPrecaution: false }
      : route;
  });
  return { ...setting, routes: [...own, ...calls.map((route) => ({ ...route, isCertain: true }))] };
}

/** The hosts of the repositories in the input, if one of the settings is that of the controller which fetches them. */
export function sourceEgress({ settings, inventory }: PlatformTopology): Required<Pick<Egress, 'calls' | 'gaps'>> {
  const fetching = settings.flatMap((setting) => productAt(setting, inventory) ?? []);
  const { product } = fetching.find((each) => each.names.some((name) => each.product.fetchers.test(name))) ?? {};
  if (!product) return { calls: [], gaps: [] };
  const from = `${product.name}'s controllers`;
  const calls = sourcesOf(product, inventory).flatMap(({ url, host: name, port = 443, scheme }) => {
    const registry = /^https?:/.test(url) ? undefined : registryNamed(name);
    const source = host(registry?.host ?? name, port, scheme);
    const further = [...(registry?.tokens ?? []), ...(registry?.blobs ?? [])];
    return [
      ...routesTo([source], outsideCall(from, 'a source of theirs', true)),
      ...outsideCalls(from, `the token service and the image layers of ${name}`, further, true),
    ];
  });
  const gap = `${product.name} also needs the hosts to which a Helm repository or a registry redirects, and any source that is not in the input or whose host is a placeholder. Sources that use SSH do not go through the proxy.`;
  return { calls, gaps: [gap] };
}
