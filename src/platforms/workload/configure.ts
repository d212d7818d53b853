import { nameOf } from '../../core/documents';
import { acknowledge, annotate, ANNOTATIONS, isAcknowledged } from '../../core/documents/annotations';
import { type Diagnostic, leftAlone, untilAcknowledged } from '../../core/documents/diagnostic';
import { formatRef, type Manifest, manifest, namespaceOf, refOf, typeOf } from '../../core/documents/manifest';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from '../../core/environment';
import { authorityIn, splitProxyUrl } from '../../core/network';
import { hasPlaceholder, mapAt, setAt, shortHash, stringAt, unique, valueAt } from '../../core/values';
import type { PlatformTopology, Route } from '../../model';
import { type ClientId, CLIENTS } from '../../model/clients';
import { JAVA_VARIABLE } from '../../model/clients/java';
import { PORTABLE_CLIENTS } from '../../model/clients/spelling';
import { DEFAULT_SERVICE_DOMAIN, firstSet, networksOf } from '../../model/reading';
import { clientLimit, type Generated, preventPruning, type ProxyRequest, requestFor } from '../../model/writing';
import { podRoutes } from '../shared/pod-routes';
import { isBound } from './api-use';
import { configureJava } from './configure-java';
import { editContainer, type Source } from './container';
import { dialledServices, servicesInSettings } from './dialled-services';
import { type EarlierRun, ownVariables, recordRun, takeBack, validateRecord, type Written } from './earlier-run';
import { inTimeFor } from './hooks';
import { type PodList, podList } from './list';
import { hasOwnMountAt, mountTrust } from './mount-trust';
import { BUILD_CONFIG, CHECKSUM_ANNOTATION, optsOut, SKIP_ANNOTATION } from './pods';
import type { WorkloadProps } from './props';
import { CA_FILE_VARIABLES, type Container, GIT_SOURCE, type WorkloadTopology } from './read';
import { planTrust, type TrustPlan } from './trust';

const ROLES = ['pods', 'services', 'machines', 'loadBalancers'] as const;

/** All that follows from the props alone. */
export interface WorkloadPlan {
  readonly props: WorkloadProps;
  readonly prefix: string;
  readonly request: ProxyRequest;
  readonly routes: readonly Route[];
  readonly list: PodList;
  /** For workloads without Java, and with it. */
  readonly trust: readonly [TrustPlan | undefined, TrustPlan | undefined];
}

/** `prefix` starts the names of the generated objects. */
export function planWorkloads(props: WorkloadProps, prefix = ''): WorkloadPlan {
  const { network } = props;
  const request = requestFor(props.proxy, props, 'pods');
  const place = { object: {}, path: [] };
  const networks = ROLES.flatMap((role) =>
    networksOf(
      role,
      (network[role] ?? []).map((value) => ({ value, place })),
      'prop',
    ),
  );
  const routes = podRoutes({
    networks,
    serviceDomain: network.serviceDomain ?? DEFAULT_SERVICE_DOMAIN,
    apiHost: props.apiServer?.host,
  });
  const trust = [planTrust(props, request, prefix, false), planTrust(props, request, prefix, true)] as const;
  return { props, prefix, request, routes, trust, list: podList(routes, request.ownRoutes, props) };
}

function runsJava(
  { clients, environment, javaProperties }: Container,
  named: readonly ClientId[] | undefined,
): boolean {
  return (
    Boolean(named?.includes('java')) ||
    clients.ids.includes('java') ||
    environment.variables.has(JAVA_VARIABLE) ||
    javaProperties.size > 0
  );
}

/** The name's hash leaves the login out, so that it gives no password away. */
function credentialsSecret({ props, prefix, request }: WorkloadPlan, namespace: string | undefined): Manifest {
  const name = `${prefix}proxy-credentials-${shortHash(`${props.proxy.httpProxy} ${props.proxy.httpsProxy}`)}`;
  const secret = manifest('v1', 'Secret', name, namespace, {
    type: 'Opaque',
    stringData: { HTTP_PROXY: request.httpProxy, HTTPS_PROXY: request.httpsProxy },
  });
  preventPruning(secret, true);
  return secret;
}

