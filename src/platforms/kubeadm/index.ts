import type { Platform } from '../subject';
import { kubeadmEffects } from './effects';
import { type KubeadmSubject, readKubeadmClusters } from './read';

export const kubeadm: Platform<KubeadmSubject> = { read: readKubeadmClusters, effects: kubeadmEffects };
