/** From names and values that stand together to the proxy settings among them. */
import type { Diagnostic, Field, Problem } from '../../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES, isProxyVariable, LIST_NAMES } from '../../../core/environment';
import { hasPassword } from '../../../core/network';
import { groupBy, hasPlaceholder, isFalse, replacePlaceholders } from '../../../core/values';
import { type DetectedSetting, type ListField, STAND_IN_ENTRY, underRule } from '../../../model';
import { NODE_CLIENTS } from '../../../model/reading/block';
import { differingCases, fieldOf, misspelledVariables } from '../../../model/reading/environment';
import { javaSetting, readJavaProperties, wrongProperties } from '../../../model/reading/java';
import { exposedPassword } from '../../../model/rules';
import { byParent, isBlockName, type Meaning, meaningOf, type Pair, type Purpose } from './pairs';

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
  /** The names are those of variables, and not a chart's own keys. */
  readonly isEnvironment?: boolean;
  /** The map that holds the pairs is named after the proxy. */
  readonly isBlock?: boolean;
}

/** A setting of which nothing is known but its values. */
const FRAGMENT = { isFragment: true, audience: 'unknown', prefix: '', commands: [], variables: new Map() } as const;
const NO_ROUTES = { platformEntries: [], clients: NODE_CLIENTS, routes: [] };

export function syntaxError(id: string, problem: Omit<Problem, 'id' | 'severity'> & Partial<Problem>): Diagnostic {
  return { rule: 'file-syntax', id, severity: 'error', ...problem };
}

/** What BOSH, Python, autoconf and the authors of samples leave to be filled in. */
const STAND_INS =
  /\(\([^()]{1,200}\)\)|(?<![${])\{[\w.-]{1,100}\}(?!\})|%\(\w+\)s|@[A-Z_]{3,}@|\[[a-z_:@ -]{3,60}\]|(?<=:)[a-z_-]{0,20}port\w{0,10}(?=\/?$)|(?<![a-z])x{3,}(?![a-z])|(?<![\w.])x(\.x){3}|\.\.\.|^[A-Z_-]{4,}$/g;

