import { formatRef, type Manifest, refOf } from '../../../core/documents';
import { stringAt, valueAt } from '../../../core/values';
import { isProxied, type Rule } from '../../../model';
import { INFRA_ENV_TYPE, PROXY_TYPE } from '../../shared/openshift';
import type { HostedTopology } from '../read';

function hasUrl(block: unknown): boolean {
  return Boolean(stringAt(block, ['httpProxy']) ?? stringAt(block, ['httpsProxy']));
}

export const missingProxy: Rule<HostedTopology> = {
  id: 'missing-proxy',
  summary:
    "A hosted cluster has no proxy, though its management cluster or its hosts' InfraEnv has one. It inherits neither.",
  remedy: 'Set spec.configuration.proxy on the HostedCluster.',
  check(topology, { inventory }) {
    if (isProxied(topology)) return [];
    const { object } = topology;
    const agents = stringAt(object, ['spec', 'platform', 'agent', 'agentNamespace']);
    const infraEnvs =
      agents === undefined ? [] : inventory.where(INFRA_ENV_TYPE, ['metadata', 'namespace'], agents, object, agents);
    const proxy = inventory.find(PROXY_TYPE, 'cluster', object, '');
    const source: Manifest | undefined =
      infraEnvs.find((each) => hasUrl(valueAt(each, ['spec', 'proxy']))) ?? (hasUrl(proxy?.spec) ? proxy : undefined);
    if (!source) return [];
    const message = `${formatRef(refOf(source))} has a proxy, which this cluster does not inherit. If its nodes are behind it, they cannot pull images and never join.`;
    const fix = 'Set spec.configuration.proxy.';
    return [{ severity: 'warning', message, fix, place: { object, path: ['spec', 'configuration'] } }];
  },
};
