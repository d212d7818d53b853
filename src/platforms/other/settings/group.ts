/** From names and values that stand together to the proxy settings among them. */
import type { Diagnostic, Field, Place, Problem } from '../../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES, isProxyVariable, LIST_NAMES } from '../../../core/environment';
import { hasPassword } from '../../../core/network';
import { groupBy, hasPlaceholder, isFalse } from '../../../core/values';
import { type DetectedSetting, type ListField, type ProxySetting, underRule } from '../../../model';
import {
  differingCases,
  fieldOf,
  javaSetting,
  misspelledVariables,
  NODE_CLIENTS,
  wrongProperties,
} from '../../../model/reading';
import { exposedPassword } from '../../../model/rules';
import { meaningOf, type Purpose, withPlaceholders } from './names';
import type { Pair } from './pairs';

export interface Group extends Partial<Pick<DetectedSetting, 'service' | 'file' | 'commands' | 'diagnostics'>> {
  /** Stays the same when it is edited. */
  readonly id: string;
  readonly label: string;
  readonly pairs: readonly Pair[];
  readonly audience: DetectedSetting['audience'];
  /** What it lacks may be set elsewhere. */
  readonly isPartial?: boolean;
  /** Whoever set it knows what that command dials. */
  readonly isForOneCommand?: boolean;
  /** A switch beside it turns it off. */
  readonly isDisabled?: boolean;
}

/** A URL, a host with a port, a domain name or an address. Not a version, which the package http-proxy has. */
const ADDRESS = /:\/\/|^https?:|^[^/]*:\d+\/?$|^[a-z][\w.-]*\.[a-z]+$|^\d+(\.\d+){3}$/i;

/** A key named `proxy` is often something else, and `httpProxy` sometimes. */
function fits({ name, value, items }: Pair, purpose: Purpose): boolean {
  if (value === undefined) return purpose !== 'both';
  if (purpose === 'list') return !isFalse(value) && !/^(true|yes|none|null|[\^~]?\d+\.\d+\.\d+)$/i.test(value);
  if (items) return false;
  if (purpose === 'both') return /^(https?|socks5h?):\/\/[^/]+\/?$/.test(value);
  if (hasPlaceholder(value)) return /prox/i.test(name) || value.includes(':');
  return value === '' || (isProxyVariable(name) ? /[:.]/ : ADDRESS).test(value);
}

function normalized(pair: Pair): Pair {
  const value = pair.value?.startsWith('ENC[') ? undefined : pair.value && withPlaceholders(pair.value);
  return value === pair.value ? pair : { ...pair, value, derived: true, items: undefined };
}

/** Go takes the upper case first. */
function chosen(pairs: readonly Pair[]): Pair | undefined {
  const set = pairs.filter(({ value }) => value !== '');
  return set.find(({ name }) => name === name.toUpperCase()) ?? set[0] ?? pairs[0];
}

function listOf(pairs: readonly Pair[], fallback: Pair, { label, isPartial = false }: Group): ListField {
  const list = chosen(pairs);
  const name =
    list?.name ??
    (isProxyVariable(fallback.name)
      ? fallback.name.replace(/^https?/i, (scheme) => (scheme.startsWith('H') ? 'NO' : 'no'))
      : 'the list');
  const copies = pairs.filter(({ value }) => value === list?.value);
  const text = list?.value ?? '';
  return {
    label: label ? `${name} of ${label}` : name,
    text,
    place: (list ?? fallback).place,
    items: list?.items,
    incomplete: (list !== undefined && list.value === undefined) || hasPlaceholder(text) || (isPartial && text === ''),
    copies: copies.some(({ derived }) => derived) ? [] : copies.map(({ place }) => place),
  };
}

/** These read only the lower case. */
function upperCaseOnly(pairs: readonly Pair[], { audience, file = '', commands = [] }: Group): Problem[] {
  const set = pairs.filter(({ name, value }) => value !== '' && /^https?_proxy$/i.test(name));
  const isNeeded =
    /etc\/(environment|profile)/.test(file) || commands.some((line) => /^(wget|apt|apt-get) /.test(line));
  if (audience !== 'shell' || !isNeeded || !set[0] || set.some(({ name }) => name !== name.toUpperCase())) return [];
  const message = 'Only the upper case is set, which Wget and apt do not read, nor curl for plain HTTP.';
  return [
    {
      id: 'upper-case-only',
      severity: 'warning',
      message,
      fix: 'Set http_proxy, https_proxy and no_proxy too.',
      place: set[0].place,
    },
  ];
}

function nameSlips(pairs: readonly Pair[], group: Group): Diagnostic[] {
  const environment = { variables: new Map(pairs.map((pair) => [pair.name, pair])), partial: false };
  const literal = {
    ...environment,
    variables: new Map([...environment.variables].filter(([, { value }]) => value && !hasPlaceholder(value))),
  };
  const differing = [HTTP_NAMES, HTTPS_NAMES, LIST_NAMES].flatMap((names) => differingCases(literal, names));
  return underRule('variable-name', [
    ...misspelledVariables(environment),
    ...differing,
    ...(group.isPartial ? [] : upperCaseOnly(pairs, group)),
  ]);
}

