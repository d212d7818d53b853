/** A workload as a topology: each container with its variables, its clients, its mounts and what it dials. */
import { annotation, ANNOTATIONS } from '../../core/documents/annotations';
import type { Inventory } from '../../core/documents/inventory';
import { type Field, fieldsAt, type Manifest, typeOf } from '../../core/documents/manifest';
import { HTTP_NAMES, HTTPS_NAMES } from '../../core/environment';
import { groupBy, listAt, mapAt, memoize, type Path, stringAt, valueAt } from '../../core/values';
import { isOnLoopback, type ProxySetting, type Route, type Topology, type Trust, urlFields } from '../../model';
import type { Target } from '../../model/clients/model';
import { annotatedNetworks, DEFAULT_SERVICE_DOMAIN, serviceDomainOf } from '../../model/reading/addresses';
import { readBlock, USUAL_BLOCK } from '../../model/reading/block';
import { fieldOf, firstSet, hasProxyUrl, listVariable, settingFrom } from '../../model/reading/environment';
import { javaSetting, readJavaProperties } from '../../model/reading/java';
import { apiServerRoutes, asGeneric } from '../../model/reading/routes';
import { MANAGER } from '../cluster-api/management/providers';
import { controllerRoutes } from '../cluster-api/management/routes';
import { capAtWarning, networksIn } from '../shared/hosts';
import {
  type ApiUse,
  byEvidence,
  isClusterName,
  OWN_ADDRESS_KEY,
  mentionedRoute,
  mentionsIn,
  OWN_POD,
  podRoutes,
  sidecarRoutes,
  usualPodRoutes,
} from '../shared/pod-routes';
import { withKnownCalls } from './controllers';
import { detectClients, type DetectedClients } from './detect';
import { dialledServices, withoutOwnAddresses } from './dialled-services';
import { CA_FILE_VARIABLES, holdsCertificate, isAmongRoots, type Mount, readMounts } from './mounts';
import {
  apiUseOf,
  BUILD_CONFIG,
  FLUX_MERGE,
  layoutOf,
  type PodContainer,
  type PodLayout,
  WORKLOAD_TYPES,
} from './pods';
import { type ContainerEnvironment, readVariables } from './variables';

export const GIT_SOURCE: Path = ['spec', 'source', 'git'];

export interface Container extends PodContainer {
  readonly environment: ContainerEnvironment;
  /** Its command and arguments, joined. */
  readonly command: string;
  readonly clients: DetectedClients;
  readonly javaProperties: ReadonlyMap<string, Field>;
  readonly mounts: readonly Mount[];
  /** What its command and its variables name to be dialled. */
  readonly targets: readonly Target[];
  /** The hosts of its URLs that exist only within the cluster. */
  readonly clusterHosts: readonly string[];
  readonly settings: readonly ProxySetting[];
}

export interface WorkloadTopology extends Topology {
  readonly layout: PodLayout;
  readonly containers: readonly Container[];
  /** The admission policy that it is read under, or that it is. */
  readonly policy?: Manifest;
}

export function hasJavaProxy({ javaProperties }: Container): boolean {
  return javaProperties.has('http.proxyHost') || javaProperties.has('https.proxyHost');
}

/** On the node's network, or beside another container, a proxy on loopback may well be there. */
function isAlone(object: Manifest, { spec, metadata = [], containers }: PodLayout): boolean {
  const injects = Object.keys(mapAt(object, [...metadata, 'annotations'])).some((key) => /inject|sidecar/.test(key));
  return containers.length === 1 && !injects && valueAt(object, [...(spec ?? []), 'hostNetwork']) !== true;
}

/** The routes of a container that is itself an API server. */
function servedRoutes({ object, path }: PodContainer, command: string): readonly Route[] | undefined {
  const value = /\bkube-apiserver\b.*--service-cluster-ip-range[= ](\S+)/.exec(command)?.[1];
  if (value === undefined) return undefined;
  const place = { object, path };
  return asGeneric(capAtWarning(apiServerRoutes(networksIn({ services: { value, place } }, place))));
}

