import { NODE_OSES } from '../../../core/certificates';
import type { Platform } from '../../../model';
import { CAPI_GROUP, CLUSTER } from '../../shared/cluster-api';
import { apiPort, unproxiedPool, unusedCa } from '../../shared/rules';
import { deploymentEffects, kubeadmEffects } from './effects';
import { outsideOfKubeadm } from './outside';
import { CONFIG_PATHS, type KubeadmTopology, OS_ANNOTATION, readKubeadmCluster, readLoneConfig } from './read';
import { kubeVipPorts } from './rules/api-port';
import { bootstrapFiles } from './rules/bootstrap-files';
import { dropInSyntax } from './rules/drop-in-syntax';
import { exportedProxy } from './rules/exported-proxy';
import { missingRestart } from './rules/missing-restart';
import { NETWORK_RULES } from './rules/networks';
import { readableLogin } from './rules/readable-login';
import { withoutRuntimeProxy } from './rules/unproxied-pool';
import { unrefreshedCas } from './rules/unused-ca';
import { unverifiedVcenter } from './rules/unverified-vcenter';

export const kubeadm: Platform<KubeadmTopology> = {
  id: 'kubeadm',
  formats: [
    {
      name: 'Cluster API with kubeadm',
      judged: "each unit's drop-ins and environment files, restarts, CA files, and the API server's variables",
      notJudged: 'what the node image sets',
    },
  ],
  readers: {
    [CLUSTER]: readKubeadmCluster,
    ...Object.fromEntries(Object.keys(CONFIG_PATHS).map((type) => [type, readLoneConfig])),
  },
  egress: outsideOfKubeadm,
  effects: kubeadmEffects,
  poolEffects: {
    [`MachineDeployment.${CAPI_GROUP}`]: deploymentEffects,
    [`MachinePool.${CAPI_GROUP}`]: deploymentEffects,
  },
  rollsOnChange: true,
  machineGroups: [CAPI_GROUP],
  rules: [
    dropInSyntax,
    missingRestart,
    exportedProxy,
    readableLogin,
    bootstrapFiles,
    unverifiedVcenter,
    { ...apiPort, check: kubeVipPorts },
    { ...unproxiedPool, check: withoutRuntimeProxy },
    { ...unusedCa, check: ({ machines }) => machines.flatMap(unrefreshedCas) },
    ...NETWORK_RULES,
  ],
  annotations: { [OS_ANNOTATION]: NODE_OSES },
};
