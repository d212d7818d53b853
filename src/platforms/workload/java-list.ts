/** A container's own `http.nonProxyHosts` outside JAVA_TOOL_OPTIONS. The JVM lets it win over one that we would put there. */
import type { Field, Manifest } from '../../core/documents';
import { hasPlaceholder, namedItem, sameJson, setAt, stringAt } from '../../core/values';
import { java, JAVA_VARIABLE, toNonProxyHosts } from '../../model/clients/java';
import type { Container } from './read';

const PROPERTY = 'http.nonProxyHosts';

/** The option as the workload itself spells it, and the argument or the variable's value that it stands in. */
function writtenIn(object: Manifest, { place }: Field): { option: string; whole: string } | undefined {
  const whole = place.object === object ? stringAt(object, place.path) : undefined;
  return place.text && whole?.includes(place.text) ? { option: place.text, whole } : undefined;
}

/** Nothing, if it has none, if that cannot be read, or if it is edited with the rest of JAVA_TOOL_OPTIONS. */
function ownList(object: Manifest, { path, environment, javaProperties }: Container): Field | undefined {
  const own = javaProperties.get(PROPERTY);
  if (!own || hasPlaceholder(own.value)) return undefined;
  const variable = environment.variables.get(JAVA_VARIABLE)?.place;
  const isInVariable = variable?.object === own.place.object && sameJson(variable.path, own.place.path);
  const isEditable = namedItem(object, [...path, 'env'], JAVA_VARIABLE)
    ? writtenIn(object, own)
    : own.place.object.kind !== 'Secret';
  return isInVariable && isEditable ? undefined : own;
}

/** Those of some entries that the container's own list sends to the proxy. */
export function missingInJavaList(object: Manifest, container: Container, entries: readonly string[]): string[] {
  const own = ownList(object, container);
  if (!own) return [];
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

/** Adds entries where the list stands, and returns their patterns. Nothing, if that cannot be done. */
export function extendJavaList(
  object: Manifest,
  container: Container,
  entries: readonly string[],
): string[] | undefined {
  const own = ownList(object, container);
  const written = own && writtenIn(object, own);
  if (!written) return undefined;
  const { option, whole } = written;
  const separator = separatorIn(option, whole, own.place.path.at(-1) !== 'value');
  if (!separator) return undefined;
  const patterns = toNonProxyHosts(entries).filter((pattern) => !own.value.split('|').includes(pattern));
  const added = patterns.map((pattern) => separator + pattern).join('');
  const extended = option.replace(/["']?$/, (quote) => added + quote);
  setAt(
    object,
    own.place.path,
    whole.replaceAll(option, () => extended),
  );
  return patterns;
}

/** Takes out the patterns that an earlier run added. */
export function shortenJavaList(object: Manifest, container: Container, patterns: readonly string[]): void {
  const own = ownList(object, container);
  const written = own && writtenIn(object, own);
  if (!written || patterns.length === 0) return;
  const shortened = written.option.replace(/\\?\|([^\\|"']*)/g, (item, pattern: string) =>
    patterns.includes(pattern) ? '' : item,
  );
  setAt(
    object,
    own.place.path,
    written.whole.replaceAll(written.option, () => shortened),
  );
}
