/**
 * Tells what an earlier run wrote into a workload from what the chart or a person did, and takes it back. An annotation
 * records what each run wrote, and whatever else is there stays.
 */
import { annotate, annotation, ANNOTATIONS, LOGIN_REVISION } from '../../core/documents/annotations';
import { type Diagnostic, leftAlone } from '../../core/documents/diagnostic';
import { dataOf, type Manifest, nameOf } from '../../core/documents/manifest';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from '../../core/environment';
import { intersection, shortHash, unique } from '../../core/values/collections';
import {
  canonicalJson,
  clone,
  type Json,
  listAt,
  mapAt,
  namedItem,
  parseJson,
  type Path,
  sameJson,
  setAt,
  stringAt,
  valueAt,
} from '../../core/values/json';
import { words } from '../../core/values/text';
import { JAVA_VARIABLE, toJavaOptions, toNonProxyHosts } from '../../model/clients/java';
import { commaSeparated } from '../../model/clients/model';
import { type ContainerRecord, furtherHosts, setVariable } from './container';
import { shortenJavaList } from './java';
import { CA_FILE_VARIABLES, DEBIAN_ROOTS, GIT_CONFIG, hidesDebianRoots, isWithin, VOLUME } from './mounts';
import type { WorkloadPlan } from './plan';
import { aboutContainer, CHECKSUM_ANNOTATION, envItem, isSkipped, OWN_ANNOTATION } from './pods';
import { type Container, GIT_SOURCE, type WorkloadTopology } from './read';
import { addingVariables, javaTrustProperties } from './trust';
import { readVariables } from './variables';

/** The record's key for the entries that every container was given. They have no commas, so that a search and replace in a list leaves them alone. */
const ALL = '*';
/** Its key for the hashes of the URLs that were written. */
const URLS = '*urls';

const URL_NAMES = [HTTP_NAMES, HTTPS_NAMES] as const;
const JAVA_PROXY =
  /(^| )-Dhttp\.proxyHost=\S+ -Dhttp\.proxyPort=\d+ -Dhttps\.proxyHost=\S+ -Dhttps\.proxyPort=\d+( -Dhttp\.nonProxyHosts=\S+)?/;
const CREDENTIALS = /proxy-credentials-[0-9a-f]{8}(-hook-[0-9a-f]{8})?$/;

function textOf(container: Container, name: string): string {
  return stringAt(envItem(container, name), ['value']) ?? '';
}

function variableNames({ object, path }: Container): unknown[] {
  return listAt(object, [...path, 'env']).map((item) => stringAt(item, ['name']));
}

function hashOf({ value, valueFrom }: Json): string {
  return shortHash(canonicalJson({ value, valueFrom }));
}

/** `urls` are the `value` or `valueFrom` of the two URLs, which never hold a login. */
export function recordRun(object: Manifest, records: Map<string, ContainerRecord>, urls: readonly Json[]): void {
  const common = new Set(intersection([...records.values()].map(({ added }) => added)));
  const stored = [...records].map(([name, record]) => {
    const lists = Object.entries({ ...record, added: record.added.filter((entry) => !common.has(entry)) });
    return [name, Object.fromEntries(lists.filter(([, list]) => list.length > 0))];
  });
  const shared = { [ALL]: [...common].join(' '), [URLS]: unique(urls.map(hashOf)) };
  annotate(object, OWN_ANNOTATION, canonicalJson({ ...shared, ...Object.fromEntries(stored) }));
}

function recordsOf(object: Manifest): Json {
  return mapAt(parseJson(annotation(object, OWN_ANNOTATION)?.value ?? '{}'), []);
}

/** Every run writes the service network and such a list, and hardly a person both. */
function looksConfigured(container: Container): boolean {
  if (!annotation(container.object, ANNOTATIONS.services)) return false;
  const [upper = '', lower] = LIST_NAMES.map((name) => textOf(container, name));
  return upper === lower && commaSeparated(upper).includes('kubernetes.default.svc') && /\.(,|$)/.test(upper);
}

function storedFor(container: Container): unknown {
  const records = recordsOf(container.object);
  const stored = valueAt(records, [container.name]);
  if (stored || Object.keys(records).length === 0 || !looksConfigured(container)) return stored;
  // A container that was renamed has left its record under a name that none has now.
  const names = [
    ALL,
    URLS,
    ...container.layout.containers.map(({ path }) => stringAt(container.object, [...path, 'name'])),
  ];
  const [left, other] = Object.keys(records).filter((name) => !names.includes(name));
  if (ALL in records) return left === undefined || other !== undefined ? undefined : records[left];
  // The annotation's first form leaves a container out if the order of its variables says whose URLs they are.
  const areOurs = `,${variableNames(container).join()},`.includes(`,${URL_NAMES.join()},`);
  return { variables: areOurs ? [] : URL_NAMES.map(([name]) => name) };
}

