/** What is said of a file's text, and not of its objects: above all, that it sets a proxy which nothing has judged. */
import type { Analysis } from '../audit/analyze';
import { KNOWN_NAMES } from '../audit/rules';
import { type Diagnostic, FILE_KIND, objectsIn, rootOf } from '../core/documents';
import { mentionsProxy, proxySettingIn } from '../core/environment';
import { formatPath, isMap, MAX_TEXT, stringsIn } from '../core/values';
import { acknowledgementsIn, rulesAcknowledgedIn } from '../files/comments';
import type { Input } from '../files/input';
import type { ParsedFile } from '../files/parse';
import { isOurFleet, type Source, type SourceDocument } from '../files/source';
import { spanIn } from '../files/spans';
import { type Topology, urlFields } from '../model';
import { maySetProxy, oversizedFieldOf } from '../model/reading';
import { validateAcknowledgement } from '../model/rules';

function findingAt(source: Source, offset: number, rest: Omit<Diagnostic, 'span' | 'object'>): Diagnostic {
  return { ...rest, span: spanIn(source, offset), object: { kind: FILE_KIND, name: source.name } };
}

function unjudged(source: Source, offset: number, id: string, why: string): Diagnostic {
  const message = `This file sets a proxy, and was not judged: ${why}.`;
  const fix =
    'Check what is made of it, as in: helm template . | cdk8s-noproxy check -, or leave it out with --exclude.';
  return findingAt(source, offset, { rule: 'not-judged', id, severity: 'info', message, fix });
}

/** The documents in which some setting was found. */
function judgedDocuments({ origins }: Input, topologies: readonly Topology[]): Set<SourceDocument | undefined> {
  const objects = topologies
    .filter(({ settings }) => settings.length > 0)
    .flatMap(({ object, parts, settings }) => [
      object,
      ...parts,
      ...settings.flatMap((setting) => [setting.noProxy, ...urlFields(setting)].map(({ place }) => place.object)),
    ]);
  return new Set(objects.map((object) => origins.get(rootOf(object))?.document));
}

/** The scripts and zipped files that are past the limit, whatever else was judged of their documents. */
function oversizedIn({ source, documents }: ParsedFile): Diagnostic[] {
  return documents.flatMap(({ text, value, offset }) => {
    const zipped = text.includes('gz')
      ? [...objectsIn(value)].map(({ object }) => oversizedFieldOf(object)).find(Boolean)
      : undefined;
    const isLong =
      text.length > MAX_TEXT && stringsIn(value).some(([, each]) => each.length > MAX_TEXT && mentionsProxy(each));
    if (!zipped && !isLong) return [];
    const what = zipped ? `The zipped ${formatPath(zipped)}` : 'A script or a text here';
    const message = `${what} is larger than the limit of 1 MiB, so a proxy setting in it may not have been judged.`;
    const fix = 'Move the proxy settings into a smaller file.';
    return findingAt(source, offset, { rule: 'not-judged', id: 'too-large', severity: 'info', message, fix });
  });
}

function unjudgedIn(file: ParsedFile, judged: ReadonlySet<unknown>): Diagnostic[] {
  const { source, documents, unread } = file;
  const oversized = oversizedIn(file);
  if (oversized.length > 0) return oversized;
  if (source.isIncidental) return [];
  if (unread) {
    const offset = proxySettingIn(source.text, 'any');
    return offset === undefined ? [] : [unjudged(source, offset, 'unread-file', unread)];
  }
  return documents
    .filter((document) => !judged.has(document))
    .flatMap(({ text, value, offset }) => {
      const at = proxySettingIn(text, 'literal');
      if (at === undefined || (isMap(value) && !maySetProxy(value)) || isOurFleet(value)) return [];
      return unjudged(source, offset + at, 'unknown-shape', 'the setting has no shape that is read');
    })
    .slice(0, 1);
}

function repeatedKeys({ source, offset, text, repeatsKeys }: SourceDocument): Diagnostic[] {
  const at = repeatsKeys && !source.isIncidental ? source.format.lostSettingIn?.(text) : undefined;
  if (at === undefined) return [];
  const message =
    'This key stands again further down in its map, and only the last one counts, so the proxy setting under it is lost.';
  const fix = 'Join the two.';
  return [
    findingAt(source, offset + at, { rule: 'repeated-key', id: 'lost-setting', severity: 'warning', message, fix }),
  ];
}

function invalidComments(source: Source): Diagnostic[] {
  return acknowledgementsIn(source.text).flatMap(({ rule, reason, offset }) => {
    const fault = validateAcknowledgement(rule, reason, KNOWN_NAMES.ruleIds);
    return fault ? findingAt(source, offset, { ...fault, rule: 'invalid-annotation', severity: 'warning' }) : [];
  });
}

export function fileFindings(
  input: Input,
  topologies: readonly Topology[],
): Pick<Analysis, 'diagnostics' | 'acknowledged'> {
  const judged = judgedDocuments(input, topologies);
  let acknowledged = 0;
  const diagnostics = input.files.flatMap((file) => {
    const all = [...unjudgedIn(file, judged), ...file.documents.flatMap(repeatedKeys), ...invalidComments(file.source)];
    const accepted = all.length > 0 ? rulesAcknowledgedIn(file.source.text) : [];
    const open = all.filter(({ rule }) => !accepted.includes(rule));
    acknowledged += all.length - open.length;
    return open;
  });
  return { diagnostics, acknowledged };
}
