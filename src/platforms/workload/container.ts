/** Writes the proxy into one container, and keeps what the container has of its own. */
import type { Manifest } from '../../core/documents';
import { LIST_NAMES } from '../../core/environment';
import { type Json, listAt, namedItem, type Path, setAt, stringAt, unique, upsert, valueAt } from '../../core/values';
import { JAVA_VARIABLE, toJavaOptions } from '../../model/clients/java';
import { commaSeparated } from '../../model/clients/model';
import { firstSet } from '../../model/reading';
import type { Container } from './read';

/** The `value` or `valueFrom` of a variable. */
export type Source = { readonly value: string } | { readonly valueFrom: Json };

interface ContainerEditor {
  /** Sets each name that is not set. If one of them is, the others get its value, so that all clients agree. */
  fill(names: readonly string[], source: Source): void;
  /** Adds to the container's own list, in both letter cases, and returns the entries that it had. */
  addEntries(entries: readonly string[]): string[];
  addJavaProperties(properties: Readonly<Record<string, string>>): void;
  addFolders(name: string, folders: string): void;
}

export function editContainer(object: Manifest, { path, environment, javaProperties }: Container): ContainerEditor {
  const env: Path = [...path, 'env'];
  const itemOf = (name: string): unknown => valueAt(object, namedItem(object, env, name) ?? ['']);
  const put = (name: string, source: Source): void => upsert(object, env, { name, ...source });

  /** The text to build on. A value from another object is moved to a variable that the new value refers to. */
  const ownText = (name: string): string => {
    const item = itemOf(name);
    const valueFrom = valueAt(item, ['valueFrom']);
    const inherited = environment.variables.get(name);
    if (!valueFrom && item) return stringAt(item, ['value']) ?? '';
    if (!valueFrom) return inherited?.place.object.kind === 'Secret' ? `$(${name})` : (inherited?.value ?? '');
    const moved = `OWN_${name}`;
    setAt(object, env, [{ name: moved, valueFrom }, ...listAt(object, env)]);
    return `$(${moved})`;
  };

  return {
    fill(names, source) {
      const own = firstSet(environment, names);
      const item = own === undefined ? undefined : itemOf(own);
      const valueFrom = valueAt(item, ['valueFrom']) as Json | undefined;
      const shared =
        own === undefined ? source : valueFrom ? { valueFrom } : { value: stringAt(item, ['value']) ?? `$(${own})` };
      for (const name of names) if (firstSet(environment, [name]) === undefined) put(name, shared);
    },
    addEntries(entries) {
      // One that only repeats the other, as `no_proxy: $(NO_PROXY)` does, has no entries of its own.
      const repeats = (text: string, name: string): boolean =>
        LIST_NAMES.some((other) => other !== name && text === `$(${other})`);
      const own = LIST_NAMES.flatMap((name) => {
        const text = ownText(name);
        return repeats(text, name) ? [] : commaSeparated(text);
      });
      // To most clients `*` means "everything" only as the whole value.
      const value = own.includes('*') ? '*' : unique([...own, ...entries]).join(',');
      for (const name of LIST_NAMES) put(name, { value });
      return unique(own);
    },
    addJavaProperties(properties) {
      const ownProxy = (scheme: string): boolean => javaProperties.has(`${scheme}.proxyHost`);
      const added = Object.entries(properties).filter(
        ([name]) => !javaProperties.has(name) && !(name.endsWith('.proxyPort') && ownProxy(name.split('.')[0] ?? '')),
      );
      let text = ownText(JAVA_VARIABLE);
      const own = javaProperties.get('http.nonProxyHosts');
      if (own?.place.text !== undefined) {
        const hosts = unique([...own.value.split('|'), ...(properties['http.nonProxyHosts']?.split('|') ?? [])]).join(
          '|',
        );
        if (hosts !== own.value)
          text = text.replace(own.place.text, () => toJavaOptions({ 'http.nonProxyHosts': hosts }));
      }
      const value = [text, toJavaOptions(Object.fromEntries(added))].filter(Boolean).join(' ');
      if (value !== '') put(JAVA_VARIABLE, { value });
    },
    addFolders(name, folders) {
      const [ours = ''] = folders.split(':');
      const own = ownText(name);
      put(name, { value: own === '' ? folders : unique([...own.split(':'), ours]).join(':') });
    },
  };
}

export function mountVolume(
  object: Manifest,
  spec: Path,
  container: Path,
  name: string,
  configMap: Json,
  mountPath: string,
): void {
  upsert(object, [...spec, 'volumes'], { name, configMap });
  upsert(object, [...container, 'volumeMounts'], { name, mountPath, readOnly: true });
}
