import { nameOf, type Problem } from '../../../core/documents';
import { InputError, quote, valueAt } from '../../../core/values';
import type { Platform } from '../../../model';
import { autoscaledReplicas, replicasBesideAutoscaler } from '../../shared/rules';
import { outsideOfHosted } from '../egress';
import { API_VIA_ANNOTATION, INFRASTRUCTURE_ANNOTATION, MANAGEMENT_ANNOTATION } from '../hosted-endpoints';
import { HOSTED_CLUSTER_TYPE, NODE_POOL_TYPE } from '../management-cluster';
import { hostedEffects, nodePoolEffects } from './effects';
import { type HostedTopology, HYPERSHIFT_GROUP, readHostedCluster, rereadHostedCluster } from './read';
import { apiPortHook, NETWORK_RULES } from './rules/networks';
import { apiTunnel, bypassedBesideTunnel, hostedMissingProxy } from './rules/proxy';
import { missingCloudField, poolArchitecture, refusedPublishing } from './rules/spec';
import { caName, TRUST_RULES } from './rules/trust';
import { forwarderRuleOf } from './versions';

function autoscaledPools({ parts }: HostedTopology): Problem[] {
  const pools = parts.filter((pool) => valueAt(pool, ['spec', 'autoScaling']));
  return pools.flatMap((pool) => replicasBesideAutoscaler(nameOf(pool), pool, ['spec']));
}

export const hypershift: Platform<HostedTopology> = {
  id: 'hypershift',
  formats: [
    {
      name: 'HyperShift',
      judged: 'every route, the API forwarder, both CA fields, networks, and what the CRDs and the operator refuse',
      notJudged: 'an API address that only a load balancer gives',
    },
  ],
  readers: { [HOSTED_CLUSTER_TYPE]: readHostedCluster },
  reread: rereadHostedCluster,
  egress: outsideOfHosted,
  effects: hostedEffects,
  poolEffects: { [NODE_POOL_TYPE]: nodePoolEffects },
  rollsOnChange: true,
  machineGroups: [HYPERSHIFT_GROUP],
  rules: [
    apiTunnel,
    bypassedBesideTunnel,
    apiPortHook,
    refusedPublishing,
    poolArchitecture,
    missingCloudField,
    hostedMissingProxy,
    caName,
    { ...autoscaledReplicas, check: autoscaledPools },
    ...NETWORK_RULES,
    ...TRUST_RULES,
  ],
  annotations: {
    [API_VIA_ANNOTATION]: ['direct', 'proxy'],
    [MANAGEMENT_ANNOTATION]: 'host',
    [INFRASTRUCTURE_ANNOTATION]: 'host',
  },
  assertOptions({ operatorVersion }) {
    if (operatorVersion === undefined || forwarderRuleOf(String(operatorVersion))) return;
    const given = quote(String(operatorVersion));
    throw new InputError(`${given} is not a version of the HyperShift operator. Write it as 4.22 or v0.1.76.`);
  },
};