/** The annotation's first form does not list what was written, so only what a run writes today can be taken for ours. */
function recordOf(container: Container, list: Pick<WorkloadPlan['list'], 'entries' | 'plain'>): ContainerRecord {
  const stored = storedFor(container);
  const strings = (key: keyof ContainerRecord): string[] => listAt(stored, [key]).map(String);
  const common = stringAt(recordsOf(container.object), [ALL]);
  const added = common
    ? [...words(common), ...strings('added')]
    : [...list.entries, ...list.plain, ...container.clusterHosts, ...furtherHosts(container)];
  const patterns = common ? strings('patterns') : toNonProxyHosts(added);
  const own = { variables: strings('variables'), entries: strings('entries') };
  return { ...own, added, patterns, addedForJava: strings('addedForJava') };
}

export function hasEarlierRun({ containers }: WorkloadTopology): boolean {
  return containers.some((container) => storedFor(container) ?? looksConfigured(container));
}

/** Without its record, what a run wrote would be taken for the container's own, and so keep its proxy for good. */
export function validateRecord(container: Container): Diagnostic[] {
  if (!looksConfigured(container) || storedFor(container)) return [];
  const message = `has the variables of an earlier run, but no record in the annotation ${OWN_ANNOTATION}, so it would keep that run's proxy.`;
  const fix = 'Render it again from its chart or its source.';
  const about = aboutContainer(container, { id: 'unrecorded-run', message, fix });
  return [{ ...leftAlone([], about), severity: 'error', cannotBeAcknowledged: true }];
}

/** The list without what the run added, and with what a ConfigMap gives today if the run copied it from `envFrom`. */
function listBefore(container: Container, record: ContainerRecord): string {
  const added = new Set(record.added.filter((entry) => !record.entries.includes(entry)));
  const own = LIST_NAMES.flatMap((name) => commaSeparated(textOf(container, name))).filter((each) => !added.has(each));
  // A run appends a copied list after the URLs. A Secret's list is referred to, and not copied.
  const names = variableNames(container);
  const lastUrl = Math.max(...URL_NAMES.flat().map((name) => names.indexOf(name)));
  const { variables } = readVariables(container, 'envFrom');
  const inherited = LIST_NAMES.flatMap((name) => (names.indexOf(name) > lastUrl && variables.get(name)) || [])
    .filter(({ place }) => place.object.kind === 'ConfigMap')
    .flatMap(({ value = '' }) => commaSeparated(value));
  return unique([...own, ...inherited]).join(',');
}

/** Java's options without the run's proxy. The patterns that a person added to its list stay. */
function withoutJavaProxy(options: string, { patterns }: ContainerRecord): string {
  const all = JAVA_PROXY.exec(options)?.[2]?.split('=')[1]?.split('|') ?? [];
  const byHand = all.filter((pattern) => !patterns.includes(pattern));
  return options.replace(JAVA_PROXY, () => (byHand.length > 0 ? ` -Dhttp.nonProxyHosts=${byHand.join('|')}` : ''));
}

/** The value that each variable had before the run. Empty, if it had none. */
function valuesBefore(container: Container, record: ContainerRecord): Map<string, string> {
  const text = (name: string): string => textOf(container, name);
  const lists = LIST_NAMES.filter((name) => !envItem(container, name).valueFrom);
  const values = new Map<string, string>(lists.map((name) => [name, listBefore(container, record)]));
  const written = listAt(recordsOf(container.object), [URLS]);
  for (const name of URL_NAMES.filter(([upper]) => !record.variables.includes(upper)).flat())
    if (written.length === 0 || written.includes(hashOf(envItem(container, name)))) values.set(name, '');
  const folder = container.mounts.find(({ isOurs }) => isOurs)?.path;
  let java = text(JAVA_VARIABLE);
  if (!record.variables.includes(JAVA_VARIABLE)) java = withoutJavaProxy(java, record);
  if (folder) {
    const isExisting = isWithin(text('GIT_SSL_CAINFO'), folder) && !isWithin(text('SSL_CERT_FILE'), folder);
    const added = addingVariables(folder, isExisting);
    // A run that wrote no settings for git named the file itself.
    if (text('GIT_SSL_CAPATH') === folder && !text(GIT_CONFIG) && !hidesDebianRoots(container.mounts))
      added.GIT_SSL_CAINFO = DEBIAN_ROOTS;
    for (const name of [...CA_FILE_VARIABLES, 'WGETRC', ...Object.keys(added)])
      if (isWithin(text(name), folder) || text(name) === added[name]) values.set(name, '');
    if (!values.has('SSL_CERT_DIR') && text('SSL_CERT_DIR').endsWith(`:${folder}`))
      values.set('SSL_CERT_DIR', text('SSL_CERT_DIR').slice(0, -folder.length - 1));
    java = java.replace(toJavaOptions(javaTrustProperties(folder)), '');
  }
  return java === text(JAVA_VARIABLE) ? values : values.set(JAVA_VARIABLE, java.trim());
}

