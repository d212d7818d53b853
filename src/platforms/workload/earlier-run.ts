/**
 * Tells what an earlier run wrote into a workload from what the chart or a person did, and takes it back. An annotation
 * records what each run wrote, and whatever else is there stays.
 */
import {
  annotate,
  annotation,
  ANNOTATIONS,
  dataOf,
  type Diagnostic,
  formatRef,
  leftAlone,
  type Manifest,
  nameOf,
  refOf,
} from '../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from '../../core/environment';
import {
  canonicalJson,
  clone,
  type Json,
  listAt,
  mapAt,
  namedItem,
  type Path,
  sameJson,
  setAt,
  shortHash,
  stringAt,
  unique,
  upsert,
  valueAt,
  words,
} from '../../core/values';
import type { PlatformTopology } from '../../model';
import { JAVA_VARIABLE, toJavaOptions, toNonProxyHosts } from '../../model/clients/java';
import { commaSeparated } from '../../model/clients/model';
import { firstSet } from '../../model/reading';
import { shortenJavaList } from './java-list';
import { isOurMount, isWithin, VOLUME } from './mounts';
import { type ContainerSlot, OWN_ANNOTATION } from './pods';
import { CA_FILE_VARIABLES, type Container, GIT_SOURCE, type WorkloadTopology } from './read';
import { addingVariables, javaTrustProperties } from './trust';
import { inheritedVariables } from './variables';

/** What a container had before any run. */
export interface Own {
  /** `HTTP_PROXY` and `HTTPS_PROXY`, each for both letter cases, and Java's variable if it named a proxy. */
  readonly variables: readonly string[];
  readonly entries: readonly string[];
  /** The patterns of its own `http.nonProxyHosts` that are not its own. */
  readonly addedForJava?: readonly string[];
}

/** What a run has written into one container. */
export interface Written {
  readonly slot: ContainerSlot;
  readonly own: Own;
  readonly entries: readonly string[];
  /** Of the `http.nonProxyHosts` that it wrote itself. */
  readonly patterns: readonly string[];
}

/** The record's key for the entries that every container was given. They have no commas, so that a search and replace in a list leaves them alone. */
const ALL = '*';
/** Its key for the hashes of the URLs that were written. */
const URLS = '*urls';

const URL_NAMES = [HTTP_NAMES, HTTPS_NAMES] as const;
const JAVA_PROXY =
  /(^| )-Dhttp\.proxyHost=\S+ -Dhttp\.proxyPort=\d+ -Dhttps\.proxyHost=\S+ -Dhttps\.proxyPort=\d+( -Dhttp\.nonProxyHosts=\S+)?/;
const CREDENTIALS = /proxy-credentials-[0-9a-f]{8}(-hook-[0-9a-f]{8})?$/;

function itemOf(object: Manifest, { path }: ContainerSlot, name: string): Json {
  return mapAt(object, namedItem(object, [...path, 'env'], name) ?? ['']);
}

function textOf(object: Manifest, slot: ContainerSlot, name: string): string {
  return stringAt(itemOf(object, slot, name), ['value']) ?? '';
}

/** The variables that name a proxy, before a run has filled any in. */
export function ownVariables({ environment, javaProperties }: Container): string[] {
  const hasJava = ['http', 'https'].some((scheme) => javaProperties.has(`${scheme}.proxyHost`));
  return [
    ...URL_NAMES.flatMap((names) => (firstSet(environment, names) ? names[0] : [])),
    ...(hasJava ? [JAVA_VARIABLE] : []),
  ];
}

function recordsOf(object: Manifest): Json {
  try {
    return mapAt(JSON.parse(annotation(object, OWN_ANNOTATION)?.value ?? '{}'), []);
  } catch {
    return {};
  }
}

/** Every run writes the service network and such a list, and hardly a person both. */
function looksConfigured(object: Manifest, slot: ContainerSlot): boolean {
  const [upper = '', lower] = LIST_NAMES.map((name) => textOf(object, slot, name));
  const hasOurEntries = commaSeparated(upper).includes('kubernetes.default.svc') && /\.(,|$)/.test(upper);
  return upper === lower && hasOurEntries && annotation(object, ANNOTATIONS.services) !== undefined;
}

function recordOf(object: Manifest, slot: ContainerSlot): unknown {
  const records = recordsOf(object);
  const record = valueAt(records, [slot.name]);
  if (record || Object.keys(records).length === 0 || ALL in records || !looksConfigured(object, slot)) return record;
  // The annotation's first form leaves a container out if the order of its variables says whose URLs they are.
  const names = listAt(object, [...slot.path, 'env']).map((item) => stringAt(item, ['name']));
  return { variables: `,${names.join()},`.includes(`,${URL_NAMES.join()},`) ? [] : URL_NAMES.map(([name]) => name) };
}

