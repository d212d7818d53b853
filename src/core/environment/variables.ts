export const HTTP_NAMES = ['HTTP_PROXY', 'http_proxy'] as const;
export const HTTPS_NAMES = ['HTTPS_PROXY', 'https_proxy'] as const;
export const LIST_NAMES = ['NO_PROXY', 'no_proxy'] as const;

export interface ProxyValues {
  readonly httpProxy?: string;
  readonly httpsProxy?: string;
  readonly noProxy?: string;
}

/** The variables in both letter cases, as each case has clients that read only it. */
export function proxyVariables({ httpProxy, httpsProxy, noProxy }: ProxyValues): Record<string, string> {
  const pairs = (names: readonly string[], value: string | undefined): [string, string][] =>
    value === undefined ? [] : names.map((name) => [name, value]);
  const urls = [...pairs(HTTP_NAMES, httpProxy), ...pairs(HTTPS_NAMES, httpsProxy)];
  return Object.fromEntries([...urls, ...pairs(LIST_NAMES, noProxy)]);
}

/** A file with one line for each of those variables. */
export function variableLines(values: ProxyValues, line: (name: string, value: string) => string): string {
  return Object.entries(proxyVariables(values))
    .map(([name, value]) => `${line(name, value)}\n`)
    .join('');
}

export function isProxyVariable(name: string): boolean {
  return /^(https?|no)_proxy$/i.test(name);
}

/** `NAME=value` in a text. */
export interface Assignment {
  readonly name: string;
  /** As its author meant it, even where its reader would drop it. */
  readonly value: string;
  /** Its text, from the name to the end of the value, and where that starts. */
  readonly source: string;
  readonly at: number;
}

export const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** An assignment's text without the quotes around the whole, or the one at its end. */
export function withoutOuterQuotes(source: string, at: number): { source: string; at: number } {
  return { source: source.replace(/^["']|["']$/g, ''), at: /^["']/.test(source) ? at + 1 : at };
}

/** Not this package's own name, which stands in every user's package.json. */
const NAME = String.raw`(?<!cdk8s-)(?:https?|no|all)[_.-]?prox(?:y|ies)`;
/** With another word before it, such as Kafka's `restProxyUrl`, it is mostly the address of a reverse proxy. */
const SINGLE = String.raw`(?<=^|[^\w-]|--|(?:corp|corporate|cluster|egress|global|outbound|forward|system)[_-]?)proxy[_.-]?(?:host|url|server)|(?<![\w-])proxy(?!:\w)`;
/** `_PROXY` and `_proxy` in base64, at each of its three offsets; and what hides them altogether. */
const ENCODED = String.raw`X1BST1hZ|9QUk9YW|fUFJPWF|X3Byb3h5|9wcm94e|fcHJveH|compression"?: ?"?gzip`;

const MENTION = new RegExp(
  String.raw`${NAME}|cdk8s-noproxy(?:/| synth\.)|systemproxy|(?:corp|corporate|cluster|egress|global|outbound)[_-]proxy|proxy[_.-]?(?:https?|host|url|server|config|ca|env|settings)|(?<![\w-])proxy["'\\]{0,2} ?[:=]|::proxy|${ENCODED}`,
  'i',
);

/** Most texts fail this, which takes a fraction of the time. */
const QUICK = new RegExp(`prox|${ENCODED}`, 'i');

/** Told without parsing the text. Not kube-proxy or oauth2-proxy, which are no proxies of this kind. */
export function mentionsProxy(text: string): boolean {
  return QUICK.test(text) && MENTION.test(text);
}

const IS = String.raw`\w{0,12}["'\]]{0,2}(?:[ \t]{0,40}[:=]|["']?,?\s{1,80}["']?(?:value|default)["']?:)[ \t]{0,40}`;
const ADDRESS = String.raw`["']?(?:[a-z][a-z\d]{2,6}://[\w[]|[\w-]{1,63}[\w.-]{0,200}:\d)`;
const LITERAL = [
  `(?:${NAME}|${SINGLE})${IS}${ADDRESS}`,
  `(?:${NAME}|::proxy|https?\\.proxy)[ \\t]{1,9}${ADDRESS}`,
  String.raw`no[_.-]?proxy${IS}(?:\s{1,80}- )?["'[]{0,2}(?:localhost|\*?\.[a-z]|\d{1,3}\.\d|[\w.-]{1,200},[\w.])`,
  String.raw`https?\.proxyHost ?= ?\w`,
].join('|');
const SETTINGS = {
  literal: new RegExp(LITERAL, 'gi'),
  any: new RegExp(
    String.raw`${LITERAL}|(?:${NAME}|proxyHost)${IS}(?!(?:""|''|\[\]|\{\}?|null|true|false|~)?(?:,|\s{0,40}(?:$|\}|#))|\{ ?"?(?:type|description)\b)\S`,
    'gim',
  ),
};

/** Where a text first sets a proxy, outside comments. `any` also counts a value that a template fills in. */
export function proxySettingIn(text: string, which: keyof typeof SETTINGS): number | undefined {
  for (const { index } of text.matchAll(SETTINGS[which])) {
    const before = text.slice(Math.max(0, index - 400), index);
    if (!/(^|\s)(#(?!@)|\/\/ )/.test(before.split(/[\r\n]/).at(-1) ?? '')) return index;
  }
  return undefined;
}

/** What is encoded, and a block with short keys, may be one too. */
const MAY_BE_URL = new RegExp(String.raw`${ENCODED}|\bhttps?"?: *["']?https?://`);

/** Whether a text gives a proxy, and not only a list of exceptions. */
export function hasProxyUrlIn(text: string): boolean {
  return MAY_BE_URL.test(text) || proxySettingIn(text.replace(/no[_.-]?proxy/gi, ''), 'any') !== undefined;
}
