/** The faults of the props that every kind of cluster has, beyond what their schemas tell. */
import { type Diagnostic, kindOf, type Manifest, invalidProp } from '../../core/documents';
import { hasHostBits, hostBitsFault, parseCidr } from '../../core/network';
import { quote } from '../../core/values';
import type { ClusterKind, Named } from './cluster-kind';
import { type CommonProps, DEFAULT_POOL } from './cluster-props';
import { unknownFields, unquotedLabels } from './overrides';

function poolFaults({ name, nodePools }: Named<CommonProps>): Diagnostic[] {
  return (nodePools ?? [DEFAULT_POOL]).flatMap((pool, index, pools) => {
    const prop = nodePools ? ['nodePools', index, 'name'] : ['name'];
    if (pools.findIndex((other) => other.name === pool.name) < index)
      return invalidProp(prop, { message: `Two pools are named ${quote(pool.name)}.`, fix: 'Rename one.' });
    const full = `${name}-${pool.name}`;
    const message = `The pool's full name ${quote(full)} is longer than the 63 characters of a label.`;
    return full.length > 63 ? invalidProp(prop, { message, fix: 'Shorten the name of the cluster or the pool.' }) : [];
  });
}

function scalingFaults({ nodePools = [] }: CommonProps): Diagnostic[] {
  return nodePools.flatMap(({ autoScaling, replicas }, index) => {
    if (!autoScaling || (replicas === undefined && autoScaling.min <= autoScaling.max)) return [];
    const message =
      replicas === undefined ? 'min is greater than max.' : 'replicas and autoScaling exclude each other.';
    return invalidProp(['nodePools', index, 'autoScaling'], {
      message,
      fix: 'Give either replicas, or a min up to max.',
    });
  });
}

/** Host bits are mostly a slip, which a new cluster would keep for good. A running one may have them. */
function hostBitsFaults({ network = {} }: CommonProps): Diagnostic[] {
  return (['pods', 'services', 'machines'] as const).flatMap((role) =>
    (network[role] ?? []).flatMap((text, index): Diagnostic[] => {
      const cidr = parseCidr(text);
      if (!cidr || !hasHostBits(cidr)) return [];
      const { message, fix } = hostBitsFault(cidr);
      const running = "If a cluster already runs with it, set acknowledge: { 'host-bits': 'the reason' }.";
      return [
        { rule: 'host-bits', severity: 'error', prop: ['network', role, index], message, fix: `${fix} ${running}` },
      ];
    }),
  );
}

function overrideFaults(
  { poolKind = '', knownFields }: ClusterKind,
  cluster: Manifest,
  props: CommonProps,
): Diagnostic[] {
  return [
    ...unknownFields(kindOf(cluster), knownFields[kindOf(cluster)], props.overrides, ['overrides']),
    ...unquotedLabels(props, []),
    ...(props.nodePools ?? []).flatMap((pool, index) =>
      unknownFields(poolKind, knownFields[poolKind], pool.overrides, ['nodePools', index, 'overrides']),
    ),
  ];
}

export function commonFaults(kind: ClusterKind, cluster: Manifest, props: Named<CommonProps>): Diagnostic[] {
  return [hostBitsFaults(props), poolFaults(props), scalingFaults(props), overrideFaults(kind, cluster, props)].flat();
}
