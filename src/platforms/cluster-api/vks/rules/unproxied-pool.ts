import type { Problem } from '../../../../core/documents';
import { valueAt } from '../../../../core/values';
import { SHAPES, VARIABLES } from '../classes';
import type { VksTopology } from '../read';
import { pathIn, scopesOf } from '../variables';

export function droppedByOverride({ object }: VksTopology): Problem[] {
  const [, ...pools] = scopesOf(object);
  return [SHAPES.current.proxy, SHAPES.current.trust].flatMap((variable) => {
    const own = pathIn(object, { path: VARIABLES }, variable);
    if (!own || !valueAt(object, own)) return [];
    return pools.flatMap((scope): Problem[] => {
      const path = pathIn(object, scope, variable);
      if (!path || valueAt(object, path)) return [];
      const [name, part] = variable;
      const message = `The ${name} override of ${scope.pool} replaces the whole variable and has no ${part}, so those nodes ${part === 'trust' ? 'do not trust the CA' : 'have no proxy'}.`;
      return [{ severity: 'warning', message, fix: `Copy ${part} into the override.`, place: { object, path } }];
    });
  });
}
