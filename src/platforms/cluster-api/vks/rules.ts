import type { Manifest, Problem } from '../../../core/documents';
import { listAt, mapAt, quote, series, valueAt } from '../../../core/values';
import { networksInSpec, type Rule } from '../../../model';
import { isAutoscaled } from '../../shared/cluster-api';
import { autoscaledReplicas, networkSize, replicasBesideAutoscaler, unproxiedPool } from '../../shared/rules';
import { undefinedVariables } from '../class/classes';
import { refusedByKubeadm } from '../networks';
import { classNameOf, pathIn, poolEntries, type Scope, scopesOf, type ShapeName, SHAPES, VARIABLES } from './classes';
import type { VksTopology } from './read';

function* validateVariables(object: Manifest, shape: ShapeName, { pool, path: list }: Scope): Generator<Problem> {
  const [own, other] = [SHAPES[shape], SHAPES[shape === 'current' ? 'legacy' : 'current']];
  const keys = `the keys ${series(own.keys)}`;
  for (const part of ['proxy', 'trust'] as const) {
    const path = pathIn(object, list, other[part]);
    if (!path || !valueAt(object, path)) continue;
    const [variable, place] = [other[part].join('.'), { object, path }];
    const message = `The class ${classNameOf(object)} has no variable ${variable}, so this never takes effect.`;
    const fix = `Use ${own[part].join('.')}${part === 'proxy' ? `, with ${keys}` : ''}.`;
    yield { id: 'unknown-variable', data: { pool, variable }, severity: 'error', message, fix, place };
  }
  const block = pathIn(object, list, own.proxy);
  if (!block) return;
  for (const [key, value] of Object.entries(mapAt(object, block))) {
    const error = { severity: 'error', place: { object, path: [...block, key] } } as const;
    if (!own.keys.some((known) => known === key) && /^(https?|no)_?(proxy)?$/i.test(key)) {
      const message = `${own.proxy.join('.')} has no key ${quote(key)}, so this never takes effect.`;
      yield { ...error, id: 'unknown-key', data: { pool, key }, message, fix: `Use ${keys}.` };
    } else if (key === 'noProxy' && typeof value === 'string' && !value.includes('$')) {
      const message = 'The class takes noProxy as a list, and this is one string.';
      yield { ...error, id: 'list-is-string', data: { pool }, message, fix: 'Write one entry per item.' };
    }
  }
}

function misplacedProxy({ object, shape, settings }: VksTopology): Problem[] {
  if (shape) return scopesOf(object).flatMap((scope) => [...validateVariables(object, shape, scope)]);
  const texts = listAt(object, VARIABLES).map((variable) => JSON.stringify(variable).replace(/kube-?proxy/gi, ''));
  const index = texts.findIndex((text) => /proxy/i.test(text));
  if (settings.length > 0 || index < 0) return [];
  const [data, place] = [{ class: classNameOf(object) }, { object, path: [...VARIABLES, index] }];
  const message = `A variable seems to hold a proxy, but the class ${quote(data.class)} is not in the input or not understood, so it was not checked.`;
  return [{ id: 'unknown-class', data, severity: 'info', message, fix: 'Include the class and its templates.', place }];
}

export const variableShape: Rule<VksTopology> = {
  id: 'variable-shape',
  summary:
    'A Cluster sets a variable or key that its class does not define, or has its proxy in a class that is not understood.',
  remedy:
    'Use the variables of the class. On VKS, use osConfiguration.systemProxy with builtin-generic-v3.2.0 or later, and the variables proxy and trust with older classes.',
  check: (topology, { inventory }) => [...misplacedProxy(topology), ...undefinedVariables(topology.object, inventory)],
};

function droppedByOverride({ object }: VksTopology): Problem[] {
  return [SHAPES.current.proxy, SHAPES.current.trust].flatMap((variable) => {
    const own = pathIn(object, VARIABLES, variable);
    if (!own || !valueAt(object, own)) return [];
    return scopesOf(object).flatMap(({ pool, path: list }): Problem[] => {
      const path = pathIn(object, list, variable);
      if (!path || valueAt(object, path)) return [];
      const [name, part] = variable;
      const message = `The ${name} override of ${pool} replaces the whole variable and has no ${part}, so those nodes ${part === 'trust' ? 'do not trust the CA' : 'have no proxy'}.`;
      const [fix, place] = [`Copy ${part} into the override.`, { object, path }];
      return [{ id: 'dropped-by-override', data: { pool, part }, severity: 'warning', message, fix, place }];
    });
  });
}

/** A class bootstraps with kubeadm too, but what it passes on is not public. */
function refusedSizes(topology: VksTopology): Problem[] {
  const networks = [...networksInSpec(topology, 'pods'), ...networksInSpec(topology, 'services')];
  return topology.supervised ? [...refusedByKubeadm(networks, 'warning')] : [];
}

function autoscaledPools({ object }: VksTopology): Problem[] {
  const [, ...workers] = poolEntries(object);
  const scaled = workers.filter(({ path }) => isAutoscaled(valueAt(object, path)));
  return scaled.flatMap(({ pool, path }) => replicasBesideAutoscaler(pool, object, path));
}

export const VKS_RULES: readonly Rule<VksTopology>[] = [
  variableShape,
  { ...unproxiedPool, check: droppedByOverride },
  { ...networkSize, check: refusedSizes },
  { ...autoscaledReplicas, check: autoscaledPools },
];
