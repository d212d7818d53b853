import type { Rule, RuleContext } from '..';
import { ACKNOWLEDGE_PREFIX, ANNOTATION_PREFIX, annotationsOf, type Problem } from '../../core/documents';
import { parseHost, parseRange, splitEntries } from '../../core/network';
import { hasPlaceholder, type Message, quote, suggest } from '../../core/values';

export function validateAcknowledgement(rule: string, reason: unknown, ids: readonly string[]): Message | undefined {
  const data = { rule };
  const unknown = `There is no rule ${quote(rule)} to acknowledge.`;
  if (!ids.includes(rule)) return { id: 'unknown-rule', data, message: unknown, fix: suggest(rule, ids) };
  if (typeof reason === 'string' && reason.trim()) return undefined;
  const message = `${rule} is not acknowledged without a reason.`;
  return { id: 'no-reason', data, message, fix: 'Give the reason as the value.' };
}

function validateAnnotation(key: string, value: unknown, { annotations: known }: RuleContext): Message | undefined {
  const invalid = (id: string, message: string, fix: string): Message => ({ id, data: { key }, message, fix });
  const kind = known[key];
  if (!kind)
    return invalid('unknown-key', `The annotation ${quote(key)} is not known.`, suggest(key, Object.keys(known)));
  if (typeof value !== 'string')
    return invalid('not-a-string', `The value of ${key} is not a string.`, 'Put it in quotes.');
  const wrong = (hasPlaceholder(value) || kind === 'text' ? [] : splitEntries(value)).find((item) => {
    if (typeof kind === 'object') return !kind.includes(item.slice(item.indexOf('=') + 1));
    return kind === 'range' ? !parseRange(item) : !parseHost(item.replace(/^\*?\./, ''));
  });
  if (wrong === undefined) return undefined;
  const usual = kind === 'range' ? 'Write CIDRs, separated by commas.' : 'Write only the host.';
  const fix = typeof kind === 'object' ? suggest(wrong, kind) : usual;
  return invalid('invalid-value', `${key} cannot be ${quote(wrong)}, so it is ignored.`, fix);
}

export const invalidAnnotation: Rule = {
  id: 'invalid-annotation',
  summary:
    'An annotation under cdk8s-noproxy/ is misspelled, has a value that cannot be read, or acknowledges without a reason.',
  remedy: 'Correct it. Until then it is ignored.',
  checksPatches: true,
  check: ({ object }, context) =>
    Object.entries(annotationsOf(object)).flatMap(([key, value]): Problem[] => {
      if (!key.startsWith(ANNOTATION_PREFIX)) return [];
      const rule = key.startsWith(ACKNOWLEDGE_PREFIX) ? key.slice(ACKNOWLEDGE_PREFIX.length) : undefined;
      const [invalid, prop] =
        rule === undefined
          ? [validateAnnotation(key, value, context)]
          : [validateAcknowledgement(rule, value, context.ruleIds), ['acknowledge', rule]];
      const place = { object, path: ['metadata', 'annotations', key] };
      return invalid ? [{ ...invalid, severity: 'warning', place, prop }] : [];
    }),
};
