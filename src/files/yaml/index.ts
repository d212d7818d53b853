/** Why a text is not the YAML that it was meant to be. No message quotes the text, which may be secret. */
import { YAMLException } from 'js-yaml';
import { type Diagnostic, groupOf } from '../../core/documents';
import { TEMPLATE_NAME } from '../../core/environment';
import {
  type Budget,
  hasPlaceholder,
  isMap,
  loadYaml,
  type Message,
  quote,
  rangesOfDocuments,
  stringAt,
  TOO_DEEP,
  TOO_EXPANDED,
} from '../../core/values';
import { PLATFORMS } from '../../platforms';
import {
  type Format,
  isFleet,
  losesBytes,
  positionAt,
  type Source,
  type SourceDocument,
  UNDECODABLE,
  unreadableAt,
} from '../source';

/** The offset is within the text. After some faults the file's other documents cannot be trusted either. */
export type FaultAt = Message & { readonly offset: number; readonly isWholeFile?: boolean };

/** An action of Helm, Jinja or Handlebars where a line or a value starts. Cloud-init's own are no sign of a template. */
const ACTION = /^[ \t]*(?:- +)*(?:[\w./"-]+: +)?(?:\{\{(?! ?(?:ds\.|local_hostname))|\{%)/m;

function templateAt(offset: number): FaultAt {
  const fix = 'Render it first, as in: helm template . | cdk8s-noproxy check -';
  return { id: 'template', message: 'this is a template, not YAML.', fix, offset, isWholeFile: true };
}

/** What comes along when YAML is copied from a web page or a chat. */
const PASTED: readonly (readonly [id: string, pattern: RegExp, cause: string, fix: string])[] = [
  ['markdown-fence', /^```/m, 'is a Markdown fence', 'Remove it.'],
  ['no-break-space', /:\u00a0|^ *\u00a0/m, 'has a no-break space', 'Type an ordinary one.'],
];

export function parseFault(text: string, error: unknown): FaultAt {
  if (error instanceof RangeError) return { ...TOO_DEEP, offset: 0 };
  if (!(error instanceof YAMLException)) throw error;
  const offset = Math.min(error.mark?.position ?? 0, text.length);
  if (error.reason.includes('maxDepth')) return { ...TOO_DEEP, offset };
  if (error.reason.includes('MergeKeys')) return { ...TOO_EXPANDED, offset };
  if (ACTION.test(text)) return templateAt(text.search(ACTION));
  for (const [id, pattern, cause, fix] of PASTED)
    if (pattern.test(text))
      return { id, message: `not valid YAML: this line ${cause}.`, fix, offset: text.search(pattern) };
  if (/(^\s*-|:) +\*[.,]/.test(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset + 1)))
    return {
      id: 'unquoted-wildcard',
      message: 'not valid YAML: a value that starts with an asterisk is an alias.',
      fix: 'Put it in quotes, or write the wildcard as a leading dot.',
      offset,
    };
  const cause = error.reason.replace(/ "[^"]*"$|: .*/s, '');
  return { id: 'invalid-yaml', message: `not valid YAML: ${cause}.`, fix: 'Correct it there or just above.', offset };
}

/** Whether an apiVersion is of the core group, or of the same domain as a type that some platform reads. */
function isReadGroup(apiVersion: string): boolean {
  const domainOf = (group: string): string => group.split('.').slice(-2).join('.');
  const groups = PLATFORMS.flatMap(({ readers }) =>
    Object.keys(readers).flatMap((type) => /\.(.+)/.exec(type)?.[1] ?? []),
  );
  return apiVersion === 'v1' || groups.map(domainOf).includes(domainOf(groupOf(apiVersion)));
}

/** For text that parses, but that would be passed over in silence. */
export function valueFault(text: string, value: unknown): FaultAt | undefined {
  // `{{ x }}` is also valid YAML: a map whose key is a map.
  if (text.includes('{{') && JSON.stringify(value ?? null).includes('"[object Object]":'))
    return templateAt(text.indexOf('{{'));
  const kind = stringAt(value, ['kind']);
  if (kind === undefined || /^(?![A-Z]{7,}$)[A-Z][A-Za-z0-9]*$/.test(kind) || hasPlaceholder(kind)) return undefined;
  if (!isMap(value) || !isMap(value.metadata) || !isReadGroup(stringAt(value, ['apiVersion']) ?? '')) return undefined;
  const message = `${quote(kind)} cannot be a kind of ${String(value.apiVersion)}.`;
  const fix = 'Spell it as the API does, such as StatefulSet.';
  return { id: 'misspelled-kind', data: { kind }, message, fix, offset: Math.max(0, text.search(/^[ \t]*"?kind"?:/m)) };
}

/** A file with more broken documents than this is not YAML at all. */
const MAX_FAULTS = 20;

/** A syntax tree takes about a hundred times its text. */
const LARGEST_SEARCHED = 512 * 1024;

/** Kubernetes takes the last of two equal keys. A fleet file is ours, and there it is a mistake. */
function loadAsKubernetes(text: string): Pick<SourceDocument, 'value' | 'repeatsKeys'> {
  try {
    return { value: loadYaml(text, { uniqueKeys: true }) };
  } catch (error) {
    const value = loadYaml(text);
    if (isFleet(value)) throw error;
    return { value, repeatsKeys: true };
  }
}

function parseDocument(source: Source, text: string, budget: Budget): Partial<SourceDocument> & { fault?: FaultAt } {
  let loaded;
  try {
    loaded = loadAsKubernetes(text);
  } catch (error) {
    return { fault: parseFault(text, error) };
  }
  const tooLarge = budget.takeExpansion(loaded.value, text);
  if (tooLarge) return { fault: { ...tooLarge, isWholeFile: true, offset: 0 } };
  // Any value of a fleet file may end up in the output.
  if (isFleet(loaded.value) && losesBytes(source, loaded.value))
    return { fault: { ...UNDECODABLE, offset: text.indexOf('\ufffd') } };
  return { ...loaded, fault: valueFault(text, loaded.value) };
}

const parse: Format['parse'] = (source, budget) => {
  const documents: SourceDocument[] = [];
  const unreadable: Diagnostic[] = [];
  for (const [offset, end] of rangesOfDocuments(source.text)) {
    if (unreadable.length >= MAX_FAULTS) break;
    const text = source.text.slice(offset, end);
    const { value, repeatsKeys, fault } = parseDocument(source, text, budget);
    if (fault)
      unreadable.push(unreadableAt({ file: source.name, line: positionAt(source, offset + fault.offset).line }, fault));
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
    text.length > LARGEST_SEARCHED ? undefined : (require('./locate') as typeof import('./locate')).lostSettingIn(text),
  offsetOf: (...given) => (require('./locate') as typeof import('./locate')).offsetOf(...given),
  rewrite: (...given) => (require('./rewrite') as typeof import('./rewrite')).rewriteDocument(...given),
};
