import { CLIENT_IDS } from '../clients';
import { ACKNOWLEDGE_PREFIX, ANNOTATION_PREFIX, ANNOTATIONS, annotationsOf, type Problem } from '../core/documents';
import { parseHost, parseRange, splitEntries } from '../core/network';
import { type Fault, hasPlaceholder, quote, suggest } from '../core/values';
import type { Rule } from '../model';
import { NODE_OSES } from '../platforms/kubeadm/trust-stores';

const KEYS: readonly string[] = Object.values(ANNOTATIONS);
const RANGES: readonly string[] = [
  ANNOTATIONS.loadBalancers,
  ANNOTATIONS.machines,
  ANNOTATIONS.supervisor,
  ANNOTATIONS.pods,
  ANNOTATIONS.services,
];
const HOSTS: readonly string[] = [
  ANNOTATIONS.apiHost,
  ANNOTATIONS.managementAppsDomain,
  ANNOTATIONS.infrastructureAppsDomain,
  ANNOTATIONS.serviceDomain,
];
const CHOICES: Readonly<Record<string, readonly string[]>> = {
  [ANNOTATIONS.apiVia]: ['direct', 'proxy'],
  [ANNOTATIONS.variableShape]: ['current', 'legacy'],
  [ANNOTATIONS.os]: NODE_OSES,
  [ANNOTATIONS.clients]: CLIENT_IDS,
};

function faultOf(key: string, value: unknown, ruleIds: readonly string[]): Fault | undefined {
  if (key.startsWith(ACKNOWLEDGE_PREFIX)) {
    const rule = key.slice(ACKNOWLEDGE_PREFIX.length);
    if (!ruleIds.includes(rule))
      return { message: `There is no rule ${quote(rule)} to acknowledge.`, fix: suggest(rule, ruleIds) };
    return typeof value === 'string' && value.trim()
      ? undefined
      : { message: `${rule} is not acknowledged without a reason.`, fix: 'Give the reason as the value.' };
  }
  if (!KEYS.includes(key)) return { message: `The annotation ${quote(key)} is not known.`, fix: suggest(key, KEYS) };
  if (typeof value !== 'string') return { message: `The value of ${key} is not a string.`, fix: 'Put it in quotes.' };
  const choices = CHOICES[key];
  const wrong = (hasPlaceholder(value) ? [] : splitEntries(value)).find((item) => {
    if (choices) return !choices.includes(item.slice(item.indexOf('=') + 1));
    return RANGES.includes(key) ? !parseRange(item) : HOSTS.includes(key) && !parseHost(item.replace(/^\*?\./, ''));
  });
  if (wrong === undefined) return undefined;
  const fix = choices
    ? suggest(wrong, choices)
    : RANGES.includes(key)
      ? 'Write CIDRs between commas.'
      : 'Write only the host.';
  return { message: `${key} cannot be ${quote(wrong)}, so it is passed over.`, fix };
}

export const invalidAnnotation: Rule = {
  id: 'invalid-annotation',
  summary:
    'An annotation under cdk8s-noproxy/ is misspelled, has a value that cannot be read, or acknowledges without a reason.',
  remedy: 'Correct it. Until then it is passed over.',
  check: ({ object }, { ruleIds }) =>
    Object.entries(annotationsOf(object)).flatMap(([key, value]): Problem[] => {
      const fault = key.startsWith(ANNOTATION_PREFIX) ? faultOf(key, value, ruleIds) : undefined;
      const prop = key.startsWith(ACKNOWLEDGE_PREFIX)
        ? ['acknowledge', key.slice(ACKNOWLEDGE_PREFIX.length)]
        : undefined;
      return fault
        ? [{ ...fault, severity: 'warning', place: { object, path: ['metadata', 'annotations', key] }, prop }]
        : [];
    }),
};