/** The generated objects of the input that a container's workload refers to. */
function generatedFor({ object, layout, environment, inventory }: Container): Manifest[] {
  const volume = namedItem(object, [...(layout.spec ?? []), 'volumes'], VOLUME);
  const ca = inventory.find('ConfigMap', volume && stringAt(object, [...volume, 'configMap', 'name']), object);
  const secret = environment.variables.get('HTTP_PROXY')?.place.object;
  const ofTrust = ca && (dataOf(ca, 'wgetrc') ?? nameOf(ca).includes('proxy-ca-injected')) ? [ca] : [];
  return secret?.kind === 'Secret' && CREDENTIALS.test(nameOf(secret)) ? [...ofTrust, secret] : ofTrust;
}

function removeFrom(object: Manifest, path: Path, isGone: (item: unknown) => boolean): void {
  const kept = listAt(object, path).filter((item) => !isGone(item));
  if (kept.length > 0) setAt(object, path, kept);
  else if (listAt(object, path).length > 0) delete mapAt(object, path.slice(0, -1))[path.at(-1) ?? ''];
}

/** Returns the function that removes what the next run has not filled in. */
function emptyContainer(container: Container, record: ContainerRecord): () => void {
  const { object, path } = container;
  const before = { ...container, object: clone(object) };
  shortenJavaList(container, record.addedForJava);
  const values = [...valuesBefore(container, record)].filter(([name]) => envItem(container, name).name);
  for (const [name, value] of values) setVariable(container, name, { value });
  const mount = namedItem(object, [...path, 'volumeMounts'], VOLUME);
  if (mount) setAt(object, [...mount, 'mountPath'], '');
  for (const [key, name] of Object.entries({ httpProxy: 'HTTP_PROXY', httpsProxy: 'HTTPS_PROXY' }))
    if (!record.variables.includes(name) && stringAt(object, [...GIT_SOURCE, key]) === textOf(before, name))
      setAt(object, [...GIT_SOURCE, key], '');
  return () => {
    removeFrom(object, [...path, 'env'], (item) => values.some(([name]) => sameJson(item, { name, value: '' })));
    removeFrom(object, [...path, 'volumeMounts'], (item) => valueAt(item, ['mountPath']) === '');
    // The same entries in another order are not worth a restart.
    const [old, next] = [before, container].map((each) => commaSeparated(textOf(each, 'NO_PROXY')).sort());
    if (sameJson(old, next)) for (const name of LIST_NAMES) setVariable(container, name, envItem(before, name));
  };
}

/**
 * Empties what an earlier run wrote. Each variable keeps its place, so that the same proxy gives the same text again.
 * `tidy` is for when the workload is configured again. Nothing, if there was no such run.
 */
export function takeBack(
  { object, layout, containers }: WorkloadTopology,
  list: Pick<WorkloadPlan['list'], 'entries' | 'plain'> = { entries: [], plain: [] },
): { generated: Manifest[]; tidy: () => void } | undefined {
  const recorded = containers.filter((container) => storedFor(container) && !isSkipped(container));
  if (recorded.length === 0) return undefined;
  const cleanups = recorded.map((container) => emptyContainer(container, recordOf(container, list)));
  const tidy = (): void => {
    for (const cleanup of cleanups) cleanup();
    if (!layout.containers.some(({ path }) => namedItem(object, [...path, 'volumeMounts'], VOLUME)))
      removeFrom(object, [...(layout.spec ?? []), 'volumes'], (item) => valueAt(item, ['name']) === VOLUME);
  };
  return { generated: containers.flatMap(generatedFor), tidy };
}

/** Takes out what `takeBack` leaves for the next run, where there is none. */
export function forgetRun({ object, layout, containers }: WorkloadTopology): void {
  const isProxied = (container: Container): boolean =>
    variableNames(container).some((name) => /^https?_proxy$/i.test(String(name)));
  for (const { path } of containers.filter((each) => storedFor(each) && !isSkipped(each) && !isProxied(each)))
    removeFrom(object, [...path, 'env'], (item) => sameJson(item, { name: 'NODE_USE_ENV_PROXY', value: '1' }));
  const git = mapAt(object, GIT_SOURCE);
  if (git.httpsProxy === '') for (const key of ['httpProxy', 'httpsProxy', 'noProxy']) delete git[key];
  const written = [OWN_ANNOTATION, CHECKSUM_ANNOTATION, LOGIN_REVISION, ...Object.values(ANNOTATIONS)];
  for (const metadata of [mapAt(object, ['metadata']), mapAt(object, layout.metadata ?? ['metadata'])]) {
    for (const key of written) delete mapAt(metadata, ['annotations'])[key];
    if (sameJson(metadata.annotations, {})) delete metadata.annotations;
  }
}
