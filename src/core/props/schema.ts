/** The building blocks of props. One schema gives a kind its TypeScript type, its checks and its JSON Schema. */
import * as z from 'zod';
import { isLabel, isObjectName } from '../documents';
import { type Cidr, hasHostBits, parseCidr, parseIp, parseRange } from '../network/address';
import { hostBitsSet, parseEntry, splitEntries } from '../network/entry';
import { asciiName, hostIn, isName, parseHost } from '../network/host';
import { showUrl } from '../network/proxy-url';
import { isMessage, type Message, quote } from '../values';

type DeepReadonly<T> = T extends readonly (infer Item)[]
  ? readonly DeepReadonly<Item>[]
  : T extends Record<string, unknown>
    ? { readonly [Key in keyof T]: DeepReadonly<T[Key]> }
    : T;

/** What a caller passes for a schema. */
export type PropsOf<Schema extends z.ZodType> = DeepReadonly<z.input<Schema>>;

export function report(context: z.RefinementCtx, fault: Message, path: (string | number)[] = []): void {
  context.addIssue({ code: 'custom', message: fault.message, params: fault, path });
}

type Refinement<T> = (value: T, context: z.RefinementCtx) => void;

/** For `superRefine`. */
export function refusing<T>(isRefused: (value: T) => unknown, fault: Message): Refinement<T> {
  return (value, context) => (isRefused(value) ? report(context, fault) : undefined);
}

/** For `superRefine`: no two items of a list may agree in all of these keys. */
export function distinctBy<Key extends string>(...keys: Key[]): Refinement<Record<Key, string>[]> {
  const fault = { id: 'duplicate', message: `An earlier item has the same ${keys.join(' and ')}.`, fix: 'Remove one.' };
  return (list, context) => {
    for (const [index, item] of list.entries())
      if (list.findIndex((other) => keys.every((key) => other[key] === item[key])) < index)
        report(context, fault, [index, ...keys.slice(0, 1)]);
  };
}

/** A string that `parse` turns into its canonical spelling, or refuses. */
export function parsed(parse: (text: string) => string | Message): z.ZodType<string, string> {
  return z.string().transform((text, context) => {
    const result = parse(text.trim());
    if (!isMessage(result)) return result;
    report(context, result);
    return z.NEVER;
  });
}

function invalidValue(id: string, text: string, cause: string, fix: string): Message {
  return { id, data: { value: showUrl(text) }, message: `${quote(showUrl(text))} is ${cause}.`, fix };
}

/** A string that passes a test. */
export function matching(test: (text: string) => boolean, what: string, fix: string): z.ZodType<string, string> {
  return parsed((text) => (test(text) ? text : invalidValue('bad-format', text, `not ${what}`, fix)));
}

export function spelledLike(example: string, what: string, pattern: RegExp): z.ZodType<string, string> {
  return matching((text) => pattern.test(text), what, `Write it as ${example}.`);
}

export const fileMode = spelledLike("'0644'", 'a file mode', /^[0-7]{3,4}$/);

export const text = matching((value) => value !== '', 'a usable value', 'Give a string that is not empty.');

export const label = matching(
  isLabel,
  'a valid name',
  'Use at most 63 lower-case letters, digits and hyphens, with no hyphen at either end.',
);

export const objectName = matching(isObjectName, 'a valid name', 'Use lower-case letters, digits, hyphens and dots.');

export const image = matching(
  (value) => /^[\w[][\w.:/@+[\]-]*$/.test(value) && !value.includes('://'),
  'an image reference',
  'Write it as registry.example.com/path:tag, without a scheme.',
);

export const absolutePath = matching(
  (value) => /^(\/[\w.@+-]+)+\/?$/.test(value),
  'an absolute path',
  'Write it as /etc/ssl/proxy, with letters, digits, dots and hyphens.',
);

export const port = z.int().min(1).max(65535);

export const host = parsed((value) => {
  const known = parseHost(value);
  if (known) return known;
  const fix = `Write only the host, such as ${hostIn(value) ?? 'api.example.com'}, with no scheme, port or final dot.`;
  return invalidValue('bad-host', value, 'neither a host name nor an address', fix);
});

export const domainName = parsed((value) => {
  const name = asciiName(value.replace(/^\*?\.|\.$/g, ''));
  if (isName(name) && isObjectName(name)) return name;
  return invalidValue('bad-domain', value, 'not a domain name', 'Write it as example.com.');
});

export const address = parsed(
  (value) => parseIp(value)?.text ?? invalidValue('bad-address', value, 'not an address', 'Write it as 172.20.0.1.'),
);

function canonicalRange(value: string, range: Cidr | undefined): string | Message {
  if (range) return hasHostBits(range) ? hostBitsSet(range) : range.text;
  const fix = 'Write one full address and a prefix length per item, such as 10.0.0.0/16 or fd01::/48.';
  return invalidValue('bad-cidr', value, 'not a CIDR', fix);
}

export const cidr = parsed((value) => canonicalRange(value, parseCidr(value)));

export const cidrs = z.array(cidr).min(1);

const cidrAsTyped = parsed((value) => {
  const range = parseCidr(value);
  return range ? `${range.written.text}/${range.prefix}` : canonicalRange(value, range);
});

/** With their host bits, if they have any: a running cluster's networks cannot be changed. */
export const cidrsAsTyped = z.array(cidrAsTyped).min(1);

/** CIDRs, or single addresses. */
export const ranges = z.array(parsed((value) => canonicalRange(value, parseRange(value))));

/** Entries as people type them: a list, or one string with any usual separator. */
export const entries = z.union([z.string(), z.array(z.string())]).transform((list, context) =>
  [list].flat().flatMap((item, index) => {
    const own = splitEntries(item).map(parseEntry);
    for (const fault of own.filter(isMessage)) report(context, fault, Array.isArray(list) ? [index] : []);
    return own.filter((entry) => typeof entry === 'string');
  }),
);

/** JSON that is passed on as it is. */
export const anyMap = z.record(z.string(), z.unknown());

export const acknowledgements = z.record(
  z.string().regex(/^[a-z0-9][a-z0-9-]{0,49}$/),
  matching((value) => value !== '', 'a reason', 'Say why the finding is acceptable here.'),
);
