import type { Platform } from '../model';
import { eksAnywhere } from './eks-anywhere';
import { hypershift } from './hypershift';
import { kubeadm } from './kubeadm';
import { openshift } from './openshift';
import { vks } from './vks';
import { workload } from './workload';

/** Nothing behind this table loads zod, so `check` starts quickly. */
export const PLATFORMS: readonly Platform[] = [hypershift, vks, kubeadm, openshift, eksAnywhere, workload];
