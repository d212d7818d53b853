/** Which syntax a text that is no YAML has, and the simplest of them: the env file. */
import type { Assignment } from './variables';

type Dialect = 'unit' | 'env' | 'shell' | 'properties';

const BY_NAME: readonly (readonly [RegExp, Dialect])[] = [
  [/\.(ba|z|k)?sh$|(^|\/)\.?(bash_|z)?profile$|(^|\/)(bash)?\.(bashrc|zshrc|envrc)$/i, 'shell'],
  [/(Docker|Container)file(\.[\w-]+)?$/i, 'shell'],
  [/\.service$|\.service\.d\/[^/]+$/, 'unit'],
  [/(^|[/.-])env(\.[\w-]+)?$|(^|\/)environment(\.d\/[^/]+)?$|(^|\/)etc\/(default|sysconfig)\/[^/]+$/, 'env'],
  [/\.properties$/, 'properties'],
];

/** The ending of a template, whose text is not yet what its reader gets. */
export const TEMPLATE_NAME = /\.(j2|jinja2?|te?mpl(ate)?|tpl|gotmpl|erb|tftpl|in|sample|example|dist)$/i;

/** One that is there to be copied and filled in. Not machine-template.yaml, which is named after its kind. */
export const SAMPLE_NAME = /([._-](example|sample)|\.(te?mpl(ate)?|tpl|dist))(\.(ya?ml|json|env|conf|sh))?$/i;

/** By its name, or else by its first lines. */
export function dialectOf(path: string, text: string): Dialect | undefined {
  if (TEMPLATE_NAME.test(path) || /\.(ya?ml|json)$/i.test(path)) return undefined;
  const named = BY_NAME.find(([pattern]) => pattern.test(path.replaceAll('\\', '/')))?.[1];
  if (named) return named;
  const head = text.slice(0, 4096);
  if (/^#!.*\b(ba|da|z|k)?sh\b/.test(head)) return 'shell';
  const lines = head.split(/[\r\n]+/).filter((line) => !/^\s*([#;]|$)/.test(line));
  const [first = ''] = lines;
  if (/^\s*(\[(Unit|Service|Manager)\]|Environment\s*=)/i.test(first))
    return head.includes('[Container]') ? undefined : 'unit';
  if (/^\s*(export |-D\w)/.test(first)) return 'shell';
  if (!/^\s*[A-Za-z_]\w*=/.test(first)) return undefined;
  return lines.slice(0, -1).every((line) => /^\s*\w+=/.test(line)) ? 'env' : 'shell';
}

/** A `NAME=value` line. The same bytes mean different things to their readers. */
export interface EnvLine extends Assignment {
  /** Everything after the `=`, as Kustomize and `docker run --env-file` take it. */
  readonly verbatim: string;
  readonly isExported: boolean;
  /** White space stands before the `=`. */
  readonly isSpaced: boolean;
}

/** `value` is without the quotes around it, and without a comment after those. */
export function parseEnvFile(content: string): EnvLine[] {
  const lines = content.matchAll(/^([ \t]*(export[ \t]+)?)(([A-Za-z_]\w*)([ \t]*)=(.*))$/gm);
  return [...lines].map((match) => {
    const [, lead = '', exported, line = '', name = '', space, verbatim = ''] = match;
    const [quoted, quote, inner = ''] = /^\s*(["'])(.*?)\1(?=\s*$|\s+#)/.exec(verbatim) ?? [];
    const value = quote ? (quote === '"' ? inner.replace(/\\(["\\])/g, '$1') : inner) : verbatim.trim();
    const source = quoted ? line.slice(0, line.length - verbatim.length + quoted.length - 1) : line.trimEnd();
    const at = match.index + lead.length;
    return { name, value, verbatim, source, at, isExported: Boolean(exported), isSpaced: Boolean(space) };
  });
}
