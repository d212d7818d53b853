/** Gives Java its proxy and its list, which it takes only from system properties. */
import { type Diagnostic, type Field, isSameField, leftAlone } from '../../core/documents';
import { hasPlaceholder, setAt, stringAt } from '../../core/values';
import { entriesOf } from '../../model';
import { java, JAVA_VARIABLE, javaProxyProperties, toNonProxyHosts } from '../../model/clients/java';
import type { WorkloadPlan } from './plan';
import { aboutContainer, apiUseOf, envItem } from './pods';
import type { Container } from './read';

interface JavaSettings {
  /** For JAVA_TOOL_OPTIONS. */
  readonly properties: Readonly<Record<string, string>>;
  /** What was added to the container's own list. */
  readonly patterns: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** A container's own list where the workload itself spells it: the option, and the argument or value that it stands in. */
function writtenIn({ object }: Container, { place }: Field): { option: string; whole: string } | undefined {
  const whole = place.object === object ? stringAt(object, place.path) : undefined;
  return place.text && whole?.includes(place.text) ? { option: place.text, whole } : undefined;
}

/**
 * A container's own `http.nonProxyHosts` outside JAVA_TOOL_OPTIONS, which the JVM lets win over one that we would put there.
 * Nothing, if it has none, if that cannot be read, or if it is edited with the rest of that variable.
 */
function ownList(container: Container): Field | undefined {
  const own = container.javaProperties.get('http.nonProxyHosts');
  if (!own || hasPlaceholder(own.value)) return undefined;
  const isInVariable = isSameField(own.place, container.environment.variables.get(JAVA_VARIABLE)?.place);
  const isEditable = envItem(container, JAVA_VARIABLE).name
    ? writtenIn(container, own)
    : own.place.object.kind !== 'Secret';
  return isInVariable && isEditable ? undefined : own;
}

/** Those of some entries that a list sends to the proxy. */
function missingIn(own: Field, entries: readonly string[]): string[] {
  // To Java a comma is a character like any other, while the model takes it for a separator.
  const match = java.compile(own.value.replaceAll(',', ' '));
  const isCovered = (pattern: string): boolean =>
    match({ scheme: 'http', host: pattern.replace('*', 'any').replace(/^\[|\]$/g, '') }).route === 'direct';
  return entries.filter((entry) => !toNonProxyHosts([entry]).every((each) => each === `*.${entry}` || isCovered(each)));
}

/** How a bar is written here. Nothing, if a shell that reads the option might take it for a pipe, as Tomcat's does. */
function separatorIn(option: string, whole: string, isArgument: boolean): string | undefined {
  if (option.includes('\\|')) return '\\|';
  const isQuoted = /["']$/.test(option) || [`"${option}"`, `'${option}'`].some((text) => whole.includes(text));
  return option.includes('|') || isQuoted || (isArgument && option === whole) ? '|' : undefined;
}

function rewriteOption({ object }: Container, { place }: Field, rewrite: (option: string) => string): void {
  const [whole, option] = [stringAt(object, place.path) ?? '', place.text ?? ''];
  setAt(object, place.path, whole.split(option).join(rewrite(option)));
}

/** Adds entries where the list stands, and returns their patterns. Nothing, if that cannot be done. */
function extendList(container: Container, own: Field, entries: readonly string[]): string[] | undefined {
  const written = writtenIn(container, own);
  const separator = written && separatorIn(written.option, written.whole, own.place.path.at(-1) !== 'value');
  if (!separator) return undefined;
  const patterns = toNonProxyHosts(entries).filter((pattern) => !own.value.split('|').includes(pattern));
  const added = patterns.map((pattern) => separator + pattern).join('');
  rewriteOption(container, own, (option) => option.replace(/["']?$/, (quote) => added + quote));
  return patterns;
}

/** Takes out the patterns that an earlier run added. */
export function shortenJavaList(container: Container, patterns: readonly string[]): void {
  const own = ownList(container);
  if (!own || !writtenIn(container, own) || patterns.length === 0) return;
  const unlessAdded = (item: string, pattern: string): string => (patterns.includes(pattern) ? '' : item);
  rewriteOption(container, own, (option) => option.replace(/\\?\|([^\\|"']*)/g, unlessAdded));
}

export function runsJava({ clients, environment, javaProperties }: Container, { props }: WorkloadPlan): boolean {
  const isNamed = [...(props.clients ?? []), ...clients.ids].includes('java');
  return isNamed || environment.variables.has(JAVA_VARIABLE) || javaProperties.size > 0;
}

/** The entries without which a container is sure to fail. */
function requiredEntries(container: Container, { routes }: WorkloadPlan): string[] {
  const { command, environment, clients, clusterHosts } = container;
  const callsApi = apiUseOf(container, command) !== 'never' && !environment.variables.has('KUBERNETES_SERVICE_HOST');
  return [
    ...(callsApi ? entriesOf(routes.filter(({ severity }) => severity === 'error')) : []),
    ...(['annotation', 'command'].includes(clients.from) ? clusterHosts : []),
  ];
}

/** Extends the container's own list in place, so it comes before any edit that moves a variable. */
export function configureJava(container: Container, plan: WorkloadPlan, entries: readonly string[]): JavaSettings {
  const properties = javaProxyProperties(plan.props.proxy.httpProxy, plan.props.proxy.httpsProxy, entries);
  const own = ownList(container);
  const missing = own ? missingIn(own, entries) : [];
  const patterns = own && missing.length > 0 ? extendList(container, own, missing) : [];
  if (!own || patterns || missingIn(own, requiredEntries(container, plan)).length === 0)
    return { properties, patterns: patterns ?? [], diagnostics: [] };
  const message = aboutContainer(container, {
    id: 'own-java-list',
    message:
      'has its own -Dhttp.nonProxyHosts, which cannot be extended where it stands. Calls within the cluster would go to the proxy, so Java is not given one.',
    fix: `Move that property into the value of ${JAVA_VARIABLE}, or add ${toNonProxyHosts(missing).join('|')} to it.`,
  });
  return { properties: {}, patterns: [], diagnostics: [leftAlone(['proxy', 'noProxy'], message)] };
}
