import type { Egress, Platform } from '../../../model';
import { CLUSTER } from '../../shared/cluster-api';
import { SHAPE_ANNOTATION } from './classes';
import { vksEffects } from './effects';
import { readClassCluster, readTanzuObject, type VksTopology } from './read';
import { VKS_RULES } from './rules';

/** A node's image holds what it needs to boot: ansible/tasks/retag_images.yml of vmware/vks-image-builder. */
function egress({ supervised }: VksTopology): Egress {
  if (!supervised) return { gaps: ['What the nodes of a ClusterClass pull is not known.'] };
  const image = 'projects.packages.broadcom.com/vsphere/supervisor';
  return {
    pulls: [{ image, isRepository: true, what: 'the standard packages', required: false }],
    gaps: ["With NSX, a VKS cluster's nodes reach the proxy from their namespace's egress address, so allow that too."],
  };
}

export const vks: Platform<VksTopology> = {
  id: 'vks',
  family: 'class',
  name: 'ClusterClass: VKS, TKG and Nutanix',
  readers: {
    [CLUSTER]: readClassCluster,
    'TanzuKubernetesCluster.run.tanzu.vmware.com': readTanzuObject,
    'TkgServiceConfiguration.run.tanzu.vmware.com': readTanzuObject,
  },
  egress,
  effects: vksEffects,
  rollsOnChange: true,
  rules: VKS_RULES,
  annotations: { [SHAPE_ANNOTATION]: ['current', 'legacy'] },
};