/** The same, with each of those as a placeholder that the rules know. */
export function withPlaceholders(value: string): string {
  const marked = value
    .replace(STAND_IN_ENTRY, () => '${unknown}')
    .replace(STAND_INS, () => '${unknown}')
    .replace(/(?<=:)[A-Z_]*PORT(?=\/?$)|(?<=:)[A-Z_]*PASS(WORD)?(?=@)|(?<![^,/@])\$[a-z_]\w*/g, () => '${unknown}');
  // An action that is longer than a placeholder may be, or that spans lines.
  return /\{%|\{\{/.test(replacePlaceholders(marked, '')) ? '${unknown}' : marked;
}

/** A URL, a host with a port, a domain name or an address. Not a version, which the package http-proxy has. */
const ADDRESS = /:\/\/|^https?[:;/]|^[^/]*:\d+\/?$|^[a-z][\w.-]*\.[a-z]+$|^\d+(\.\d+){3}$/i;

/** A key named `proxy` is often something else, and `httpProxy` sometimes. */
function fits({ name, value, items }: Pair, purpose: Purpose): boolean {
  if (value === undefined) return purpose !== 'both';
  if (purpose === 'list') return !isFalse(value) && !/^(true|yes|none|null|[\^~]?\d+\.\d+\.\d+)$/i.test(value);
  if (items) return false;
  if (purpose === 'both') return /^(https?|socks5h?):\/\/[^/]+\/?$/.test(value);
  if (hasPlaceholder(value)) return /prox/i.test(name) || value.includes(':');
  return value === '' || (isProxyVariable(name) ? /[:.]/ : ADDRESS).test(value);
}

/** Nothing, if the pair is no part of a proxy setting. */
function recognized(given: Pair, { isBlock, isDisabled }: Group): (Pair & Meaning)[] {
  const meaning = meaningOf(given.name, isBlock);
  if (!meaning) return [];
  // Only a password matters in a block that is turned off.
  const text = isDisabled && !hasPassword(given.value ?? '') ? '' : given.value;
  const value = text?.startsWith('ENC[') ? undefined : text && withPlaceholders(text);
  const pair = { ...given, ...meaning, value, ...(value !== text && { derived: true, items: undefined }) };
  return fits(pair, meaning.purpose) ? [pair] : [];
}

/** Go takes the upper case first. */
function chosen(pairs: readonly Pair[]): Pair | undefined {
  const set = pairs.filter(({ value }) => value !== '');
  return set.find(({ name }) => name === name.toUpperCase()) ?? set[0] ?? pairs[0];
}

function listOf(pairs: readonly Pair[], fallback: Pair, { label, isPartial = false }: Group): ListField {
  const list = chosen(pairs);
  const matching = fallback.name.replace(/^https?/i, (scheme) => (scheme.startsWith('H') ? 'NO' : 'no'));
  const name = list?.name ?? (isProxyVariable(fallback.name) ? matching : 'noProxy');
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
  const message =
    'Only the upper-case variables are set. Wget and apt ignore them, and so does curl for http:// URLs, so these bypass the proxy.';
  const fix = 'Set http_proxy, https_proxy and no_proxy too.';
  return [{ id: 'upper-case-only', severity: 'warning', message, fix, place: set[0].place }];
}

function validateNames(pairs: readonly Pair[], group: Group): Diagnostic[] {
  // A script may call its own variables whatever it likes.
  const shared = pairs.filter(({ name, isLocal }) => !isLocal || isProxyVariable(name));
  const variables = new Map(shared.map((pair) => [pair.name, pair]));
  const literal = new Map([...variables].filter(([, { value }]) => value && !hasPlaceholder(value)));
  return underRule('variable-name', [
    ...misspelledVariables({ variables }),
    ...[HTTP_NAMES, HTTPS_NAMES, LIST_NAMES].flatMap((names) => differingCases({ variables: literal }, names)),
    ...(group.isPartial ? [] : upperCaseOnly(pairs, group)),
  ]);
}

/** One for each prefix. The first gets the group's diagnostics. */
export function settingsIn(group: Group): DetectedSetting[] {
  const { id, label, service, file, commands = [], diagnostics = [], isDisabled = false, isEnvironment } = group;
  const latest = [...new Map(group.pairs.map((pair) => [pair.name, pair])).values()];
  const known = latest.flatMap((pair) => recognized(pair, group));
  const variables = new Map(latest.map(({ name, value }) => [name, value]));
  const lists = known.filter(({ purpose, value }) => purpose === 'list' && value !== '');
  const hasMore = lists.some(({ prefix }) => /(additional|extra|default|custom)$/.test(prefix));
  const [found, ...others] = [...groupBy(known, ({ prefix }) => prefix)].flatMap(([prefix, own]) => {
    const having = (purpose: Purpose): Pair[] => own.filter((pair) => pair.purpose === purpose);
    const both = having('both');
    const urlFor = (purpose: Purpose): Pair | undefined => chosen([...having(purpose), ...(isEnvironment ? [] : both)]);
    const [http, https] = [urlFor('http'), urlFor('https')];
    const [httpProxy, httpsProxy] = [http, https].map((url) => fieldOf(url ?? chosen(both)));
    const first = [https, http, ...own].find((pair) => pair && pair.value !== '') ?? (isDisabled ? own[0] : undefined);
    if (!first) return [];
    const noProxy = listOf(having('list'), first, group);
    // A lone URL may be for one call, and a chart may have a list of its own for it.
    const isLone = both.length === own.length || (!http && !https);
    const audience = isLone || isDisabled || (prefix !== '' && group.audience === 'pods') ? 'unknown' : group.audience;
    const isWhole = prefix === '' && audience !== 'unknown' && !group.isPartial && !group.isForOneCommand;
    const about = { id: `${id} ${prefix}`, label: label || first.name, place: first.place, takesSecret: true };
    const context = { audience, prefix, service, file, commands, variables } as const;
    const values = {
      httpProxy,
      httpsProxy,
      hiddenUrls: [http, https].some((pair) => pair && pair.value === undefined),
      noProxy: hasMore && prefix === '' ? { ...noProxy, incomplete: true } : noProxy,
      isFragment: !isWhole || !(httpProxy ?? httpsProxy),
      diagnostics: isEnvironment && prefix === '' ? validateNames(own, group) : [],
    };
    return { ...NO_ROUTES, ...about, ...context, ...values };
  });
  if (found) return [{ ...found, diagnostics: [...found.diagnostics, ...diagnostics] }, ...others];
  // A text whose every assignment is lost still has its diagnostics.
  const place = diagnostics[0]?.place;
  if (!place) return [];
  const noProxy = { label, text: '', place, incomplete: false, copies: [] };
  return [{ ...FRAGMENT, ...NO_ROUTES, id, label, place, noProxy, diagnostics }];
}

/** The same for names that may be dotted paths, as those of `helm --set` and of Argo CD's parameters are. */
export function settingsByParent(group: Group): DetectedSetting[] {
  return [...byParent(group.pairs)].flatMap(([parent, pairs]) => {
    const nested = parent !== '' && { isBlock: isBlockName(parent.split('.').at(-1)), diagnostics: [] };
    return settingsIn({ ...group, id: `${group.id} ${parent}`, pairs, ...nested });
  });
}

/** Those of the `-D` options in some texts, and of `more` properties, which win. */
export function javaSettings(texts: readonly Field[], label: string, more?: Map<string, Field>): DetectedSetting[] {
  if (!texts[0]) return [];
  const filled = new Map([...readJavaProperties(texts), ...(more ?? [])]);
  for (const [name, field] of filled) filled.set(name, { ...field, value: withPlaceholders(field.value) });
  const passwords = [...filled].flatMap(([name, field]) =>
    name.endsWith('.proxyPassword') && field.value && !hasPlaceholder(field.value) ? exposedPassword(field, true) : [],
  );
  const diagnostics = [
    ...underRule('java-properties', wrongProperties(filled)),
    ...underRule('exposed-credentials', passwords),
  ];
  const settings = javaSetting(filled, { name: label, label }, texts[0].place, () => []);
  return settings.map((setting) => ({ ...setting, ...FRAGMENT, diagnostics }));
}
