/** YAML and JSON: a file's documents, or why it does not parse. No message quotes the text, which may be secret. */
import { YAMLException } from 'js-yaml';
import { type Diagnostic, groupOf } from '../../core/documents';
import { TEMPLATE_NAME } from '../../core/environment';
import type { Message } from '../../core/values/errors';
import { isMap, stringAt } from '../../core/values/json';
import { type Budget, TOO_DEEP, TOO_EXPANDED } from '../../core/values/limits';
import { hasPlaceholder, quote } from '../../core/values/text';
import { loadYaml, rangesOfDocuments } from '../../core/values/yaml';
import { PLATFORMS } from '../../platforms';
import { bytesLostIn, type Format, isFleet, positionAt, type SourceDocument, unreadableAt } from '../source';
import { howToRender } from '../skipped';

/** The offset is within the document. After some faults the file's other documents cannot be trusted either. */
type ParseError = Message & { readonly offset: number; readonly isWholeFile?: boolean };

/** A file with more broken documents than this is not YAML at all. */
const MAX_ERRORS = 20;

/** A syntax tree takes about a hundred times its text. */
const LARGEST_SEARCHED = 512 * 1024;

/** An action of Helm, Jinja or Handlebars where a line or a value starts. Cloud-init's own are no sign of a template. */
const ACTION = /^[ \t]*(?:- +)*(?:[\w./"-]+: +)?(?:\{\{(?! ?(?:ds\.|local_hostname))|\{%)/m;

function templateAt(offset: number): ParseError {
  return { id: 'template', message: 'this is a template, not YAML.', fix: '', offset, isWholeFile: true };
}

/** What comes along when YAML is copied from a web page or a chat. */
const PASTED = [
  ['markdown-fence', /^```/m, 'is a Markdown fence', 'Remove it.'],
  ['no-break-space', /:\u00a0|^ *\u00a0/m, 'has a no-break space', 'Replace it with an ordinary space.'],
] as const;

function explainError(text: string, error: unknown): ParseError {
  if (error instanceof RangeError) return { ...TOO_DEEP, offset: 0 };
  if (!(error instanceof YAMLException)) throw error;
  const offset = Math.min(error.mark?.position ?? 0, text.length);
  const invalid = (id: string, cause: string, fix: string, at = offset): ParseError => {
    return { id, message: `not valid YAML: ${cause}.`, fix, offset: at };
  };
  if (error.reason.includes('maxDepth')) return { ...TOO_DEEP, offset };
  if (error.reason.includes('MergeKeys')) return { ...TOO_EXPANDED, offset };
  if (ACTION.test(text)) return templateAt(text.search(ACTION));
  for (const [id, pattern, cause, fix] of PASTED)
    if (pattern.test(text)) return invalid(id, `this line ${cause}`, fix, text.search(pattern));
  if (/(^\s*-|:) +\*[.,]/.test(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset + 1))) {
    const fix = 'Put it in quotes, or write the wildcard as a leading dot.';
    return invalid('unquoted-wildcard', 'a value that starts with an asterisk is an alias', fix);
  }
  return invalid(
    'invalid-yaml',
    error.reason.replace(/ "[^"]*"$|: .*/s, ''),
    'Correct this line, or the one above it.',
  );
}

/** The API groups of the types that some platform reads. */
export const READ_GROUPS = PLATFORMS.flatMap(({ readers }) =>
  Object.keys(readers).flatMap((type) => /\.(.+)/.exec(type)?.[1] ?? []),
);

/** For text that parses, but that would be passed over in silence. */
function validateValue(text: string, value: unknown, budget: Budget): ParseError | undefined {
  const tooLarge = budget.takeExpansion(value, text);
  if (tooLarge) return { ...tooLarge, offset: 0, isWholeFile: true };
  // `{{ x }}` is also valid YAML: a map whose key is a map.
  if (text.includes('{{') && JSON.stringify(value ?? null).includes('"[object Object]":'))
    return templateAt(text.indexOf('{{'));
  const kind = stringAt(value, ['kind']);
  if (kind === undefined || /^(?![A-Z]{7,}$)[A-Z][A-Za-z0-9]*$/.test(kind) || hasPlaceholder(kind)) return undefined;
  if (!isMap(value) || !isMap(value.metadata)) return undefined;
  const domainOf = (group: string): string => group.split('.').slice(-2).join('.');
  const isRead = value.apiVersion === 'v1' || READ_GROUPS.map(domainOf).includes(domainOf(groupOf(value.apiVersion)));
  if (!isRead) return undefined;
  const message = `${quote(kind)} cannot be a kind of ${String(value.apiVersion)}, so the API server refuses the object.`;
  const fix = 'Write the kind in upper camel case, as in StatefulSet.';
  return { id: 'misspelled-kind', data: { kind }, message, fix, offset: Math.max(0, text.search(/^[ \t]*"?kind"?:/m)) };
}

/** Kubernetes takes the last of two equal keys. A fleet file is ours, and there it is a mistake. */
function load(text: string, uniqueKeys = true): { value?: unknown; repeatsKeys?: boolean; error?: ParseError } {
  try {
    return { value: loadYaml(text, { uniqueKeys }), repeatsKeys: !uniqueKeys };
  } catch (error) {
    const lenient = uniqueKeys ? load(text, false) : undefined;
    return lenient && !isFleet(lenient.value) ? lenient : { error: explainError(text, error) };
  }
}

const parse: Format['parse'] = (source, budget) => {
  const [documents, unreadable]: [SourceDocument[], Diagnostic[]] = [[], []];
  for (const [offset, end] of rangesOfDocuments(source.text)) {
    if (unreadable.length >= MAX_ERRORS) break;
    const text = source.text.slice(offset, end);
    const { value, repeatsKeys, error } = load(text);
    const found = error ?? validateValue(text, value, budget);
    const fault = found?.id === 'template' ? { ...found, fix: howToRender(source) } : found;
    // Any value of a fleet file may end up in the output.
    const lost = !fault && isFleet(value) && bytesLostIn(source, offset, value);
    if (fault) unreadable.push(unreadableAt(source.name, fault, positionAt(source, offset + fault.offset).line));
    else if (lost) unreadable.push(lost);
    else if (value != null) documents.push({ source, offset, text, value, repeatsKeys });
    if (fault?.isWholeFile) return { documents: [], unreadable };
  }
  return { documents, unreadable };
};

/* eslint-disable @typescript-eslint/no-require-imports -- the parser that knows positions is slow to load, and seldom needed */
export const yaml: Format = {
  files: /\.(ya?ml|json)$|(^|[/\\])Kustomization$/i,
  claims: (name, text) =>
    !TEMPLATE_NAME.test(name) && /^(#cloud-config|(#.*\r?\n|---\r?\n)*apiVersion: )/.test(text.slice(0, 4096)),
  parse,
  lostSettingIn: (text) =>
    text.length > LARGEST_SEARCHED ? undefined : (require('./syntax') as typeof import('./syntax')).lostSettingIn(text),
  offsetOf: (...given) => (require('./syntax') as typeof import('./syntax')).offsetOf(...given),
  rewrite: (...given) => (require('./rewrite') as typeof import('./rewrite')).rewriteDocument(...given),
};
