import { InputError, quote } from '../../../core/values';
import type { Platform } from '../../../model';
import { INFRASTRUCTURE_ANNOTATION, MANAGEMENT_ANNOTATION } from '../hosted-endpoints';
import { DIRECT_PROVIDERS_ANNOTATION, hostedEgress } from '../internet';
import { unfilledLogin } from '../late-login';
import { HOSTED_CLUSTER_TYPE, NODE_POOL_TYPE } from '../management-cluster';
import { comparePool, hostedEffects } from './effects';
import { API_VIA_ANNOTATION } from './forwarder';
import { type HostedTopology, HYPERSHIFT_GROUP, readHostedCluster, rereadHostedCluster } from './read';
import { NETWORK_RULES } from './rules/networks';
import { PROXY_RULES } from './rules/proxy';
import { apiCertificates, SPEC_RULES } from './rules/spec';
import { TRUST_RULES } from './rules/trust';
import { forwarderRuleOf } from './versions';

export const hypershift: Platform<HostedTopology> = {
  id: 'hypershift',
  name: 'HyperShift',
  readers: { [HOSTED_CLUSTER_TYPE]: readHostedCluster },
  reread: rereadHostedCluster,
  egress: hostedEgress,
  effects: hostedEffects,
  poolEffects: { [NODE_POOL_TYPE]: (fields, inventories) => comparePool(fields, inventories).effects },
  rollsOnChange: true,
  machineGroups: [HYPERSHIFT_GROUP],
  rules: [...PROXY_RULES, ...SPEC_RULES, ...NETWORK_RULES, ...TRUST_RULES, apiCertificates, unfilledLogin],
  annotations: {
    [API_VIA_ANNOTATION]: ['direct', 'proxy'],
    [DIRECT_PROVIDERS_ANNOTATION]: 'text',
    [MANAGEMENT_ANNOTATION]: 'host',
    [INFRASTRUCTURE_ANNOTATION]: 'host',
  },
  assertOptions({ operatorVersion }) {
    if (operatorVersion === undefined || forwarderRuleOf(String(operatorVersion))) return;
    const given = quote(String(operatorVersion));
    throw new InputError(`${given} is not a version of the HyperShift operator. Write it as 4.22 or v0.1.76.`);
  },
};