function urlSources({ request }: WorkloadPlan, secret: Manifest | undefined): [http: Source, https: Source] {
  const name =
    request.credentials?.kind === 'secret' ? request.credentials.secretName : stringAt(secret, ['metadata', 'name']);
  if (!name) return [{ value: request.httpProxy }, { value: request.httpsProxy }];
  return [
    { valueFrom: { secretKeyRef: { name, key: 'HTTP_PROXY' } } },
    { valueFrom: { secretKeyRef: { name, key: 'HTTPS_PROXY' } } },
  ];
}

function proxyLimits({ props, request }: WorkloadPlan, java: boolean): Diagnostic[] {
  const secure = splitProxyUrl(request.httpsProxy).scheme === 'https';
  const limit = (applies: boolean, problem: string, fix: string): Diagnostic[] =>
    clientLimit(['java'], java && applies ? ['java'] : [], problem, fix);
  return [
    ...limit(
      request.credentials !== undefined,
      "takes a proxy's login only from the program's own Authenticator.",
      'Have the program read HTTPS_PROXY, or the proxy admit these pods without a login.',
    ),
    ...limit(secure, `cannot speak TLS to ${props.proxy.httpsProxy}.`, 'Use http:// in proxy.httpsProxy.'),
  ];
}

/** The short names that a container dials, beside those of its own URLs. */
function furtherHosts(
  { object, layout, inventory }: PlatformTopology<WorkloadTopology>,
  container: Container,
): string[] {
  const account = stringAt(object, [...(layout.spec ?? []), 'serviceAccountName']);
  const fromApi = account && isBound(account, inventory) ? servicesInSettings(namespaceOf(object), inventory) : [];
  const all = [...dialledServices(object, layout, container, container.environment, inventory), ...fromApi];
  return unique(all).filter((host) => !container.clusterHosts.includes(host));
}

function otherProxy(
  { object }: WorkloadTopology,
  { environment, label }: Container,
  { props }: WorkloadPlan,
): Diagnostic[] {
  const name = firstSet(environment, HTTPS_NAMES) ?? firstSet(environment, HTTP_NAMES);
  const url = environment.variables.get(name ?? '')?.value;
  const address = (text: string): string => JSON.stringify(authorityIn(text));
  if (
    !url ||
    hasPlaceholder(url) ||
    [props.proxy.httpProxy, props.proxy.httpsProxy].map(address).includes(address(url))
  )
    return [];
  const message = `In ${formatRef(refOf(object))}, ${label} keeps its own ${name}, which names another proxy than ${props.proxy.httpsProxy}.`;
  return [
    leftAlone(['proxy', 'httpProxy'], {
      message,
      fix: 'If that is not meant, take the variable out or leave it empty.',
    }),
  ];
}

/** A variable in `env` wins over `envFrom`, so writing one would hide what an object outside the input gives. */
function unseenSources(object: Manifest, { environment, label }: Container): Diagnostic[] {
  const names = [...HTTP_NAMES, ...HTTPS_NAMES, ...LIST_NAMES, ...CA_FILE_VARIABLES, JAVA_VARIABLE];
  return environment.gaps.flatMap(({ place }) => {
    const { prefix = '', configMapRef, secretRef } = mapAt(object, place.path);
    if (!names.some((name) => name.startsWith(String(prefix)))) return [];
    const source = `${configMapRef ? 'ConfigMap' : 'Secret'} ${stringAt(configMapRef ?? secretRef, ['name'])}`;
    return untilAcknowledged({
      rule: 'unseen-env-from',
      severity: 'error',
      prop: [],
      message: `In ${formatRef(refOf(object))}, ${label} takes variables from the ${source}, which is not in the input. Its proxy, CA and Java variables would be overridden.`,
      fix: 'Include that object, unless it sets none of those.',
    });
  });
}