function readContainer(container: PodContainer, routesOf: (use: ApiUse) => readonly Route[]): Container {
  const { object, layout, inventory, path, name, label } = container;
  const environment = readVariables(container);
  const [program, args] = [fieldsAt(object, [...path, 'command']), fieldsAt(object, [...path, 'args'])];
  const command = [...program, ...args].map(({ value }) => value).join(' ');
  const clients = detectClients(container, command, program.length > 0);
  const values = [...environment.variables].flatMap(([key, variable]) => {
    const field = /proxy/i.test(key) && !/java|opts/i.test(key) ? undefined : fieldOf(variable);
    return field ? { ...field, key } : [];
  });
  const open = values.filter(({ place }) => place.object.kind !== 'Secret');
  const texts = [...open, ...program, ...args].map(({ value }) => value);
  const javaProperties = readJavaProperties([...values, ...program, ...args]);
  const shownValue = (key: string): string | undefined => {
    const variable = environment.variables.get(key);
    return variable?.place.object.kind === 'Secret' ? undefined : variable?.value;
  };
  const choosesProxy = /--no-?proxy\b|-Y ?off|--proxy[ =]|\s-x\s/.test(command);
  const targets = choosesProxy ? [] : mentionsIn(texts, shownValue);
  const apiUse = apiUseOf(container, command);
  // The API is reached by HTTPS, and at the Service's address unless this variable says otherwise.
  const isRedirected = environment.variables.has('KUBERNETES_SERVICE_HOST');
  const inCluster = (target: Target): boolean =>
    isClusterName(target, serviceDomainOf(object).value, object, inventory);
  const severity = clients.from === 'annotation' || clients.from === 'command' ? 'error' : 'warning';
  const served = servedRoutes(container, command);
  const hasProxy = hasProxyUrl(environment) || javaProperties.size > 0;
  const dialled = hasProxy ? dialledServices(container, environment, withoutOwnAddresses) : [];
  const forCalls = open.flatMap(({ key, value }) => (OWN_ADDRESS_KEY.test(key) ? [] : [[key, value] as const]));
  const callTexts = [...forCalls.map(([, value]) => value), ...withoutOwnAddresses(command).split(' ')];
  const called = hasProxy ? mentionsIn(callTexts, shownValue).map(({ host }) => host) : [];
  const calls = targets.filter(({ host }) => called.includes(host));
  // Nearly every controller is a Go program.
  const isUnknown = clients.from === 'assumed' && apiUse !== 'surely' && javaProperties.size === 0;
  const sidecars = isUnknown && !choosesProxy ? sidecarRoutes(forCalls) : [];
  // Only a URL in the command or a variable is sure to be dialled.
  const likely = dialled
    .filter((host) => !targets.some((target) => target.host === host))
    .map((host) => ({ scheme: 'http', host: host.replace(/^\./, 'pod.'), isGuessed: true, entry: host }));
  const routesFor = (list: string, proxied: (target: Target) => unknown): Route[] => [
    ...(proxied({ scheme: 'http', host: '' }) ? sidecars : []),
    ...calls.filter(proxied).flatMap((target) => mentionedRoute(target, inCluster(target), list, severity)),
    ...likely.filter(proxied).flatMap((target) => mentionedRoute(target, true, list, severity)),
    ...(served ?? routesOf(!isRedirected && proxied({ scheme: 'https', host: '' }) ? apiUse : 'never')),
  ];

  const place = { object, path: [...path, 'env'] };
  const readers = clients.ids.filter((id) => id !== 'java');
  const lists = [...environment.variables].flatMap(([key, { value }]) => (/^no_proxy$/i.test(key) && value) || []);
  const hasUrl = ({ scheme }: Target): unknown => firstSet(environment, scheme === 'https' ? HTTPS_NAMES : HTTP_NAMES);
  const byList = groupBy(readers.length > 0 ? readers : ['go' as const], (id) => listVariable(environment, id));
  const routes = readers.length > 0 ? routesFor(lists.join(), hasUrl) : routesOf(apiUse === 'never' ? apiUse : 'maybe');
  const shared = { id: name, label, place, routes };
  const ofVariables = [...byList.values()].flatMap((ids) => settingFrom(environment, ids, shared));
  const ofJava = javaSetting(javaProperties, container, place, (list) =>
    routesFor(list, ({ scheme }) => javaProperties.has(`${scheme}.proxyHost`)),
  );
  const settings = [...ofVariables.map((each) => withKnownCalls(each, inventory)), ...ofJava].map((setting) => ({
    ...setting,
    isInherited: true,
    loopback: isAlone(object, layout) ? OWN_POD : undefined,
    // A proxy on loopback is a sidecar that is meant to get everything.
    routes: urlFields(setting).some(isOnLoopback) ? [] : setting.routes,
  }));
  const clusterHosts = targets.filter((target) => !target.isGuessed && inCluster(target)).map(({ host }) => host);
  const mounts = readMounts(container);
  return { ...container, environment, command, clients, javaProperties, settings, targets, clusterHosts, mounts };
}

