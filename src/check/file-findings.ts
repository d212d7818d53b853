/** What is said of a file's text, and not of its objects: above all, that it sets a proxy which nothing has checked. */
import type { Analysis } from '../audit/analyze';
import { placesOf } from '../audit/read';
import { KNOWN_NAMES } from '../audit/rules';
import { type Diagnostic, FILE_KIND, objectsIn, rootOf } from '../core/documents';
import { mentionsProxy, proxySettingIn } from '../core/environment';
import { formatPath, isMap, MAX_TEXT, type Message, stringsIn } from '../core/values';
import { acknowledgementsIn, rulesAcknowledgedIn } from '../files/comments';
import { dumpOf, type Input } from '../files/input';
import type { ParsedFile } from '../files/parse';
import { howToRender } from '../files/skipped';
import { isOurFleet, type SourceDocument } from '../files/source';
import { spanIn } from '../files/spans';
import { maySetProxy, oversizedFieldOf } from '../model/reading';
import { validateAcknowledgement } from '../model/rules';

/** A finding about a file, at an offset in its text. */
type FileProblem = Message & Pick<Diagnostic, 'rule' | 'severity'> & { readonly offset: number };

const NOT_JUDGED = { rule: 'not-judged', severity: 'info' } as const;

const BY_HAND = 'Check the manifests or node files that get this value, or leave this file out with --exclude.';

function unchecked(id: string, offset: number, why: string, fix = BY_HAND): FileProblem {
  return { ...NOT_JUDGED, id, message: `This file sets a proxy, but was not checked: ${why}.`, fix, offset };
}

/** The scripts and zipped files that are past the limit, whatever else was checked of their document. */
function oversizedIn({ text, value, offset }: SourceDocument): FileProblem[] {
  const objects = text.includes('gz') ? [...objectsIn(value)] : [];
  const zipped = objects.map(({ object }) => oversizedFieldOf(object)).find(Boolean);
  const isLong =
    text.length > MAX_TEXT && stringsIn(value).some(([, each]) => each.length > MAX_TEXT && mentionsProxy(each));
  if (!zipped && !isLong) return [];
  const what = zipped ? `The zipped ${formatPath(zipped)}` : 'A script or a string in this file';
  const message = `${what} is larger than the limit of 1 MiB, so a proxy setting in it may not have been checked.`;
  return [{ ...NOT_JUDGED, id: 'too-large', message, fix: 'Move the proxy settings into a smaller file.', offset }];
}

function uncheckedIn(file: ParsedFile, checked: ReadonlySet<unknown>): FileProblem[] {
  const { source, documents, unread, isTemplate, testPath } = file;
  const oversized = documents.flatMap(oversizedIn);
  if (oversized.length > 0 || source.isIncidental || testPath) return oversized;
  if (unread) {
    const offset = proxySettingIn(source.text, 'any');
    return offset === undefined
      ? []
      : [unchecked('unread-file', offset, unread, isTemplate ? howToRender(source) : BY_HAND)];
  }
  for (const { text, value, offset } of documents.filter((document) => !checked.has(document))) {
    const at = proxySettingIn(text, 'literal');
    if (at === undefined || (isMap(value) && !maySetProxy(value)) || isOurFleet(value)) continue;
    return [unchecked('unknown-shape', offset + at, 'the setting is written in a form that is not supported')];
  }
  return [];
}

function repeatedKeys({ source, offset, text, repeatsKeys }: SourceDocument): FileProblem[] {
  const at = repeatsKeys && !source.isIncidental ? source.format.lostSettingIn?.(text) : undefined;
  if (at === undefined) return [];
  const message =
    'This key is repeated further down in the same map. Only the last one counts, so the proxy setting under this one is lost.';
  const fix = 'Merge the two into one key.';
  return [{ rule: 'repeated-key', id: 'lost-setting', severity: 'warning', message, fix, offset: offset + at }];
}

function invalidComments(text: string): FileProblem[] {
  return acknowledgementsIn(text).flatMap(({ rule, reason, offset }) => {
    const invalid = validateAcknowledgement(rule, reason, KNOWN_NAMES.ruleIds);
    return invalid ? { ...invalid, rule: 'invalid-annotation', severity: 'warning', offset } : [];
  });
}

export function fileFindings(input: Input, { topologies }: Analysis): Pick<Analysis, 'diagnostics' | 'acknowledged'> {
  const objects = topologies.flatMap(({ object, parts, settings }) =>
    settings.length > 0 ? [object, ...parts, ...placesOf(settings).map((place) => place.object)] : [],
  );
  // The documents in which some setting was found.
  const checked = new Set(objects.map((object) => input.origins.get(rootOf(object))?.document));
  let acknowledged = 0;
  const diagnostics = input.files.flatMap((file) => {
    const { source, documents } = file;
    // What a dump has beyond its clusters and workloads are operators' copies of their settings.
    const unchecked = dumpOf(input, source.name) === undefined ? uncheckedIn(file, checked) : [];
    const all = [...unchecked, ...documents.flatMap(repeatedKeys), ...invalidComments(source.text)];
    const accepted = all.length > 0 ? rulesAcknowledgedIn(source.text) : [];
    const open = all.filter(({ rule }) => !accepted.includes(rule));
    acknowledged += all.length - open.length;
    const object = { kind: FILE_KIND, name: source.name };
    return open.map(({ offset, ...problem }) => ({ ...problem, object, span: spanIn(source, offset) }));
  });
  return { diagnostics, acknowledged };
}