function configureContainer(
  topology: PlatformTopology<WorkloadTopology>,
  container: Container,
  plan: WorkloadPlan,
  urls: readonly [Source, Source],
  trust: TrustPlan | undefined,
): Written & { diagnostics: Diagnostic[] } {
  const { props, list } = plan;
  const editor = editContainer(topology.object, container);
  const own = container.clients.from === 'assumed' ? [] : container.clients.ids;
  const clients = unique([...(props.clients ?? PORTABLE_CLIENTS), ...own]);
  // The list was spelled for other clients than this container shows.
  const { entries } =
    props.clients && clients.length > props.clients.length
      ? podList(plan.routes, plan.request.ownRoutes, { ...props, clients })
      : list;
  const matchers = clients
    .filter((id) => id !== 'java' && id !== 'busybox-wget')
    .map((id) => CLIENTS[id].compile(entries.join(',')));
  const uncovered = (hosts: readonly string[]): string[] =>
    hosts.filter((host) => matchers.some((match) => match({ scheme: 'http', host }).route !== 'direct')).sort();
  const dialled = furtherHosts(topology, container);
  const ownList = CLIENTS.go.compile(LIST_NAMES.map((name) => container.environment.variables.get(name)?.value).join());
  const further = dialled.filter((host) => ownList({ scheme: 'http', host }).route !== 'direct');
  const short = [...uncovered(container.clusterHosts), ...uncovered(further)];
  const java = runsJava(container, props.clients)
    ? configureJava(topology, container, plan, [
        ...list.plain,
        ...container.clusterHosts.toSorted(),
        ...further.toSorted(),
      ])
    : undefined;
  editor.fill(HTTP_NAMES, urls[0]);
  editor.fill(HTTPS_NAMES, urls[1]);
  const ownEntries = editor.addEntries([...entries, ...short]);
  if (clients.includes('node')) editor.fill(['NODE_USE_ENV_PROXY'], { value: '1' });

  const taken = trust && hasOwnMountAt(container, trust.mountPath);
  if (java) editor.addJavaProperties({ ...java.properties, ...(taken ? {} : trust?.javaProperties) });
  return {
    slot: container,
    own: {
      variables: ownVariables(container),
      entries: ownEntries,
      ...(java?.patterns.length ? { addedForJava: java.patterns } : {}),
    },
    entries: unique([...entries, ...short]),
    patterns: java?.properties['http.nonProxyHosts']?.split('|') ?? [],
    diagnostics: [
      ...otherProxy(topology, container, plan),
      ...(java?.diagnostics ?? []),
      ...(trust ? mountTrust(topology, container, trust) : []),
    ],
  };
}

/** The checkout has fields of its own, and a build takes no CA but the cluster's. */
function configureBuild({ object }: WorkloadTopology, { request, list, trust }: WorkloadPlan): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const name = formatRef(refOf(object));
  if (request.credentials) {
    const message = `${name} is left to the cluster's own proxy, as a build's variables would keep the login in its image.`;
    const fix = `Give the cluster-wide Proxy the login, and annotate the BuildConfig with ${SKIP_ANNOTATION}: 'true'.`;
    diagnostics.push(leftAlone(['proxy', 'credentials'], { message, fix }));
  } else if (valueAt(object, GIT_SOURCE)) {
    const own = (key: string): string | undefined => stringAt(object, [...GIT_SOURCE, key]);
    setAt(object, [...GIT_SOURCE, 'httpProxy'], own('httpProxy') ?? request.httpProxy);
    setAt(object, [...GIT_SOURCE, 'httpsProxy'], own('httpsProxy') ?? request.httpsProxy);
    setAt(
      object,
      [...GIT_SOURCE, 'noProxy'],
      unique([...(own('noProxy')?.split(/\s*,\s*/) ?? []), ...list.entries]).join(','),
    );
  }
  if (trust[0]) {
    setAt(object, ['spec', 'mountTrustedCA'], valueAt(object, ['spec', 'mountTrustedCA']) ?? true);
    const diagnostic = leftAlone(['proxy', 'trustedCa'], {
      message: `${name} trusts the cluster's own bundle, as a variable that named a mounted CA would stay in the image.`,
      fix: "Make sure that the cluster-wide Proxy's trustedCA holds the proxy's CA.",
    });
    diagnostics.push({ ...diagnostic, severity: 'info' });
  }
  return diagnostics;
}

