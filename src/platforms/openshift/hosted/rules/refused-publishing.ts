import { nameOf, type Problem } from '../../../../core/documents';
import { hasPlaceholder, type Path, stringAt } from '../../../../core/values';
import type { Rule } from '../../../../model';
import { accessOf, platformTypeOf, type Service, strategyPath } from '../../hosted-endpoints';
import { hostlessMessage, OTHER_SERVICES, PUBLISHING_KEYS, sharingFault, strategyFault } from '../publishing';
import type { HostedTopology } from '../read';

interface Published {
  readonly service: Service;
  readonly path: Path;
  readonly type: string;
  readonly hostname?: string;
}

function publishedBy({ object }: HostedTopology): Published[] {
  return (['APIServer', ...OTHER_SERVICES] as const).flatMap((service) => {
    const path = strategyPath(object, service);
    const type = path && stringAt(object, [...path, 'type']);
    if (!type || !['Route', 'LoadBalancer', 'NodePort'].includes(type)) return [];
    const hostname = stringAt(object, [...path, type === 'Route' ? 'route' : 'loadBalancer', 'hostname']);
    return { service, path, type, hostname };
  });
}

function problemsOf(
  topology: HostedTopology,
  own: Published,
  earlier: readonly Published[],
  generating: boolean,
): Problem[] {
  const { object, release } = topology;
  const { service, path, type, hostname } = own;
  const platform = platformTypeOf(object);
  const prop = service === 'APIServer' ? ['publishing'] : ['publishing', PUBLISHING_KEYS[service]];
  const at = { severity: 'error', place: { object, path: [...path, 'type'] }, prop } as const;
  const refused = strategyFault(platform, service, type);
  if (refused) return [{ ...refused, ...at }];
  if (platform === 'AWS' && service === 'APIServer' && type === 'Route' && !hostname)
    return [{ ...at, message: hostlessMessage(service, type), fix: 'Give its DNS name.', prop: ['apiServer', 'host'] }];
  // The Route is then made under hypershift.local alone, while nodes are told the given host: v2/ignitionserver/route.go.
  const isInternal =
    type === 'Route' && ['Ignition', 'Konnectivity'].includes(service) && accessOf(object) !== 'Public';
  if (isInternal && hostname && !hostname.endsWith(`.apps.${nameOf(object)}.hypershift.local`))
    return [
      {
        ...at,
        place: { object, path: [...path, 'route', 'hostname'] },
        message: `A private cluster serves ${service} only under hypershift.local, but its nodes are sent to ${hostname}, which nothing serves.`,
        fix: 'Remove the host before the cluster is made.',
      },
    ];
  const twin = earlier.find((other) => other.hostname === hostname);
  if (twin && hostname && !hasPlaceholder(hostname))
    return [{ ...sharingFault(service, twin.service, hostname), ...at }];
  if (service !== 'OAuthServer' || type !== 'LoadBalancer' || release?.major !== 4 || release.minor >= 22) return [];
  return [
    {
      ...at,
      // A cluster that runs may have been given a later control plane operator than its release's.
      severity: generating ? 'error' : 'warning',
      message: `The control plane of ${release.version} cannot publish OAuthServer as a LoadBalancer, which takes 4.22.`,
      fix: 'Use Route.',
    },
  ];
}

export const refusedPublishing: Rule<HostedTopology> = {
  id: 'refused-publishing',
  summary:
    "A hosted control plane's service is published in a way that HyperShift refuses. spec.services cannot be changed later.",
  remedy: 'Use a strategy that the finding names, and give each service a host name of its own.',
  check: (topology, { generating }) =>
    publishedBy(topology).flatMap((own, index, all) => problemsOf(topology, own, all.slice(0, index), generating)),
};
