import type { Platform } from '../model';
import { kubeadm } from './cluster-api/kubeadm';
import { vks } from './cluster-api/vks';
import { acm } from './openshift/acm';
import { assisted } from './openshift/assisted';
import { hypershift } from './openshift/hosted';
import { openshift } from './openshift/hub';
import { argoCd } from './other/argo-cd';
import { cloudDirector } from './other/cloud-director';
import { eksAnywhere } from './other/eks-anywhere';
import { kubespray } from './other/kubespray';
import { localClusters } from './other/local-clusters';
import { microk8s } from './other/microk8s';
import { plainKubeadm } from './other/plain-kubeadm';
import { rancher } from './other/rancher';
import { settings } from './other/settings';
import { talos } from './other/talos';
import { tkg } from './other/tkg';
import { workload } from './workload';

/** Of several that know a setting, the first is asked. */
const NAMED: readonly Platform[] = [
  hypershift,
  vks,
  kubeadm,
  openshift,
  eksAnywhere,
  assisted,
  acm,
  rancher,
  kubespray,
  talos,
  tkg,
  microk8s,
  plainKubeadm,
  cloudDirector,
  argoCd,
  localClusters,
  workload,
];

/** Nothing behind this table loads zod, so `check` starts quickly. */
export const PLATFORMS: readonly Platform[] = [...NAMED, settings(NAMED)];

export { REGISTRIES, registryNamed } from './shared/registries';
