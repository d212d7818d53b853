import type { Rule, RuleContext } from '..';
import { ACKNOWLEDGE_PREFIX, ANNOTATION_PREFIX, annotationsOf, type Problem } from '../../core/documents';
import { parseHost, parseRange, splitEntries } from '../../core/network';
import { hasPlaceholder, type Message, quote, suggest } from '../../core/values';

export function acknowledgementFault(rule: string, reason: unknown, ruleIds: readonly string[]): Message | undefined {
  if (!ruleIds.includes(rule))
    return { message: `There is no rule ${quote(rule)} to acknowledge.`, fix: suggest(rule, ruleIds) };
  return typeof reason === 'string' && reason.trim()
    ? undefined
    : { message: `${rule} is not acknowledged without a reason.`, fix: 'Give the reason as the value.' };
}

function faultOf(key: string, value: unknown, { ruleIds, annotations }: RuleContext): Message | undefined {
  if (key.startsWith(ACKNOWLEDGE_PREFIX))
    return acknowledgementFault(key.slice(ACKNOWLEDGE_PREFIX.length), value, ruleIds);
  const kind = annotations[key];
  if (!kind)
    return { message: `The annotation ${quote(key)} is not known.`, fix: suggest(key, Object.keys(annotations)) };
  if (typeof value !== 'string') return { message: `The value of ${key} is not a string.`, fix: 'Put it in quotes.' };
  const wrong = (hasPlaceholder(value) || kind === 'text' ? [] : splitEntries(value)).find((item) => {
    if (typeof kind === 'object') return !kind.includes(item.slice(item.indexOf('=') + 1));
    return kind === 'range' ? !parseRange(item) : !parseHost(item.replace(/^\*?\./, ''));
  });
  if (wrong === undefined) return undefined;
  const usual = kind === 'range' ? 'Write CIDRs between commas.' : 'Write only the host.';
  const fix = typeof kind === 'object' ? suggest(wrong, kind) : usual;
  return { message: `${key} cannot be ${quote(wrong)}, so it is passed over.`, fix };
}

export const invalidAnnotation: Rule = {
  id: 'invalid-annotation',
  summary:
    'An annotation under cdk8s-noproxy/ is misspelled, has a value that cannot be read, or acknowledges without a reason.',
  remedy: 'Correct it. Until then it is passed over.',
  judgesParts: true,
  check: ({ object }, context) =>
    Object.entries(annotationsOf(object)).flatMap(([key, value]): Problem[] => {
      const fault = key.startsWith(ANNOTATION_PREFIX) ? faultOf(key, value, context) : undefined;
      const prop = key.startsWith(ACKNOWLEDGE_PREFIX)
        ? ['acknowledge', key.slice(ACKNOWLEDGE_PREFIX.length)]
        : undefined;
      return fault
        ? [{ ...fault, severity: 'warning', place: { object, path: ['metadata', 'annotations', key] }, prop }]
        : [];
    }),
};
