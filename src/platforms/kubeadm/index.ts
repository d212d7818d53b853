import type { Platform } from '../../model';
import { kubeadmEffects } from './effects';
import { type KubeadmTopology, readKubeadmClusters } from './read';

export const kubeadm: Platform<KubeadmTopology> = { read: readKubeadmClusters, effects: kubeadmEffects };