/** The mounted files that a client takes for roots. */
function trustOf({ environment, mounts }: Container): Trust[] {
  const named = CA_FILE_VARIABLES.map((name) => environment.variables.get(name)?.value);
  return mounts
    .flatMap(({ files }) => [...files])
    .filter(([path, trust]) => named.includes(path) || (isAmongRoots(path) && holdsCertificate(trust)))
    .map(([, trust]) => trust);
}

/** A controller's other containers only serve its metrics. */
function isManager({ name }: { name: string }, { containers }: PodLayout): boolean {
  return name === MANAGER || !containers.some((each) => each.name === MANAGER);
}

/** In a live dump, a pod repeats its ReplicaSet, which repeats its Deployment. */
function repeatsOwner(object: Manifest, inventory: Inventory): boolean {
  return listAt(object, ['metadata', 'ownerReferences']).some((owner) => {
    const type = typeOf({ apiVersion: valueAt(owner, ['apiVersion']), kind: valueAt(owner, ['kind']) });
    return WORKLOAD_TYPES.includes(type) && inventory.find(type, stringAt(owner, ['name']), object);
  });
}

export function readWorkload(object: Manifest, inventory: Inventory): WorkloadTopology | undefined {
  if (repeatsOwner(object, inventory)) return undefined;
  const type = typeOf(object);
  const layout = layoutOf(object);
  const networks = annotatedNetworks(object, 'pods', 'services', 'machines', 'loadBalancers');
  const apiHost = annotation(object, ANNOTATIONS.apiHost)?.value;
  // A dump of the cluster may hold the API server's Service.
  const apiService = inventory.find('Service', 'kubernetes', object, 'default');
  const apiServiceAddress = stringAt(apiService, ['spec', 'clusterIP']);
  const addresses = { networks, apiServiceAddress, apiHost, serviceDomain: serviceDomainOf(object).value };
  // Most workloads have the same routes, and a large input many workloads.
  const isUsual =
    networks.length === 0 && !apiServiceAddress && !apiHost && addresses.serviceDomain === DEFAULT_SERVICE_DOMAIN;
  const routesOf = isUsual
    ? usualPodRoutes
    : memoize((callsApi: ApiUse) => byEvidence(podRoutes({ ...addresses, callsApi }), callsApi));
  const managed = controllerRoutes(object, inventory);
  const routes = managed ? [...routesOf('maybe'), ...managed.all] : routesOf('maybe');
  // A build's steps seldom call the cluster.
  const own = type === BUILD_CONFIG && networks.length === 0 ? () => [] : routesOf;
  const ofManager = (use: ApiUse): Route[] => [...own(use), ...(use === 'never' ? [] : (managed?.dials ?? []))];
  const containers = layout.containers.map((slot) =>
    readContainer({ ...slot, object, layout, inventory }, managed && isManager(slot, layout) ? ofManager : own),
  );
  const checkout = type === BUILD_CONFIG ? readBlock(object, GIT_SOURCE, USUAL_BLOCK, { routes: [] }) : [];
  const settings = [...containers.flatMap((each) => each.settings), ...checkout];
  const trust = containers.flatMap(trustOf);
  // Where a proxy is seen, its setting tells what is missing.
  const gaps = containers.flatMap((each) => (each.settings.length > 0 ? [] : each.environment.gaps));
  // Without an image it could not make the workload.
  const hasImage = layout.containers.some(({ path }) => valueAt(object, [...path, 'image']));
  const patchesRunning = !hasImage && annotation(object, FLUX_MERGE)?.value === 'merge';
  return {
    role: 'workload',
    object,
    layout,
    containers,
    networks,
    routes,
    parts: [],
    settings,
    trust,
    gaps,
    patchesRunning,
  };
}