/** Without its record, what a run wrote would be taken for the container's own, and so keep its proxy for good. */
export function validateRecord(object: Manifest, slot: ContainerSlot): Diagnostic[] {
  if (!looksConfigured(object, slot) || recordOf(object, slot)) return [];
  const workload = formatRef(refOf(object));
  const diagnostic = leftAlone([], {
    id: 'unrecorded-run',
    data: { workload, container: slot.name },
    message: `In ${workload}, ${slot.label} has the variables of an earlier run, but no record in the annotation ${OWN_ANNOTATION}, so it would keep that run's proxy.`,
    fix: 'Render it again from its chart or its source.',
  });
  return [{ ...diagnostic, severity: 'error', cannotBeAcknowledged: true }];
}

function hashOf({ value, valueFrom }: Json): string {
  return shortHash(canonicalJson({ value, valueFrom }));
}

/** `urls` are the `value` or `valueFrom` of the two URLs, which never hold a login. */
export function recordRun(object: Manifest, containers: readonly Written[], urls: readonly Json[]): void {
  const sets = containers.map(({ entries }) => new Set(entries));
  const common = new Set(containers[0]?.entries.filter((entry) => sets.every((set) => set.has(entry))));
  const records = containers.map(({ slot, own, entries, patterns }) => {
    const lists = { ...own, added: entries.filter((entry) => !common.has(entry)), patterns };
    return [slot.name, Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0))];
  });
  annotate(
    object,
    OWN_ANNOTATION,
    canonicalJson({ [ALL]: [...common].join(' '), [URLS]: unique(urls.map(hashOf)), ...Object.fromEntries(records) }),
  );
}

/**
 * With `patterns` that a person added to the run's `http.nonProxyHosts`. `current` is what a run writes today, which is
 * all that can be taken for ours where no record lists it.
 */
function ownOf(
  object: Manifest,
  slot: ContainerSlot,
  current: readonly string[],
): (Own & { patterns: string[] }) | undefined {
  const records = recordsOf(object);
  const record = recordOf(object, slot);
  if (!record) return undefined;
  const strings = (key: string): string[] => listAt(record, [key]).map(String);
  const common = stringAt(records, [ALL]);
  const added = new Set(common === undefined ? current : [...words(common), ...strings('added')]);
  for (const entry of strings('entries')) added.delete(entry);
  const ours = new Set(common === undefined ? toNonProxyHosts(current) : strings('patterns'));
  const list = JAVA_PROXY.exec(textOf(object, slot, JAVA_VARIABLE))?.[2]?.split('=')[1];
  return {
    variables: strings('variables'),
    entries: unique(LIST_NAMES.flatMap((name) => commaSeparated(textOf(object, slot, name)))).filter(
      (entry) => !added.has(entry),
    ),
    addedForJava: strings('addedForJava'),
    patterns: list?.split('|').filter((pattern) => !ours.has(pattern)) ?? [],
  };
}

export function hasEarlierRun({ object, containers }: WorkloadTopology): boolean {
  return containers.some((container) => recordOf(object, container) ?? looksConfigured(object, container));
}

/** What a ConfigMap gives today for a list that a run copied from `envFrom`. A run appends such a list after the URLs. */
function inheritedEntries(
  { object, inventory }: PlatformTopology<WorkloadTopology>,
  { path }: ContainerSlot,
): string[] {
  const names = listAt(object, [...path, 'env']).map((item) => stringAt(item, ['name']));
  const lastUrl = Math.max(...URL_NAMES.flat().map((name) => names.indexOf(name)));
  const { variables } = inheritedVariables(object, path, inventory);
  return LIST_NAMES.filter((name) => names.indexOf(name) > lastUrl).flatMap((name) => {
    const variable = variables.get(name);
    // A Secret's list is referred to, and not copied.
    return variable?.place.object.kind === 'ConfigMap' ? commaSeparated(variable.value ?? '') : [];
  });
}

