import { partsOfCapiCluster } from '../../shared/cluster-api';
import { kubeadm } from '.';
import { buildKubeadmCluster, KUBEADM_FIELDS, nameTemplatesByContent } from './build';
import { configureKubeadmCluster, type KubeadmKind, trustOnKubeadmCluster } from './configure';
import { kubeadmClusterSchema } from './props';
import { kubeadmAddresses } from './read';
import { OS_ANNOTATION, RUNTIME_ANNOTATION } from './system';

const reference = { apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1', kind: 'Any', name: 'any' };

export const kubeadmClusterKind: KubeadmKind = {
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
  annotatedProps: ({ os, runtime }) => [
    [OS_ANNOTATION, ['os'], os],
    [RUNTIME_ANNOTATION, ['runtime'], runtime],
  ],
  running: {
    // The category of Cluster API's own types and of each provider's, so it names none that is not installed.
    resources: 'cluster-api',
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
