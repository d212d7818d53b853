import type { ClusterKind } from '../../../model/writing';
import { kubeadmClusterKind } from '../kubeadm/kind';
import type { KubeadmProps } from '../kubeadm/props';
import { clusterClass } from '.';
import { configureClassCluster, discardVariable, trustOnClassCluster } from './configure';
import { detectedVariable, variableAnnotation } from './fill';
import { type ClassTopology, readRendered } from './read';

/** No construct makes such a cluster, so only what `ClusterProxy` and `import` ask for is its own. */
export const classClusterKind: ClusterKind<KubeadmProps, ClassTopology> = {
  ...kubeadmClusterKind,
  platform: clusterClass,
  poolKind: undefined,
  addresses: readRendered,
  configure: configureClassCluster,
  discard: discardVariable,
  trust: trustOnClassCluster,
  running: { ...kubeadmClusterKind.running, annotationsFor: detectedVariable },
  annotatedProps: (props, isNew) => [
    ...(kubeadmClusterKind.annotatedProps?.(props, isNew) ?? []),
    variableAnnotation(props),
  ],
};
