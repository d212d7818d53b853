/** A login that a tool fills in on its way to the cluster: what can go wrong with it, and what a policy cannot deliver. */
import { annotation, LOGIN_SECRET, type Manifest, nestingOf, type Problem } from '../../core/documents';
import { splitProxyUrl } from '../../core/network';
import { entriesIn, formatPath, isMap, type Path, sameJson, series, valueAt } from '../../core/values';
import { eachSetting, type Effect, extend, isLive, type Rule, urlFields } from '../../model';
import { unfilledPlaceholder } from '../../model/rules';

export const unfilledLogin: Rule = extend(
  unfilledPlaceholder,
  eachSetting((setting) =>
    urlFields(setting)
      .flatMap(({ value, place }): Problem[] => {
        const { userinfo = '-' } = splitProxyUrl(value);
        const at = { place, prop: ['proxy', 'credentials'], fix: unfilledLogin.remedy };
        if (/^:?$/.test(userinfo)) {
          const message = "The proxy's login is empty, probably because a variable was not set.";
          return [{ ...at, id: 'empty', severity: 'warning', message }];
        }
        if (isLive(place.object)) return [];
        if (!/\{\{.*\bfromSecret\b/.test(userinfo) || nestingOf(place.object) || annotation(place.object, LOGIN_SECRET))
          return [];
        const message = "The proxy's login is an ACM template, which nothing resolves outside a policy.";
        const fix =
          "Use credentials: { secretName, deliver: 'acm-policy' }, unless another tool puts this object into a policy.";
        return [{ ...at, id: 'outside-policy', severity: 'warning', message, fix }];
      })
      .slice(0, 1),
  ),
);

/** `musthave` adds to maps and lists, and knows an item only by its name. */
function removedPaths(old: unknown, next: unknown, path: Path): Path[] {
  if (next === undefined) return old === undefined ? [] : [path];
  return entriesIn(old).flatMap(([key, item]) => {
    if (!Array.isArray(next)) return removedPaths(item, valueAt(next, [key]), [...path, key]);
    const isSame = (other: unknown): boolean =>
      isMap(item) && item.name ? item.name === valueAt(other, ['name']) : sameJson(item, other);
    return removedPaths(item, next.find(isSame), [...path, key]);
  });
}

/** A live object also has what controllers have written, so nothing is known to be removed from it. */
export function keptByPolicy(before: Manifest, after: Manifest): Effect[] {
  const removed =
    annotation(after, LOGIN_SECRET) && !isLive(before) ? removedPaths(before.spec, after.spec, ['spec']) : [];
  const reason = `An ACM Policy never removes a field, so the running object keeps its ${series(removed.map(formatPath))}. Remove that by hand, once the Policy is applied.`;
  return removed.length > 0 ? [{ impact: 'not-delivered', reason }] : [];
}
