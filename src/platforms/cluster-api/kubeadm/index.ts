import { NODE_OSES } from '../../../core/certificates';
import { LOADER, UNSET_PROXY, WRITE_FILES_NOW } from '../../../core/environment';
import type { Platform } from '../../../model';
import { networkOverlap, overlapsIn } from '../../../model/rules';
import { CAPI_GROUP, CLUSTER } from '../../shared/cluster-api';
import { apiPort, networkSize, unproxiedPool } from '../../shared/rules';
import { asV1beta2 } from '../conversion';
import { addOnProxy, bootFetch } from '../provider-rules';
import { appliedBySet } from '../resource-sets';
import { CONFIG_PATHS } from './bootstrap';
import { kubeVipPorts, overlapSeverity, refusedSizes, unproxiedPools, unverifiedVcenter } from './cluster-rules';
import { DIRECT, DIRECT_FIRST, SUDOERS } from './downloads';
import { kubeadmEffects, ownerEffects } from './effects';
import { kubeadmEgress } from './egress';
import { FLATCAR_TEXTS } from './flatcar';
import { NODE_RULES, unusedNodeCa } from './node-rules';
import { type KubeadmTopology, POOL_TYPES, readKubeadmCluster, readLoneConfig } from './read';
import { OS_ANNOTATION, RUNTIME_ANNOTATION, RUNTIMES } from './system';

export const kubeadm: Platform<KubeadmTopology> = {
  id: 'kubeadm',
  name: 'Cluster API with kubeadm or RKE2',
  readers: {
    [CLUSTER]: readKubeadmCluster,
    ...Object.fromEntries(Object.keys(CONFIG_PATHS).map((type) => [type, readLoneConfig])),
  },
  egress: kubeadmEgress,
  effects: kubeadmEffects,
  poolEffects: Object.fromEntries(POOL_TYPES.map((type) => [type, (fields) => ownerEffects(fields)])),
  converted: asV1beta2,
  applies: appliedBySet,
  rollsOnChange: true,
  machineGroups: [CAPI_GROUP],
  ownTexts: [LOADER, UNSET_PROXY, WRITE_FILES_NOW, SUDOERS, DIRECT, DIRECT_FIRST, ...FLATCAR_TEXTS],
  rules: [
    ...NODE_RULES,
    unverifiedVcenter,
    bootFetch,
    addOnProxy,
    { ...apiPort, check: (topology) => [...kubeVipPorts(topology)] },
    { ...unproxiedPool, check: unproxiedPools },
    unusedNodeCa,
    { ...networkSize, check: refusedSizes },
    { ...networkOverlap, check: (topology) => overlapsIn(topology, overlapSeverity) },
  ],
  annotations: { [OS_ANNOTATION]: NODE_OSES, [RUNTIME_ANNOTATION]: RUNTIMES },
};
