/** A fix as a unified diff, which `patch` takes unless a secret had to be hidden in it. */
import { structuredPatch } from 'diff';
import { hideLogins, redact } from '../core/network';
import { printable } from '../core/values';
import { isHarmlessFile } from '../files/harmless/lines';
import { isHarmlessValue, isHostOrRange } from '../files/harmless/values';
import type { Source } from '../files/source';
import { yaml } from '../files/yaml';

/** The keys whose values say what an object is, or belong to a proxy setting. */
const KNOWN_KEY = /^(apiVersion|kind|name|namespace|image|path|cidr|type|https?|(https?|no)_?proxy)$/i;

const WORDS = /[^\s,;"'[\]{}]+/g;

/** A line of YAML that is known to hold no secret. A `value` may be that of any variable, so it must be hosts or a proxy. */
function isHarmless(line: string): boolean {
  const [, key = '', value = ''] = /^[\s-]*(?:"?([\w./-]+)"?:(?: |$))?\s*(.*?),?\s*$/.exec(line) ?? [];
  const bare = value.replace(/^[|>]-?$|^[[\]{}]+$/, '').replace(/^["'[]+|["'\]]+$/g, '');
  if (bare === '') return true;
  if (key === '' && !/^[#;]/.test(bare) && isHarmlessFile(bare, '')) return true;
  if (KNOWN_KEY.test(key) || key === '') return isHarmlessValue(key, bare) && (key !== '' || isHosts(bare));
  return key === 'value' && isHosts(bare);
}

function isHosts(text: string): boolean {
  const pieces = text.replace(/^https?:\/\//, '').split(/[,;| ]+/);
  const others = pieces.filter((piece) => !isHostOrRange(piece));
  return others.length < pieces.length && others.every((piece) => /^[*.]*[a-z\d.*-]*$/.test(piece));
}

/** Of a changed line that may hold more than the setting, only its key and the words that differ from its other version. */
function changedPart(line: string, others: readonly string[]): string {
  const known = new Set(others.flatMap((other) => other.match(WORDS) ?? []));
  const [key = ''] = /^[\s-]*([\w./-]+: )?/.exec(line) ?? [];
  const own = (line.slice(key.length).match(WORDS) ?? []).filter((word) => !known.has(word));
  return `${key}${['***', ...own.map((word) => (others.length > 0 && !isHostOrRange(word) ? '***' : redact(word)))].join(' ')}`;
}

export function formatPatch(source: Source, text: string): string {
  const hunksWith = (context: number): ReturnType<typeof structuredPatch>['hunks'] =>
    structuredPatch('', '', source.text, text, '', '', { context }).hunks;
  const wide = hunksWith(3);
  const isKnown = (line: string): boolean => line.startsWith('\\') || isHarmless(line.slice(1));
  // However it looks, the value of another variable may be its password.
  const isOfProxy = (line: string, index: number, all: readonly string[]): boolean =>
    !/^ [\s-]*"?value"?:/.test(line) || /name"?: *"?(https?|no)_proxy\b/i.test(all[index - 1] ?? '');
  const isOpen =
    source.format === yaml &&
    !/kind"?: *["']?Secret\b/.test(source.text) &&
    wide.every(({ lines }) => lines.every(isKnown) && lines.every(isOfProxy));
  const safe = (line: string, _: number, all: readonly string[]): string => {
    const others = all.flatMap((other) => (other[0] === line[0] ? [] : other.slice(1)));
    const shown = line.slice(1).replace(/(?<=:\/\/)[^\s"'@]+@/g, '');
    // What is only added is ours.
    if (others.length === 0 && line.startsWith('+')) return `+${redact(line.slice(1))}`;
    if (isKnown(line)) return line;
    return line.charAt(0) + (isHarmless(shown) ? hideLogins(line.slice(1)) : changedPart(line.slice(1), others));
  };
  const hunks = (isOpen ? wide : hunksWith(0)).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    // An empty side is given by the line before it.
    `@@ -${oldStart - (oldLines ? 0 : 1)},${oldLines} +${newStart - (newLines ? 0 : 1)},${newLines} @@`,
    ...(isOpen ? lines : lines.map(safe)),
  ]);
  const name = source.name.replaceAll('\\', '/').replace(/^\.?\//, '');
  const lines = [`--- a/${name}`, `+++ b/${name}`, ...hunks];
  return lines.map((line) => `${line.replace(/[^\t\r]+|\r(?!$)/g, printable)}\n`).join('');
}
