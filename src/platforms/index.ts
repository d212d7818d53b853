import type { Platform } from '../model';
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

export { providerOf } from './cluster-api/management/providers';
export { type Author, authorOfLog, type Condition, failingConditions, isOperatorsCopy } from './openshift/dump';
export { REGISTRIES, registryNamed } from './shared/registries';
