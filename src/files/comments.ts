/** Comments that acknowledge a rule, for the files that can have no annotation. */
import { ACKNOWLEDGE_PREFIX } from '../core/documents';
import type { SourceDocument } from './source';

const COMMENT = /(?<!\S)(?:#|;|\/\/|\{#-?|\{\{-? ?\/\*)[ \t]*cdk8s-noproxy\/acknowledge\.([\w-]*):?(.*)/g;

export function acknowledgementsIn(text: string): { rule: string; reason: string; offset: number }[] {
  if (!text.includes(ACKNOWLEDGE_PREFIX)) return [];
  return Array.from(text.matchAll(COMMENT), ({ index, 1: rule = '', 2: rest = '' }) => ({
    rule,
    reason: rest.replace(/(\*\/ ?-?\}\}|-?#\})\s*$/, '').trim(),
    offset: index,
  }));
}

export function rulesAcknowledgedIn(text: string): string[] {
  return acknowledgementsIn(text).flatMap(({ rule, reason }) => (reason ? rule : []));
}

/** By a comment in a document, or above the first line of its file that is none. */
export function rulesAcknowledgedFor({ source, text }: SourceDocument): string[] {
  const head = /^(?:[ \t]*(?:#.*)?[\r\n])*/.exec(source.text.slice(0, 4096))?.[0] ?? '';
  return [...rulesAcknowledgedIn(head), ...rulesAcknowledgedIn(text)];
}