/** Only a password matters in a block that is turned off. */
function disabled(pairs: readonly Pair[]): Pair[] {
  return pairs.map((pair) => (hasPassword(pair.value ?? '') ? pair : { ...pair, value: '' }));
}

/** `isEnvironment`: the names are those of variables, and not a chart's own keys. */
export function settingsIn(group: Group, isEnvironment: boolean, inBlock = false): DetectedSetting[] {
  const { id, label, audience, service, file, commands = [], isDisabled = false } = group;
  const latest = [...new Map(group.pairs.map((pair) => [pair.name, pair])).values()];
  const known = (isDisabled ? disabled(latest) : latest).flatMap((given) => {
    const meaning = meaningOf(given.name, inBlock);
    const pair = meaning && normalized(given);
    return pair && fits(pair, meaning.purpose) ? { ...pair, ...meaning } : [];
  });
  const variables = new Map(latest.map(({ name, value }) => [name, value]));
  const hasMore = known.some(
    ({ prefix, purpose, value }) =>
      purpose === 'list' && value !== '' && /(additional|extra|default|custom)$/.test(prefix),
  );
  const found = [...groupBy(known, ({ prefix }) => prefix)].flatMap(([prefix, own]): DetectedSetting[] => {
    const having = (purpose: Purpose): Pair[] => own.filter((pair) => pair.purpose === purpose);
    const [http, https] = [having('http'), having('https')].map((pairs) =>
      chosen([...pairs, ...(isEnvironment ? [] : having('both'))]),
    );
    const [httpProxy, httpsProxy] = [fieldOf(http ?? chosen(having('both'))), fieldOf(https ?? chosen(having('both')))];
    const first = [https, http, ...own].find((pair) => pair && pair.value !== '') ?? (isDisabled ? own[0] : undefined);
    if (!first) return [];
    const hiddenUrls = [http, https].some((pair) => pair && pair.value === undefined);
    const noProxy = listOf(having('list'), first, group);
    // A lone URL may be for one call, and a chart may have a list of its own for it.
    const isLone = own.every(({ purpose }) => purpose === 'both') || (!http && !https);
    const isFragment =
      prefix !== '' ||
      isLone ||
      isDisabled ||
      audience === 'unknown' ||
      group.isPartial === true ||
      group.isForOneCommand === true ||
      !(httpProxy ?? httpsProxy);
    const about = {
      id: `${id} ${prefix}`,
      label: label || first.name,
      place: first.place,
      prefix,
      service,
      file,
      commands,
      variables,
    };
    return [
      {
        ...about,
        audience: isLone || isDisabled || (prefix !== '' && audience === 'pods') ? 'unknown' : audience,
        httpProxy,
        httpsProxy,
        hiddenUrls,
        isFragment,
        noProxy: hasMore && prefix === '' ? { ...noProxy, incomplete: true } : noProxy,
        diagnostics: isEnvironment && prefix === '' ? nameSlips(own, group) : [],
        takesSecret: true,
        platformEntries: [],
        clients: NODE_CLIENTS,
        routes: [],
      },
    ];
  });
  return withSlips(found, group);
}

/** A text whose every assignment is lost has no setting but its slips. */
function withSlips([first, ...rest]: readonly DetectedSetting[], group: Group): DetectedSetting[] {
  const { diagnostics = [], id, label } = group;
  const [slip] = diagnostics;
  if (first) return [{ ...first, diagnostics: [...(first.diagnostics ?? []), ...diagnostics] }, ...rest];
  if (!slip?.place) return [];
  const noProxy = { label, text: '', place: slip.place, incomplete: false, copies: [] };
  return [
    asLoose({
      id,
      label,
      place: slip.place,
      noProxy,
      diagnostics,
      platformEntries: [],
      clients: NODE_CLIENTS,
      routes: [],
    }),
  ];
}

function asLoose(setting: ProxySetting): DetectedSetting {
  return { ...setting, isFragment: true, audience: 'unknown', prefix: '', commands: [], variables: new Map() };
}

export function javaSettings(properties: ReadonlyMap<string, Field>, label: string, place: Place): DetectedSetting[] {
  const filled = new Map(
    [...properties].map(([name, field]) => [name, { ...field, value: withPlaceholders(field.value) }]),
  );
  const passwords = [...filled].flatMap(([name, field]) =>
    name.endsWith('.proxyPassword') && field.value !== '' && !hasPlaceholder(field.value)
      ? exposedPassword(field, true)
      : [],
  );
  const diagnostics = [
    ...underRule('java-properties', wrongProperties(filled)),
    ...underRule('exposed-credentials', passwords),
  ];
  return javaSetting(filled, { name: label, label }, place, () => []).map((setting) =>
    asLoose({ ...setting, diagnostics }),
  );
}
