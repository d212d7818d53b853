/** The general rules and the platforms' own, put together. */
import { GENERAL_ANNOTATIONS } from '../core/documents';
import { remembered, uniqueBy } from '../core/values';
import type { Platform, Rule, RuleContext, RuleDescription } from '../model';
import { GENERAL_RULES, GENERATOR_RULES, READER_RULES } from '../model/rules';
import { NEIGHBOUR_RULES, PLATFORMS } from '../platforms';

export const RULE_DESCRIPTIONS: readonly RuleDescription[] = uniqueBy(
  [
    ...GENERAL_RULES,
    ...PLATFORMS.flatMap(({ rules = [] }) => rules),
    ...NEIGHBOUR_RULES,
    ...READER_RULES,
    ...GENERATOR_RULES,
  ],
  ({ id }) => id,
);

/** The names that an annotation can use. */
export const KNOWN_NAMES: Pick<RuleContext, 'ruleIds' | 'annotations'> = {
  ruleIds: RULE_DESCRIPTIONS.map(({ id }) => id),
  annotations: PLATFORMS.reduce((all, { annotations }) => ({ ...all, ...annotations }), GENERAL_ANNOTATIONS),
};

/** One with a general rule's id takes that one's place. */
export function rulesOf(platform: Platform): readonly Rule[] {
  const all = (): Rule[] => [...GENERAL_RULES, ...(platform.rules ?? [])];
  return remembered(platform, 'rules', () => [
    ...new Map(all().map((rule) => [rule.id, rule])).values(),
    ...NEIGHBOUR_RULES,
  ]);
}
