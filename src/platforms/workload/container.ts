/** Writes the proxy into one container, and keeps what the container has of its own. */
import { type Diagnostic, leftAlone, namespaceOf, notWritten } from '../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from '../../core/environment';
import { authorityIn } from '../../core/network';
import { unique } from '../../core/values/collections';
import { type Json, listAt, sameJson, setAt, stringAt, upsert } from '../../core/values/json';
import { hasPlaceholder, series } from '../../core/values/text';
import { CLIENTS } from '../../model/clients';
import { JAVA_VARIABLE, javaProxyProperties, toJavaOptions } from '../../model/clients/java';
import { commaSeparated } from '../../model/clients/model';
import { PORTABLE_CLIENTS, waysOf } from '../../model/clients/spelling';
import { firstSet } from '../../model/reading';
import { dialledServices, servicesInSettings } from './dialled-services';
import { extendJavaList, runsJava, validateJavaList } from './java';
import { GIT_CONFIG, hidesDebianRoots, VOLUME } from './mounts';
import { podList, type WorkloadPlan } from './plan';
import { aboutContainer, envItem, hasRole } from './pods';
import { type Container, hasJavaProxy } from './read';
import { mountVolume, type TrustPlan } from './trust';

/** What a later run must know of a container, to tell what this one wrote from the rest. */
export interface ContainerRecord {
  /** Its own: `HTTP_PROXY` and `HTTPS_PROXY`, each for both letter cases, and Java's variable if it named a proxy. */
  readonly variables: readonly string[];
  readonly entries: readonly string[];
  /** Written: the list's entries, Java's patterns, and the patterns that its own `http.nonProxyHosts` gained. */
  readonly added: readonly string[];
  readonly patterns: readonly string[];
  readonly addedForJava: readonly string[];
}

/** `source` is the `value` or the `valueFrom`. */
export function setVariable({ object, path }: Container, name: string, source: Json): void {
  upsert(object, [...path, 'env'], { name, ...source });
}

/** The text to build on. A value from another object is moved to a variable that the new value refers to. */
function ownText(container: Container, name: string): string {
  const { object, path, environment } = container;
  const item = envItem(container, name);
  if (item.valueFrom) {
    const env = [...path, 'env'];
    setAt(object, env, [{ name: `OWN_${name}`, valueFrom: item.valueFrom }, ...listAt(object, env)]);
    return `$(OWN_${name})`;
  }
  if (item.name) return stringAt(item, ['value']) ?? '';
  const inherited = environment.variables.get(name);
  return inherited?.place.object.kind === 'Secret' ? `$(${name})` : (inherited?.value ?? '');
}

/** Sets each name that is not set. If one of them is, the others get its value, so that all clients agree. */
function fill(container: Container, names: readonly string[], source: Json): void {
  const own = firstSet(container.environment, names);
  const { value, valueFrom } = own ? envItem(container, own) : {};
  const shared = !own ? source : valueFrom ? { valueFrom } : { value: stringAt(value, []) ?? `$(${own})` };
  for (const name of names) if (!firstSet(container.environment, [name])) setVariable(container, name, shared);
}

/** Adds to the container's own list, in both letter cases, and returns the entries that it had. */
function addEntries(container: Container, entries: readonly string[]): string[] {
  const own = LIST_NAMES.flatMap((name) => {
    const text = ownText(container, name);
    // One that only repeats the other, as `no_proxy: $(NO_PROXY)` does, has no entries of its own.
    return LIST_NAMES.some((other) => other !== name && text === `$(${other})`) ? [] : commaSeparated(text);
  });
  // To most clients `*` means "everything" only as the whole value.
  const value = own.includes('*') ? '*' : unique([...own, ...entries]).join(',');
  for (const name of LIST_NAMES) setVariable(container, name, { value });
  return unique(own);
}

function addJavaProperties(container: Container, properties: Readonly<Record<string, string>>): void {
  const { javaProperties } = container;
  // A port of ours does not go with a host of its own.
  const isOwn = (name: string): boolean =>
    javaProperties.has(name) || javaProperties.has(name.replace(/\.proxyPort$/, '.proxyHost'));
  const added = Object.entries(properties).filter(([name]) => !isOwn(name));
  let text = ownText(container, JAVA_VARIABLE);
  const own = javaProperties.get('http.nonProxyHosts');
  if (own?.place.text !== undefined) {
    const hosts = unique([...own.value.split('|'), ...(properties['http.nonProxyHosts']?.split('|') ?? [])]).join('|');
    if (hosts !== own.value) text = text.replace(own.place.text, () => toJavaOptions({ 'http.nonProxyHosts': hosts }));
  }
  const value = [text, toJavaOptions(Object.fromEntries(added))].filter(Boolean).join(' ');
  if (value !== '') setVariable(container, JAVA_VARIABLE, { value });
}

