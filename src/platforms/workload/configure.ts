/** One run over all the workloads of an input, and the objects that it generates for them. */
import {
  acknowledge,
  annotate,
  annotation,
  ANNOTATIONS,
  isAcknowledged,
  LOGIN_REVISION,
} from '../../core/documents/annotations';
import { type Diagnostic, leftAlone, untilAcknowledged, withObject } from '../../core/documents/diagnostic';
import {
  formatRef,
  identityOf,
  type Manifest,
  manifest,
  nameOf,
  namespaceOf,
  refOf,
  typeOf,
} from '../../core/documents/manifest';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from '../../core/environment';
import { splitProxyUrl } from '../../core/network';
import { groupBy, memoize, shortHash, unique } from '../../core/values/collections';
import { type Json, mapAt, setAt, stringAt, stringsIn, valueAt } from '../../core/values/json';
import type { PlatformTopology } from '../../model';
import { JAVA_VARIABLE } from '../../model/clients/java';
import type { Addition, Generated } from '../../model/writing/kinds';
import { validateNoPassword, validateProxyCa } from '../../model/writing/proxy-request';
import { preventPruning } from '../../model/writing/pruning';
import { isProviderObject } from '../cluster-api/management/providers';
import { workloadsIn } from '.';
import { configureContainer } from './container';
import { forgetRun, recordRun, takeBack, validateRecord } from './earlier-run';
import { earliest, inTimeFor, putAhead } from './hooks';
import { runsJava } from './java';
import { CA_FILE_VARIABLES } from './mounts';
import { NETWORK_ROLES, type WorkloadPlan } from './plan';
import { aboutContainer, BUILD_CONFIG, CHECKSUM_ANNOTATION, inNamespace, isSkipped, SKIP_ANNOTATION } from './pods';
import type { WorkloadProps } from './props';
import { foldPatches, planForController, unfoldPatches } from './provider-object';
import { pythonLimits, runsStrictPython } from './python';
import { type Container, GIT_SOURCE, type WorkloadTopology } from './read';
import { javaLimit } from './trust';

/** The `value` or `valueFrom` of the HTTP and the HTTPS proxy, and the Secret that is generated for a login. */
function urlsFor(workload: Manifest, { props, prefix, request }: WorkloadPlan): { urls: Json[]; secret?: Manifest } {
  const stringData = { HTTP_PROXY: request.httpProxy, HTTPS_PROXY: request.httpsProxy };
  const fromSecret = (name: string): Json[] =>
    Object.keys(stringData).map((key) => ({ valueFrom: { secretKeyRef: { name, key } } }));
  if (!request.credentials) return { urls: Object.values(stringData).map((value) => ({ value })) };
  if (request.credentials.kind === 'secret') return { urls: fromSecret(request.credentials.secretName) };
  // The name's hash leaves the login out, so that it gives no password away.
  const name = `${prefix}proxy-credentials-${shortHash(`${props.proxy.httpProxy} ${props.proxy.httpsProxy}`)}`;
  const made = manifest('v1', 'Secret', name, namespaceOf(workload), { type: 'Opaque', stringData });
  preventPruning(made, true);
  const secret = inTimeFor(workload, made);
  return { urls: fromSecret(nameOf(secret)), secret };
}

function javaLimits({ props, request }: WorkloadPlan): Diagnostic[] {
  const login = "takes a proxy's login only from the program's own Authenticator.";
  const forLogin = 'Have the program read HTTPS_PROXY, or the proxy admit these pods without a login.';
  const tls = `cannot speak TLS to ${props.proxy.httpsProxy}.`;
  const isSecure = splitProxyUrl(request.httpsProxy).scheme === 'https';
  return [
    ...(request.credentials ? javaLimit('java-login', login, forLogin) : []),
    ...(isSecure ? javaLimit('java-tls', tls, 'Use http:// in proxy.httpsProxy.') : []),
  ];
}

/** A variable in `env` wins over `envFrom`, so writing one would hide what an object outside the input gives. */
function unseenSources(container: Container): Diagnostic[] {
  const names = [...HTTP_NAMES, ...HTTPS_NAMES, ...LIST_NAMES, ...CA_FILE_VARIABLES, JAVA_VARIABLE];
  return container.environment.gaps.flatMap(({ place }) => {
    const { prefix = '', configMapRef, secretRef } = mapAt(place.object, place.path);
    if (!names.some((name) => name.startsWith(String(prefix)))) return [];
    const source = `${configMapRef ? 'ConfigMap' : 'Secret'} ${stringAt(configMapRef ?? secretRef, ['name'])}`;
    const message = `takes variables from the ${source}, which is not in the input. Its proxy, CA and Java variables would be overridden.`;
    const fix = 'Include that object, unless it sets none of those.';
    const about = aboutContainer(container, { id: 'missing-source', data: { source }, message, fix });
    return untilAcknowledged({ ...about, rule: 'unseen-env-from', severity: 'error', prop: [] });
  });
}

