/** The general rules and the platforms' own, put together. */
import { GENERAL_ANNOTATIONS } from '../core/documents';
import { uniqueBy } from '../core/values';
import type { Platform, Rule, RuleContext, RuleDescription } from '../model';
import { GENERAL_RULES, GENERATOR_RULES, READER_RULES } from '../model/rules';
import { PLATFORMS } from '../platforms';

export const RULE_DESCRIPTIONS: readonly RuleDescription[] = uniqueBy(
  [...GENERAL_RULES, ...PLATFORMS.flatMap(({ rules = [] }) => rules), ...READER_RULES, ...GENERATOR_RULES],
  ({ id }) => id,
);

/** The names that an annotation can use. */
export const KNOWN_NAMES: Pick<RuleContext, 'ruleIds' | 'annotations'> = {
  ruleIds: RULE_DESCRIPTIONS.map(({ id }) => id),
  annotations: PLATFORMS.reduce((all, { annotations }) => ({ ...all, ...annotations }), GENERAL_ANNOTATIONS),
};

const RULES = new Map(
  PLATFORMS.map(({ id, rules = [] }) => [
    id,
    [...new Map([...GENERAL_RULES, ...rules].map((rule) => [rule.id, rule])).values()],
  ]),
);

export function rulesOf({ id }: Platform): readonly Rule[] {
  return RULES.get(id) ?? GENERAL_RULES;
}
