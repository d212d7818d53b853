import type { Platform } from '../../model';
import { kubeadmEffects } from './effects';
import { type KubeadmSubject, readKubeadmClusters } from './read';

export const kubeadm: Platform<KubeadmSubject> = { read: readKubeadmClusters, effects: kubeadmEffects };