/** The checkout has fields of its own, and a build takes no CA but the cluster's. */
function configureBuild({ object }: WorkloadTopology, { request, list, trust }: WorkloadPlan): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const workload = formatRef(refOf(object));
  if (request.credentials) {
    const message = `${workload} is left to the cluster's own proxy, as a build's variables would keep the login in its image.`;
    const fix = `Give the cluster-wide Proxy the login, and annotate the BuildConfig with ${SKIP_ANNOTATION}: 'true'.`;
    diagnostics.push(leftAlone(['proxy', 'credentials'], { id: 'build-login', data: { workload }, message, fix }));
  } else if (valueAt(object, GIT_SOURCE)) {
    const own = (key: string): string | undefined => stringAt(object, [...GIT_SOURCE, key]);
    setAt(object, [...GIT_SOURCE, 'httpProxy'], own('httpProxy') ?? request.httpProxy);
    setAt(object, [...GIT_SOURCE, 'httpsProxy'], own('httpsProxy') ?? request.httpsProxy);
    const entries = unique([...(own('noProxy')?.split(/\s*,\s*/) ?? []), ...list.entries]);
    setAt(object, [...GIT_SOURCE, 'noProxy'], entries.join(','));
  }
  if (trust[0]) {
    setAt(object, ['spec', 'mountTrustedCA'], valueAt(object, ['spec', 'mountTrustedCA']) ?? true);
    const message = `${workload} trusts the cluster's own bundle, as a variable that named a mounted CA would stay in the image.`;
    const fix = "Make sure that the cluster-wide Proxy's trustedCA holds the proxy's CA.";
    const diagnostic = leftAlone(['proxy', 'trustedCa'], { id: 'build-ca', data: { workload }, message, fix });
    diagnostics.push({ ...diagnostic, severity: 'info' });
  }
  return diagnostics;
}

/** Records the inputs, so that `check` finds the same routes. */
export function annotateWithProps(object: Manifest, { network, apiServer, acknowledge: reasons }: WorkloadProps): void {
  // The first service network holds the API server's address, so its order stays.
  for (const role of NETWORK_ROLES)
    annotate(object, ANNOTATIONS[role], role === 'services' ? network.services.join(',') : network[role]);
  annotate(object, ANNOTATIONS.serviceDomain, network.serviceDomain);
  annotate(object, ANNOTATIONS.apiHost, apiServer?.host);
  acknowledge(object, reasons);
}

/** Changes a workload in place, and returns the objects that it then needs in its namespace. */
function configureWorkload(
  topology: PlatformTopology<WorkloadTopology>,
  plan: WorkloadPlan,
  isShared: boolean,
): Generated {
  const { object, layout } = topology;
  const containers = topology.containers.filter((container) => !isSkipped(container));
  const unrecorded = isShared ? [] : containers.flatMap(validateRecord);
  if (containers.length === 0 || unrecorded.length > 0) return { objects: [], diagnostics: unrecorded };
  const isBuild = typeOf(object) === BUILD_CONFIG;
  if (isBuild && plan.request.credentials) return { objects: [], diagnostics: configureBuild(topology, plan) };

  const java = containers.some((container) => runsJava(container, plan));
  const planned = layout.spec && plan.trust[java ? 1 : 0];
  const made = planned?.configMap(namespaceOf(object));
  const configMap = made && inTimeFor(object, made);
  const trust = planned && configMap ? { ...planned, volume: { ...planned.volume, name: nameOf(configMap) } } : planned;
  const { urls, secret } = urlsFor(object, plan);
  const [own, ofController] = planForController(topology, plan);
  const configured = containers.map((each) => ({ name: each.name, ...configureContainer(each, own, urls, trust) }));
  if (!isShared) recordRun(object, new Map(configured.map(({ name, record }) => [name, record])), urls);
  const diagnostics = [
    ...(isAcknowledged(object, 'unseen-env-from') ? [] : containers.flatMap(unseenSources)),
    ...configured.flatMap((each) => each.diagnostics),
    ...ofController,
    ...(isBuild ? configureBuild(topology, plan) : []),
    ...(trust?.diagnostics ?? []),
    ...(java ? javaLimits(plan) : []),
    ...(trust ? pythonLimits(plan.request, plan.props.clients, containers.some(runsStrictPython)) : []),
  ];
  if (trust?.checksum && layout.metadata)
    setAt(object, [...layout.metadata, 'annotations', CHECKSUM_ANNOTATION], trust.checksum);
  // A pod reads a Secret's variables once, when it starts.
  const revision = plan.request.credentials?.revision;
  if (revision && layout.metadata) setAt(object, [...layout.metadata, 'annotations', LOGIN_REVISION], revision);
  annotateWithProps(object, plan.props);
  return { objects: [configMap, secret].filter((each) => each !== undefined), diagnostics };
}

