/** What is wrong with the props that every kind of cluster has, beyond what their schemas tell. */

import { type Diagnostic, invalidProp, kindOf, type Manifest } from '../../core/documents';
import { quote } from '../../core/values';
import { type CommonProps, DEFAULT_POOL } from './cluster-props';
import type { ClusterKind, Named } from './kinds';
import { unknownFields, unquotedLabels } from './overrides';

function validatePools({ name, nodePools }: Named<CommonProps>): Diagnostic[] {
  return (nodePools ?? [DEFAULT_POOL]).flatMap((pool, index, pools) => {
    const prop = nodePools ? ['nodePools', index, 'name'] : ['name'];
    const data = { pool: pool.name };
    if (pools.findIndex((other) => other.name === pool.name) < index) {
      const message = `Two pools are named ${quote(pool.name)}.`;
      return invalidProp(prop, { id: 'duplicate-pool', data, message, fix: 'Rename one.' });
    }
    const full = `${name}-${pool.name}`;
    const message = `The pool's full name ${quote(full)} is longer than the 63 characters of a label.`;
    const fix = 'Shorten the name of the cluster or the pool.';
    return full.length > 63 ? invalidProp(prop, { id: 'long-pool-name', data, message, fix }) : [];
  });
}

function validateScaling({ nodePools = [] }: CommonProps): Diagnostic[] {
  return nodePools.flatMap(({ autoScaling, replicas }, index) => {
    if (!autoScaling || (replicas === undefined && autoScaling.min <= autoScaling.max)) return [];
    const [id, message] =
      replicas === undefined
        ? ['min-above-max', 'min is greater than max.']
        : ['replicas-with-autoscaling', 'replicas and autoScaling exclude each other.'];
    const fix = 'Give either replicas, or a min up to max.';
    return invalidProp(['nodePools', index, 'autoScaling'], { id, message, fix });
  });
}

export function validateCommonProps(kind: ClusterKind, cluster: Manifest, props: Named<CommonProps>): Diagnostic[] {
  const { poolKind = '', knownFields } = kind;
  return [
    ...validatePools(props),
    ...validateScaling(props),
    ...unknownFields(kindOf(cluster), knownFields[kindOf(cluster)], props.overrides, ['overrides']),
    ...unquotedLabels(props, []),
    ...(props.nodePools ?? []).flatMap((pool, index) =>
      unknownFields(poolKind, knownFields[poolKind], pool.overrides, ['nodePools', index, 'overrides']),
    ),
  ];
}
