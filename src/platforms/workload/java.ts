/** Gives Java its proxy and its list, which it takes only from system properties. */
import { type Diagnostic, type Field, isSameField, leftAlone, type Place } from '../../core/documents';
import { hasPlaceholder, setAt, stringAt } from '../../core/values';
import { entriesOf } from '../../model';
import { java, JAVA_VARIABLE, toNonProxyHosts } from '../../model/clients/java';
import type { WorkloadPlan } from './plan';
import { aboutContainer, apiUseOf, envItem } from './pods';
import type { Container } from './read';

/** The argument or the value that a container's own list stands in. Nothing, unless the workload itself spells it. */
function writtenIn({ object }: Container, { place }: Field): string | undefined {
  const whole = place.object === object ? stringAt(object, place.path) : undefined;
  return place.text && whole?.includes(place.text) ? whole : undefined;
}

/**
 * A container's own `http.nonProxyHosts` outside JAVA_TOOL_OPTIONS, which the JVM lets win over one that we would put there.
 * Nothing, if it has none, if that cannot be read, or if it is edited with the rest of that variable.
 */
function ownList(container: Container): Field | undefined {
  const own = container.javaProperties.get('http.nonProxyHosts');
  if (!own || hasPlaceholder(own.value)) return undefined;
  const isInVariable = isSameField(own.place, container.environment.variables.get(JAVA_VARIABLE)?.place);
  const isInEnv = envItem(container, JAVA_VARIABLE).name;
  const isEditable = isInEnv ? writtenIn(container, own) : own.place.object.kind !== 'Secret';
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
function separatorIn(whole: string, { text: option = '', path }: Place): string | undefined {
  if (option.includes('\\|')) return '\\|';
  const isQuoted = /["']$/.test(option) || [`"${option}"`, `'${option}'`].some((text) => whole.includes(text));
  return option.includes('|') || isQuoted || (path.at(-1) !== 'value' && option === whole) ? '|' : undefined;
}

function rewriteOption({ object }: Container, { place }: Field, rewrite: (option: string) => string): void {
  const [whole, option] = [stringAt(object, place.path) ?? '', place.text ?? ''];
  setAt(object, place.path, whole.split(option).join(rewrite(option)));
}

/**
 * Adds the entries that a container's own list lacks where that stands, so it comes before any edit that moves a variable.
 * Returns their patterns. Nothing, if that cannot be done.
 */
export function extendJavaList(container: Container, entries: readonly string[]): string[] | undefined {
  const own = ownList(container);
  const missing = own ? missingIn(own, entries) : [];
  if (!own || missing.length === 0) return [];
  const whole = writtenIn(container, own);
  const separator = whole && separatorIn(whole, own.place);
  if (!separator) return undefined;
  const patterns = toNonProxyHosts(missing).filter((pattern) => !own.value.split('|').includes(pattern));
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

/** For a list that cannot be extended: whether it lacks entries without which the container is sure to fail. */
export function validateJavaList(container: Container, plan: WorkloadPlan, entries: readonly string[]): Diagnostic[] {
  const { command, environment, clients, clusterHosts } = container;
  const callsApi = apiUseOf(container, command) !== 'never' && !environment.variables.has('KUBERNETES_SERVICE_HOST');
  const forApi = callsApi ? entriesOf(plan.routes.filter(({ severity }) => severity === 'error')) : [];
  const required = ['annotation', 'command'].includes(clients.from) ? [...forApi, ...clusterHosts] : forApi;
  const own = ownList(container);
  if (!own || missingIn(own, required).length === 0) return [];
  const message =
    'has its own -Dhttp.nonProxyHosts, which cannot be extended in place. Calls within the cluster would go to the proxy, so Java is not given one.';
  const fix = `Move that property into the value of ${JAVA_VARIABLE}, or add ${toNonProxyHosts(missingIn(own, entries)).join('|')} to it.`;
  return [leftAlone(['proxy', 'noProxy'], aboutContainer(container, { id: 'own-java-list', message, fix }))];
}