/** Mounts the CA and points the clients there, as far as the container's own settings and mounts leave room. */
function mountTrust(container: Container, trust: TrustPlan, hasOwnMount: boolean): Diagnostic[] {
  const { mountPath } = trust;
  if (hasOwnMount) {
    const message = `has its own mount at ${mountPath}, so the CA is not mounted.`;
    const fix = 'Choose another folder in trust.mountPath.';
    return [notWritten(['trust', 'mountPath'], aboutContainer(container, { id: 'own-mount', message, fix }))];
  }
  mountVolume(container.object, container.path, VOLUME, trust.volume, mountPath);
  const kept: string[] = [];
  for (const [name, value] of Object.entries(trust.variables)) {
    const own = container.environment.variables.get(name);
    // git fails on a file of the image that one of the container's own mounts hides.
    const isHidden = name === GIT_CONFIG && hidesDebianRoots(container.mounts);
    if (name === 'SSL_CERT_DIR') {
      const folders = ownText(container, name);
      setVariable(container, name, { value: folders ? unique([...folders.split(':'), mountPath]).join(':') : value });
    } else if (own && own.value !== '' && own.value !== value) kept.push(name);
    else if (!isHidden) fill(container, [name], { value });
  }
  const message = `keeps its own ${series(kept)}, so what reads that may not trust the proxy.`;
  const fix = "Add the proxy's CA to what it names, or remove the variable.";
  return kept.length > 0 ? [leftAlone(['trust'], aboutContainer(container, { id: 'own-ca', message, fix }))] : [];
}

function otherProxy(container: Container, { props: { proxy } }: WorkloadPlan): Diagnostic[] {
  const name = firstSet(container.environment, [...HTTPS_NAMES, ...HTTP_NAMES]);
  const url = container.environment.variables.get(name ?? '')?.value;
  if (!url || hasPlaceholder(url)) return [];
  if ([proxy.httpProxy, proxy.httpsProxy].some((ours) => sameJson(authorityIn(ours), authorityIn(url)))) return [];
  const message = `keeps its own ${name}, which names another proxy than ${proxy.httpsProxy}.`;
  const fix = 'If that is not meant, remove the variable or leave it empty.';
  return [leftAlone(['proxy', 'httpProxy'], aboutContainer(container, { id: 'own-proxy', message, fix }))];
}

/** The short names that a container dials, beside those of its own URLs. */
export function furtherHosts(container: Container): string[] {
  const { object, inventory, environment, clusterHosts } = container;
  const fromApi = hasRole(container) ? servicesInSettings(namespaceOf(object), inventory) : [];
  const hosts = unique([...dialledServices(container, environment), ...fromApi]);
  return hosts.filter((host) => !clusterHosts.includes(host));
}

/** `http` and `https` are the `value` or `valueFrom` of the two URLs. */
export function configureContainer(
  container: Container,
  plan: WorkloadPlan,
  [http = {}, https = {}]: readonly Json[],
  trust: TrustPlan | undefined,
): { record: ContainerRecord; diagnostics: Diagnostic[] } {
  const { props, list, routes, request } = plan;
  const { httpProxy, httpsProxy } = props.proxy;
  const { environment, clusterHosts } = container;
  const detected = container.clients.from === 'assumed' ? [] : container.clients.ids;
  const clients = unique([...(props.clients ?? PORTABLE_CLIENTS), ...detected]);
  // The list was spelled for other clients than this container shows.
  const hasOthers = props.clients && clients.length > props.clients.length;
  const { entries } = hasOthers ? podList(routes, request.ownRoutes, { ...props, clients }) : list;
  const readers = clients.filter((id) => id !== 'java');
  const ways = waysOf(readers, entries.join(','));
  const uncovered = (hosts: readonly string[]): string[] =>
    hosts.filter((host) => [...ways(host)].some((way) => way !== 'direct')).sort();
  const ownList = CLIENTS.go.compile(LIST_NAMES.map((name) => environment.variables.get(name)?.value).join());
  const further = furtherHosts(container).filter((host) => ownList({ scheme: 'http', host }).route !== 'direct');
  const added = unique([...entries, ...uncovered(clusterHosts), ...uncovered(further)]);
  const forJava = [...list.plain, ...clusterHosts.toSorted(), ...further.toSorted()];
  const isJava = runsJava(container, plan);
  const addedForJava = isJava ? extendJavaList(container, forJava) : [];
  const ofJava = addedForJava ? [] : validateJavaList(container, plan, forJava);
  const properties = isJava && ofJava.length === 0 ? javaProxyProperties(httpProxy, httpsProxy, forJava) : {};
  fill(container, HTTP_NAMES, http);
  fill(container, HTTPS_NAMES, https);
  const ownEntries = addEntries(container, added);
  if (clients.includes('node')) fill(container, ['NODE_USE_ENV_PROXY'], { value: '1' });
  const hasOwnMount = container.mounts.some(({ path, isOurs }) => path === trust?.mountPath && !isOurs);
  if (isJava) addJavaProperties(container, { ...properties, ...(!hasOwnMount && trust?.javaProperties) });
  const ofTrust = trust ? mountTrust(container, trust, hasOwnMount) : [];

  const ownUrls = [HTTP_NAMES, HTTPS_NAMES].flatMap((names) => (firstSet(environment, names) ? names[0] : []));
  const variables = hasJavaProxy(container) ? [...ownUrls, JAVA_VARIABLE] : ownUrls;
  const patterns = properties['http.nonProxyHosts']?.split('|') ?? [];
  const record = { variables, entries: ownEntries, added, patterns, addedForJava: addedForJava ?? [] };
  return { record, diagnostics: [...otherProxy(container, plan), ...ofJava, ...ofTrust] };
}
