import type { ClusterKind } from '../../../model/writing';
import { partsOfCapiCluster } from '../../shared/cluster-api';
import { kubeadm } from '.';
import { kubeadmAddresses } from './addresses';
import { buildKubeadmCluster, KUBEADM_FIELDS, nameTemplatesByContent } from './build';
import { configureKubeadmCluster, trustOnKubeadmCluster } from './configure';
import { kubeadmClusterSchema, type KubeadmProps } from './props';
import { type KubeadmTopology, OS_ANNOTATION } from './read';

const reference = { apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1', kind: 'Any', name: 'any' };

export const kubeadmClusterKind: ClusterKind<KubeadmProps, KubeadmTopology> = {
  platform: kubeadm,
  schema: kubeadmClusterSchema,
  fallbackProps: {
    kubernetesVersion: 'v1.33.1',
    platform: { type: 'External', infrastructureRef: reference, machineTemplateRef: reference },
  },
  poolKind: 'MachineDeployment',
  addresses: kubeadmAddresses,
  build: buildKubeadmCluster,
  configure: configureKubeadmCluster,
  trust: trustOnKubeadmCluster,
  nameByContent: nameTemplatesByContent,
  annotatedProps: ({ os }) => [[OS_ANNOTATION, ['os'], os]],
  running: {
    resources:
      'clusters.cluster.x-k8s.io,kubeadmcontrolplanes,machinedeployments,kubeadmconfigtemplates,vsphereclusters,vspheremachinetemplates',
    otherParts: ({ object }, inventory) => partsOfCapiCluster(object, inventory),
  },
  knownFields: KUBEADM_FIELDS,
  propsByField: [
    ['spec.controlPlaneEndpoint.port', ['apiServer', 'port']],
    ['spec.kubeadmConfigSpec.files', ['files']],
    ['spec.template.spec.files', ['files']],
    ['spec.kubeadmConfigSpec.preKubeadmCommands', ['preKubeadmCommands']],
    ['spec.template.spec.preKubeadmCommands', ['preKubeadmCommands']],
  ],
};
