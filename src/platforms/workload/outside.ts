import { fieldsAt } from '../../core/documents';
import { hostBy, isLoopback } from '../../core/network';
import { stringAt } from '../../core/values';
import { type Egress, outsideCall, routesTo } from '../../model';
import { effectivePort } from '../../model/clients/model';
import { layoutOf } from './pods';
import type { WorkloadTopology } from './read';

/** A URL among a container's settings may be its own public address, so none is required. */
export function outsideOfWorkload({ object, containers }: WorkloadTopology): Egress {
  const { spec } = layoutOf(object);
  const images = [
    ...containers.flatMap(({ path }) => stringAt(object, [...path, 'image']) ?? []),
    ...(spec ? fieldsAt(object, [...spec, 'volumes'], 'image', 'reference').map(({ value }) => value) : []),
  ];
  const named = containers.flatMap(({ targets, clusterHosts }) =>
    targets.filter(
      (target) =>
        !('bare' in target) &&
        !clusterHosts.includes(target.host) &&
        !/\.svc\b|^0\.0\.0\.0$/.test(target.host) &&
        !isLoopback(target.host),
    ),
  );
  return {
    pulls: images.map((image) => ({ image, what: "a container's image", required: true })),
    calls: routesTo(
      named.map((target) => hostBy(target.scheme, target.host, effectivePort(target))),
      outsideCall('pods', 'a host that a container names', false),
    ),
    gaps: ['What a program dials by itself, or is told to dial later, is in no manifest.'],
  };
}
