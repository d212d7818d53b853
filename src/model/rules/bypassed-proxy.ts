import { describeRoute, isByPlatform, type Outcome, placeOfPiece, type Rule } from '..';
import { atMost, type Problem } from '../../core/documents';
import { showUrl } from '../../core/network';
import { capitalize, quote } from '../../core/values';

function problemOf(outcome: Outcome): Problem {
  const {
    route,
    goes,
    entry,
    setting: { noProxy },
  } = outcome;
  const own = entry !== undefined && !isByPlatform(outcome);
  const cause = own ? `the entry ${quote(showUrl(entry))}` : entry ? `${entry}, which the platform adds,` : 'the list';
  const message = `${capitalize(describeRoute(route))}, which must go through the proxy. But ${cause} sends that ${goes === 'partly' ? 'partly ' : ''}direct, so ${route.otherwise}.`;
  const fix = own || !entry ? `Narrow it, or take it out of ${noProxy.label}.` : 'Let it be reached without the proxy.';
  const severity = goes === 'partly' ? atMost(route.severity, 'warning') : route.severity;
  return { severity, message, fix, place: own ? placeOfPiece(noProxy, entry) : noProxy.place };
}

export const bypassedProxy: Rule = {
  id: 'bypassed-proxy',
  summary: 'Something that must be reached through the proxy is covered by the list.',
  remedy: 'Narrow the entry that the finding names, or take it out.',
  check: (_, { outcomes }) =>
    outcomes
      .filter(({ verdict, route, goes }) => verdict === 'wrong' && route.way === 'proxy' && goes !== 'error')
      .map(problemOf),
};