/** The value that each variable had before the run. Empty, if it had none. */
function valuesBefore(object: Manifest, container: Container, own: Own & { patterns: string[] }): Map<string, string> {
  const text = (name: string): string => textOf(object, container, name);
  const values = new Map<string, string>(
    LIST_NAMES.filter((name) => !itemOf(object, container, name).valueFrom).map((name) => [
      name,
      own.entries.join(','),
    ]),
  );
  const written = listAt(recordsOf(object), [URLS]);
  for (const name of URL_NAMES.filter(([upper]) => !own.variables.includes(upper)).flat())
    if (written.length === 0 || written.includes(hashOf(itemOf(object, container, name)))) values.set(name, '');
  const folder = container.mounts.find(isOurMount)?.path;
  const byHand = own.patterns.length > 0 ? ` -Dhttp.nonProxyHosts=${own.patterns.join('|')}` : '';
  let java = text(JAVA_VARIABLE);
  if (!own.variables.includes(JAVA_VARIABLE)) java = java.replace(JAVA_PROXY, () => byHand);
  if (folder) {
    const added = addingVariables(folder);
    for (const name of [...CA_FILE_VARIABLES, 'WGETRC', ...Object.keys(added)])
      if (isWithin(text(name), folder) || text(name) === added[name]) values.set(name, '');
    if (!values.has('SSL_CERT_DIR') && text('SSL_CERT_DIR').endsWith(`:${folder}`))
      values.set('SSL_CERT_DIR', text('SSL_CERT_DIR').slice(0, -folder.length - 1));
    java = java.replace(toJavaOptions(javaTrustProperties(folder)), '');
  }
  return java === text(JAVA_VARIABLE) ? values : values.set(JAVA_VARIABLE, java.trim());
}

/** The generated objects of the input that a workload refers to. */
function generatedFor({ object, layout, containers, inventory }: PlatformTopology<WorkloadTopology>): Manifest[] {
  const volume = namedItem(object, [...(layout.spec ?? []), 'volumes'], VOLUME);
  const ca = inventory.find('ConfigMap', volume && stringAt(object, [...volume, 'configMap', 'name']), object);
  const secrets = containers.map(({ environment }) => environment.variables.get('HTTP_PROXY')?.place.object ?? {});
  return [
    ...(ca && (dataOf(ca, 'wgetrc') ?? nameOf(ca).includes('proxy-ca-injected')) ? [ca] : []),
    ...secrets.filter((each) => each.kind === 'Secret' && CREDENTIALS.test(nameOf(each))),
  ];
}

function removeFrom(object: Manifest, path: Path, isGone: (item: unknown) => boolean): void {
  const kept = listAt(object, path).filter((item) => !isGone(item));
  if (kept.length > 0) setAt(object, path, kept);
  else if (listAt(object, path).length > 0) delete mapAt(object, path.slice(0, -1))[path.at(-1) ?? ''];
}

export interface EarlierRun {
  readonly generated: readonly Manifest[];
  /** Once the workload is configured again: removes what that has not filled in. */
  tidy(): void;
}

/**
 * Empties what an earlier run wrote. Each variable keeps its place, so that the same proxy gives the same text again.
 * Nothing, if there was no such run.
 */
export function takeBack(
  topology: PlatformTopology<WorkloadTopology>,
  containers: readonly Container[],
  entriesFor: (container: Container) => string[],
): EarlierRun | undefined {
  const { object, layout } = topology;
  if (!annotation(object, OWN_ANNOTATION)) return undefined;
  const generated = generatedFor(topology);
  const before = clone(object);
  const tidiers = containers.flatMap((container) => {
    const own = ownOf(object, container, entriesFor(container));
    if (!own) return [];
    shortenJavaList(object, container, own.addedForJava ?? []);
    const entries = unique([...own.entries, ...inheritedEntries(topology, container)]);
    const values = [...valuesBefore(object, container, { ...own, entries })].filter(
      ([name]) => itemOf(object, container, name).name,
    );
    for (const [name, value] of values) upsert(object, [...container.path, 'env'], { name, value });
    const mount = namedItem(object, [...container.path, 'volumeMounts'], VOLUME);
    if (mount) setAt(object, [...mount, 'mountPath'], '');
    for (const [key, name] of [
      ['httpProxy', 'HTTP_PROXY'],
      ['httpsProxy', 'HTTPS_PROXY'],
    ] as const)
      if (!own.variables.includes(name) && stringAt(object, [...GIT_SOURCE, key]) === textOf(before, container, name))
        setAt(object, [...GIT_SOURCE, key], '');
    return () => {
      removeFrom(object, [...container.path, 'env'], (item) =>
        values.some(([name]) => sameJson(item, { name, value: '' })),
      );
      removeFrom(object, [...container.path, 'volumeMounts'], (item) => valueAt(item, ['mountPath']) === '');
      // The same entries in another order are not worth a restart.
      const [old, next] = [before, object].map((each) => commaSeparated(textOf(each, container, 'NO_PROXY')).sort());
      if (sameJson(old, next))
        for (const name of LIST_NAMES) upsert(object, [...container.path, 'env'], itemOf(before, container, name));
    };
  });
  if (tidiers.length === 0) return undefined;
  const tidy = (): void => {
    tidiers.forEach((each) => each());
    if (!layout.containers.some(({ path }) => namedItem(object, [...path, 'volumeMounts'], VOLUME)))
      removeFrom(object, [...(layout.spec ?? []), 'volumes'], (item) => valueAt(item, ['name']) === VOLUME);
  };
  return { generated, tidy };
}