/** Records the inputs, so that `check` holds the list against the same routes. */
function annotateWithProps(object: Manifest, { network, apiServer, acknowledge: reasons }: WorkloadProps): void {
  // The first service network holds the API server's address, so its order stays.
  for (const role of ROLES)
    annotate(object, ANNOTATIONS[role], role === 'services' ? network.services.join(',') : network[role]);
  annotate(object, ANNOTATIONS.serviceDomain, network.serviceDomain);
  annotate(object, ANNOTATIONS.apiHost, apiServer?.host);
  acknowledge(object, reasons);
}

/** Makes a workload that an earlier run has configured ready for another. */
export function takeBackEarlierRun(
  topology: PlatformTopology<WorkloadTopology>,
  { list }: WorkloadPlan,
): EarlierRun | undefined {
  return takeBack(topology, withoutSkipped(topology)?.containers ?? [], (container) => [
    ...list.entries,
    ...list.plain,
    ...container.clusterHosts,
    ...furtherHosts(topology, container),
  ]);
}

/**
 * Changes a workload in place, and returns the objects that it then needs in its namespace. `isShared`: another
 * construct has just configured it, and what that wrote is no more the chart's than ours.
 */
export function configureWorkload(
  topology: PlatformTopology<WorkloadTopology>,
  plan: WorkloadPlan,
  isShared: boolean,
): Generated {
  const { object, layout } = topology;
  const { props, request } = plan;
  const containers = withoutSkipped(topology)?.containers ?? [];
  const unrecorded = isShared ? [] : containers.flatMap((container) => validateRecord(object, container));
  if (containers.length === 0 || unrecorded.length > 0) return { objects: [], diagnostics: unrecorded };

  if (typeOf(object) === BUILD_CONFIG && request.credentials)
    return { objects: [], diagnostics: configureBuild(topology, plan) };
  const namespace = namespaceOf(object);
  const java = containers.some((container) => runsJava(container, props.clients));
  const planned = layout.spec && plan.trust[java ? 1 : 0];
  const made = planned?.configMap(namespace);
  const configMap = made && inTimeFor(object, made);
  const trust = planned && configMap ? { ...planned, volume: { ...planned.volume, name: nameOf(configMap) } } : planned;
  const secret =
    request.credentials && request.credentials.kind !== 'secret'
      ? inTimeFor(object, credentialsSecret(plan, namespace))
      : undefined;
  const urls = urlSources(plan, secret);
  const configured = containers.map((container) => configureContainer(topology, container, plan, urls, trust));
  if (!isShared) recordRun(object, configured, urls);
  const diagnostics = [
    ...(isAcknowledged(object, 'unseen-env-from') ? [] : containers.flatMap((each) => unseenSources(object, each))),
    ...configured.flatMap((each) => each.diagnostics),
    ...(typeOf(object) === BUILD_CONFIG ? configureBuild(topology, plan) : []),
    ...(trust?.diagnostics ?? []),
    ...proxyLimits(plan, java),
  ];
  if (trust?.checksum && layout.metadata)
    setAt(object, [...layout.metadata, 'annotations', CHECKSUM_ANNOTATION], trust.checksum);
  annotateWithProps(object, props);
  return { objects: [configMap, secret].filter((each) => each !== undefined), diagnostics };
}

/** A workload without the containers that are to be left alone. Nothing, if all are. */
export function withoutSkipped(topology: WorkloadTopology): WorkloadTopology | undefined {
  const containers = topology.containers.filter((container) => !optsOut(topology.object, topology.layout, container));
  return containers.length === 0
    ? undefined
    : { ...topology, containers, gaps: [], settings: containers.flatMap(({ settings }) => settings) };
}
