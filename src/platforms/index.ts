import type { Platform, Rule } from '../model';
import { clusterClass } from './cluster-api/class';
import { kubeadm } from './cluster-api/kubeadm';
import { vks } from './cluster-api/vks';
import { acm } from './openshift/acm';
import { assisted } from './openshift/assisted';
import { dumpedHub } from './openshift/dump';
import { hypershift } from './openshift/hosted';
import { openshift } from './openshift/hub';
import { ROWS } from './other';
import { platformOf } from './other/row';
import { settings } from './other/settings';
import { workload } from './workload';
import { INTERCEPTORS, missingCa, STORE_FILE } from './missing-ca';
import { OUTSIDE_CONTROLLERS, SERVICE_FILES, withoutProxy } from './missing-proxy';
import { blockedRegistry, SQUID_FILE } from './shared/registries';

/** Of several that know a setting, the first is asked. */
const NAMED: readonly Platform[] = [
  hypershift,
  vks,
  clusterClass,
  kubeadm,
  openshift,
  dumpedHub,
  assisted,
  acm,
  ...ROWS.map(platformOf),
  workload,
];

/** Nothing behind this table loads zod, so `check` starts quickly. */
export const PLATFORMS: readonly Platform[] = [...NAMED, settings(NAMED)];

/** The files without a proxy that those rules need, by a line and by their path. */
export const NEIGHBOUR_LINES = ` +name: (\\S*(${OUTSIDE_CONTROLLERS.source}|${INTERCEPTORS})|argocd-cm|argocd-cmd-params-cm|argocd-((repo-|dex-)?server|applicationset-controller)|source-controller)|metadata: .*argocd-cm| +cluster\\.x-k8s\\.io/provider: infra|apiVersion: pkg\\.crossplane|kind: (Application|(Git|Helm|OCI)Repository)| +(labels: .)?argocd\\.argoproj\\.io/secret-type|runtime-endpoint:| +criSocket:`;
export const NEIGHBOUR_FILES = [SERVICE_FILES, SQUID_FILE, STORE_FILE];

/** These compare what different platforms have read, so they run on all of them. */
export const NEIGHBOUR_RULES: readonly Rule[] = [withoutProxy, missingCa, blockedRegistry];

export { providerOf } from './cluster-api/management/providers';
export { type Author, authorOfLog, type Condition, failingConditions, isOperatorsCopy } from './openshift/dump';
export { REGISTRIES, registryNamed } from './shared/registries';
