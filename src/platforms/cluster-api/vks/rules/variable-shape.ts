import type { Problem } from '../../../../core/documents';
import { listAt, mapAt, type Path, quote, series, valueAt } from '../../../../core/values';
import type { Rule } from '../../../../model';
import { classNameOf, type ShapeName, SHAPES, VARIABLES } from '../classes';
import type { VksTopology } from '../read';
import { pathIn, type Scope, scopesOf } from '../variables';

function checkScope({ object }: VksTopology, shape: ShapeName, scope: Scope): Problem[] {
  const own = SHAPES[shape];
  const other = SHAPES[shape === 'current' ? 'legacy' : 'current'];
  const problems: Problem[] = [];
  const report = (message: string, fix: string, path: Path): number =>
    problems.push({ severity: 'error', message, fix, place: { object, path } });
  const keys = `the keys ${series(own.keys)}`;
  for (const part of ['proxy', 'trust'] as const) {
    const path = pathIn(object, scope, other[part]);
    if (!path || !valueAt(object, path)) continue;
    const message = `The class ${classNameOf(object)} has no variable ${other[part].join('.')}, so this never takes effect.`;
    report(message, `Use ${own[part].join('.')}${part === 'proxy' ? `, with ${keys}` : ''}.`, path);
  }
  const block = pathIn(object, scope, own.proxy);
  if (!block) return problems;
  for (const key of Object.keys(mapAt(object, block))) {
    const isStrange = !own.keys.some((known) => known === key) && /^(https?|no)_?(proxy)?$/i.test(key);
    const message = `${own.proxy.join('.')} has no key ${quote(key)}, so this never takes effect.`;
    if (isStrange) report(message, `Use ${keys}.`, [...block, key]);
  }
  const path = [...block, 'noProxy'];
  const list = valueAt(object, path);
  if (typeof list === 'string' && !list.includes('$'))
    report('The class takes noProxy as a list, and this is one string.', 'Write one entry per item.', path);
  return problems;
}

export const variableShape: Rule<VksTopology> = {
  id: 'variable-shape',
  summary: "A Cluster's proxy or CA is in a variable that its class does not have, or its class is not understood.",
  remedy: 'From builtin-generic-v3.2.0 use osConfiguration.systemProxy; before it, the variables proxy and trust.',
  check(topology) {
    const { object, shape, settings } = topology;
    if (shape) return scopesOf(object).flatMap((scope) => checkScope(topology, shape, scope));
    const index = listAt(object, VARIABLES).findIndex((variable) =>
      /proxy/i.test(JSON.stringify(variable).replace(/kube-?proxy/gi, '')),
    );
    if (settings.length > 0 || index < 0) return [];
    const message = `A variable seems to hold a proxy, but the class ${quote(classNameOf(object))} is not understood, so it was not checked.`;
    const fix = 'Check the KubeadmControlPlane and templates that the class produces.';
    return [{ severity: 'info', message, fix, place: { object, path: [...VARIABLES, index] } }];
  },
};
