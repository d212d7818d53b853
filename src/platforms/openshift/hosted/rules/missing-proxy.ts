import { formatRef, type Inventory, type Manifest, type Problem, refOf } from '../../../../core/documents';
import { listAt, stringAt, valueAt } from '../../../../core/values';
import { isProxied, type Rule, type Topology } from '../../../../model';
import { missingProxy } from '../../../shared/rules';
import { hasUrl, INFRA_ENV_TYPE, PROXY_TYPE, unproxiedInfraEnv } from '../../common';
import type { HostedTopology } from '../read';

function infraEnvsOf({ object }: Topology, inventory: Inventory): readonly Manifest[] {
  const agents = stringAt(object, ['spec', 'platform', 'agent', 'agentNamespace']);
  return agents === undefined ? [] : inventory.where(INFRA_ENV_TYPE, ['metadata', 'namespace'], agents, object, agents);
}

function unproxiedCluster(topology: Topology, inventory: Inventory): Problem[] {
  const { object } = topology;
  const proxy = inventory.find(PROXY_TYPE, 'cluster', object, '');
  const source =
    infraEnvsOf(topology, inventory).find((each) => hasUrl(valueAt(each, ['spec', 'proxy']))) ??
    (hasUrl(proxy?.spec) ? proxy : undefined);
  if (!source) return [];
  const message = `${formatRef(refOf(source))} has a proxy, which this cluster does not inherit. If its nodes are behind it, they cannot pull images and never join.`;
  const fix = 'Set spec.configuration.proxy.';
  return [{ severity: 'warning', message, fix, place: { object, path: ['spec', 'configuration'] } }];
}

/** With a mirror, the hosts may need no proxy. */
function unproxiedHosts(topology: Topology, inventory: Inventory): Problem[] {
  const hasMirror = listAt(topology.object, ['spec', 'imageContentSources']).length > 0;
  return hasMirror
    ? []
    : infraEnvsOf(topology, inventory).flatMap((infraEnv) => unproxiedInfraEnv(infraEnv, topology.object));
}

export const hostedMissingProxy: Rule<HostedTopology> = {
  ...missingProxy,
  findsAbsentProxy: true,
  check: (topology, { inventory }) => (isProxied(topology) ? unproxiedHosts : unproxiedCluster)(topology, inventory),
};
