import { gapsIn, type Rule } from '..';
import type { Problem } from '../../core/documents';

export const notJudged: Rule = {
  id: 'not-judged',
  summary:
    'A list, or an object that may hold the proxy, is not in the input; or a file sets a proxy and could not be judged. That is unknown, and not clean.',
  remedy: 'Give the objects that the finding names along with the rest, or check what a template renders.',
  judgesParts: true,
  check: (topology) =>
    gapsIn(topology).flatMap(({ place, missing, fix }): Problem[] =>
      fix ? [{ severity: 'info', message: `${missing} What depends on it was not judged.`, fix, place }] : [],
    ),
};
