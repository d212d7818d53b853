import type { Problem } from '../../../core/documents';
import { listAt, mapAt, quote, series, valueAt } from '../../../core/values';
import type { Rule } from '../../../model';
import { classNameOf, type ShapeName, SHAPES, VARIABLES } from '../classes';
import type { VksTopology } from '../read';
import { pathIn, type Scope, scopesOf } from '../variables';

function checkScope({ object }: VksTopology, shape: ShapeName, scope: Scope): Problem[] {
  const own = SHAPES[shape];
  const other = SHAPES[shape === 'current' ? 'legacy' : 'current'];
  const error = (message: string, fix: string, path: Problem['place']['path']): Problem => ({
    severity: 'error',
    message,
    fix,
    place: { object, path },
  });
  const foreign = (['proxy', 'trust'] as const).flatMap((part) => {
    const path = pathIn(object, scope, other[part]);
    if (!path || !valueAt(object, path)) return [];
    return error(
      `The class ${classNameOf(object)} has no variable ${other[part].join('.')}, so this never takes effect.`,
      `Use ${own[part].join('.')}${part === 'proxy' ? `, with the keys ${series(own.keys)}` : ''}.`,
      path,
    );
  });
  const block = pathIn(object, scope, own.proxy);
  if (!block) return foreign;
  const strange = Object.keys(mapAt(object, block)).filter(
    (key) => !(own.keys as readonly string[]).includes(key) && /^(https?|no)_?(proxy)?$/i.test(key),
  );
  const list = valueAt(object, [...block, 'noProxy']);
  return [
    ...foreign,
    ...strange.map((key) =>
      error(
        `${own.proxy.join('.')} has no key ${quote(key)}, so this never takes effect.`,
        `Use the keys ${series(own.keys)}.`,
        [...block, key],
      ),
    ),
    ...(typeof list === 'string' && !list.includes('$')
      ? [
          error('The class takes noProxy as a list, and this is one string.', 'Write one entry per item.', [
            ...block,
            'noProxy',
          ]),
        ]
      : []),
  ];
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
