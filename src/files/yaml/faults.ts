/** Why a text is not the YAML that it was meant to be. No message quotes the text, which may be secret. */
import { YAMLException } from 'js-yaml';
import { groupOf } from '../../core/documents';
import { type Message, hasPlaceholder, isMap, quote, stringAt, TOO_DEEP, TOO_EXPANDED } from '../../core/values';
import { PLATFORMS } from '../../platforms';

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