/** A workload without the containers that are to be left alone. Nothing, if all are. */
export function withoutSkipped(topology: WorkloadTopology): WorkloadTopology | undefined {
  const containers = topology.containers.filter((container) => !isSkipped(container));
  const settings = containers.flatMap((each) => each.settings);
  return containers.length > 0 ? { ...topology, containers, settings, gaps: [] } : undefined;
}

/** Gives an earlier run's objects their new content, and returns those that nothing refers to any more. */
function renew(generated: Manifest[], wanted: Map<string, Addition[]>, objects: readonly Manifest[]): Manifest[] {
  const namedIn = memoize((namespace) => {
    const specs = inNamespace(objects, namespace || undefined).map(({ spec }) => spec);
    return new Set(stringsIn(specs).map(([, text]) => text));
  });
  return unique(generated).filter((old) => {
    const next = wanted.get(identityOf(old))?.at(-1)?.object;
    for (const key of next ? ['data', 'stringData', 'binaryData'] : []) {
      if (next?.[key]) old[key] = next[key];
      else delete old[key];
    }
    return !next && !namedIn(namespaceOf(old) ?? '').has(nameOf(old));
  });
}

/**
 * Changes the objects in place. `shared` tells those that another construct has just configured: all others lose what
 * an earlier run wrote. `unused` are that run's objects which nothing refers to any more.
 */
export function configureWorkloads(
  objects: readonly Manifest[],
  plan: WorkloadPlan,
  shared: readonly boolean[] = [],
): { wanted: Addition[]; unused: Manifest[]; diagnostics: Diagnostic[] } {
  const sharedObjects = new Set(objects.filter((_, index) => shared[index]));
  const { request, list } = plan;
  const ofProps = [...validateNoPassword(request), ...validateProxyCa(request), ...list.diagnostics];
  const wanted: Addition[] = [];
  const providers = objects.filter(
    (each) => isProviderObject(each) && annotation(each, SKIP_ANNOTATION)?.value !== 'true',
  );
  providers.forEach(unfoldPatches);
  const found = workloadsIn(objects);
  const earlier = found.flatMap((each) => (sharedObjects.has(each.object) ? [] : (takeBack(each, plan.list) ?? [])));
  const diagnostics = (earlier.length > 0 ? workloadsIn(objects) : found).flatMap((topology) => {
    const result = configureWorkload(topology, plan, sharedObjects.has(topology.object));
    wanted.push(...result.objects.map((object) => ({ object, neededBy: topology.object })));
    return withObject(topology.ref, [...ofProps, ...result.diagnostics]);
  });
  for (const { tidy } of earlier) tidy();
  diagnostics.push(...providers.flatMap(foldPatches));
  const namespaces = groupBy(objects, (object) => typeOf(object) === 'Namespace' && nameOf(object));
  for (const { object } of wanted)
    for (const namespace of namespaces.get(namespaceOf(object) ?? '') ?? []) putAhead(namespace, object);
  const generated = earlier.flatMap((run) => run.generated);
  const versions = groupBy(wanted, ({ object }) => identityOf(object));
  const additions = [...versions.values()].flatMap((own) => {
    const object = earliest(own.map((each) => each.object)) ?? {};
    return own.map(({ neededBy }) => ({ object, neededBy }));
  });
  return { wanted: additions, unused: renew(generated, versions, objects), diagnostics };
}

/** For a cluster that has no proxy any more: takes out, in place, all that an earlier run wrote. */
export function unconfigureWorkloads(objects: readonly Manifest[]): { unused: Manifest[]; diagnostics: Diagnostic[] } {
  const found = workloadsIn(objects);
  const diagnostics = found.flatMap(({ ref, containers }) => withObject(ref, containers.flatMap(validateRecord)));
  const generated = found.flatMap((topology) => {
    const run = takeBack(topology);
    if (!run) return [];
    run.tidy();
    forgetRun(topology);
    return run.generated;
  });
  return { unused: renew(generated, new Map(), objects), diagnostics };
}
