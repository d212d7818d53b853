/** A proxy that is configured through environment variables, in a container or a systemd unit. */
import { isLive, type ProxySetting, type Route, STAND_IN_ENTRY, underRule } from '..';
import type { Field, Manifest, Place, Problem } from '../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES, isProxyVariable, LIST_NAMES } from '../../core/environment';
import { entriesIn, formatPath, hasPlaceholder, type Path, stringAt, valueAt } from '../../core/values';
import { type ClientId, CLIENTS } from '../clients';

export interface Variable {
  /** Absent when it lies in an object that is not in the input. */
  readonly value?: string;
  readonly place: Place;
  /** The value was put together from other variables, so its text cannot be edited. */
  readonly derived?: boolean;
}

export interface Environment {
  readonly variables: ReadonlyMap<string, Variable>;
  /** More variables come from an object that is not in the input. */
  readonly partial: boolean;
}

type Variables = Pick<Environment, 'variables'>;

export function fieldOf(variable: Variable | undefined): Field | undefined {
  return variable?.value ? { value: variable.value, place: variable.place } : undefined;
}

/** The first of some names that is set and not empty. */
export function firstSet({ variables }: Environment, names: readonly string[]): string | undefined {
  return names.find((name) => variables.has(name) && variables.get(name)?.value !== '');
}

/** The variable from which a client takes its list. */
export function listVariable(environment: Environment, client: ClientId): string | undefined {
  const { variables, emptyHides } = CLIENTS[client];
  if (emptyHides) return variables.list.find((name) => environment.variables.has(name));
  return firstSet(environment, variables.list);
}

export function hasProxyUrl(environment: Environment): boolean {
  return firstSet(environment, [...HTTP_NAMES, ...HTTPS_NAMES]) !== undefined;
}

/** The setting as some clients, which read the same variables, see it. Nothing, without a proxy URL. */
export function settingFrom(
  environment: Environment,
  clients: readonly ClientId[],
  { id, label, place, routes }: Pick<ProxySetting, 'id' | 'label' | 'place' | 'routes'>,
): ProxySetting[] {
  const [client = 'go'] = clients;
  const read = CLIENTS[client].variables;
  const get = (name: string | undefined): Variable | undefined => environment.variables.get(name ?? '');
  const [http, https] = [HTTP_NAMES, HTTPS_NAMES].map((names) => {
    const preferred = [...read.http, ...read.https].filter((name) => (names as readonly string[]).includes(name));
    return get(firstSet(environment, [...preferred, ...names]));
  });
  if (!http && !https) return [];
  const name = listVariable(environment, client);
  const list = get(name);
  const text = list?.value ?? '';
  const copies = LIST_NAMES.flatMap((other) => get(other) ?? []).filter(({ value }) => list && value === list.value);
  const isToBeFilled = text.search(STAND_IN_ENTRY) >= 0 && !isLive(place.object);
  const noProxy = {
    label: `${name ?? read.list[0] ?? LIST_NAMES[0]} of ${label}`,
    text,
    place: list?.place ?? (https ?? http)?.place ?? place,
    incomplete: list ? list.value === undefined || hasPlaceholder(text) || isToBeFilled : environment.partial,
    copies: copies.some(({ derived }) => derived) ? [] : copies.map((copy) => copy.place),
  };
  const hiddenUrls =
    [http, https].some((url) => url && url.value === undefined) || (environment.partial && !(http && https));
  const values = { httpProxy: fieldOf(http), httpsProxy: fieldOf(https), hiddenUrls, noProxy };
  return [{ id: `${id} ${client}`, label, place, ...values, platformEntries: [], clients, routes, takesSecret: true }];
}

/** The variables of a map, or of a list of `{name, value}`, that can refer to nothing else. */
export function environmentAt(object: Manifest, path: Path): Environment {
  const variables = entriesIn(valueAt(object, path)).map(([key, item]): [string, Variable] => {
    const own = typeof key === 'number' ? [...path, key, 'value'] : [...path, key];
    const name = typeof key === 'number' ? (stringAt(item, ['name']) ?? '') : key;
    const value = valueAt(item, ['valueFrom']) ? undefined : (stringAt(object, own) ?? '');
    return [name, { value, place: { object, path: own } }];
  });
  return { variables: new Map(variables), partial: false };
}

/** Gets the list, and whether HTTPS has a proxy. */
type RoutesFor = (list: string, hasHttps: boolean) => readonly Route[];

/** The setting that a Go program finds in the variables at a path. */
export function variablesAt(object: Manifest, path: Path, routesFor: RoutesFor): ProxySetting[] {
  const environment = environmentAt(object, path);
  const list = environment.variables.get(listVariable(environment, 'go') ?? '')?.value ?? '';
  const routes = routesFor(list, firstSet(environment, HTTPS_NAMES) !== undefined);
  const label = formatPath(path);
  const diagnostics = underRule('variable-name', misspelledVariables(environment));
  const settings = settingFrom(environment, ['go'], { id: label, label, place: { object, path }, routes });
  return settings.map((setting) => ({ ...setting, diagnostics, takesSecret: false }));
}

/** Whichever client is to read them. */
export function misspelledVariables({ variables }: Variables): Problem[] {
  return [...variables].flatMap(([name, { place }]): Problem[] => {
    const meant = name.replace(/^(https?|no)[-_. ]?prox(y|ies)$/i, '$1_proxy');
    const exact = isProxyVariable(name) && [name.toUpperCase(), name.toLowerCase()].includes(name);
    if (exact || !isProxyVariable(meant) || variables.has(meant.toUpperCase()) || variables.has(meant.toLowerCase()))
      return [];
    const message = `No common HTTP client reads a variable named ${name}.`;
    const fix = `Set ${meant.toUpperCase()} and ${meant.toLowerCase()}.`;
    return [{ id: 'misspelled', data: { variable: name }, severity: 'warning', message, fix, place }];
  });
}

export function differingCases({ variables }: Variables, names: readonly [upper: string, lower: string]): Problem[] {
  const [upper, lower] = names.map((name) => variables.get(name));
  if (upper?.value === undefined || lower?.value === undefined || upper.value === lower.value) return [];
  const message = `${names[0]} and ${names[1]} differ. Go reads the upper-case one, and most other clients read the lower-case one.`;
  const [data, fix] = [{ variable: names[0] }, 'Give both the same value.'];
  return [{ id: 'differing-cases', data, severity: 'warning', message, fix, place: lower.place }];
}
