import type { Inventory } from '../core/documents';
import type { Platform, ReadOptions, Topology } from '../model';
import { hypershift } from './hypershift';
import { kubeadm } from './kubeadm';
import { openshift } from './openshift';
import { vks } from './vks';
import { workload } from './workload';

/** Keyed by `Topology.platform`. Nothing behind this table loads zod, so `check` starts quickly. */
export const PLATFORMS: Readonly<Record<string, Platform>> = { hypershift, vks, kubeadm, openshift, workload };

export function readTopologies(inventory: Inventory, options: ReadOptions): Topology[] {
  return Object.values(PLATFORMS).flatMap((platform) => platform.read(inventory, options));
}
