/** The variables and the image of a VKS cluster's control plane and pools. */
import {
  canonicalJson,
  type Json,
  listAt,
  merge,
  namedItem,
  uniqueBy,
  valueAt,
  withoutNulls,
} from '../../../core/values';
import { type ShapeName, VARIABLES } from './classes';
import type { VksProps } from './props';

type Machines = Omit<NonNullable<VksProps['nodePools']>[number], 'name'>;

export function variablesOf({ vmClass, storageClass, variables }: Machines): Json[] {
  const entries = Object.entries({ vmClass, storageClass, ...variables });
  return entries.flatMap(([name, value]) => (value === undefined ? [] : { name, value }));
}

const joinLists = (base: unknown[], over: unknown[]): unknown[] => uniqueBy([...base, ...over], canonicalJson);

/** An override replaces the whole variable, so it has to repeat what it takes from the cluster's. */
export function overridesOf(machines: Machines, cluster: VksProps, shape: ShapeName): Json | undefined {
  const inherited = (name: string): unknown => {
    const item = namedItem(cluster.overrides, VARIABLES, name);
    return merge(cluster.variables?.[name], item && valueAt(cluster.overrides, [...item, 'value']));
  };
  const variables = { ...machines.variables };
  if (variables.osConfiguration) {
    const [base, own] = [inherited('osConfiguration'), variables.osConfiguration];
    const cas = (value: unknown): unknown[] => [...listAt(value, ['trust', 'additionalTrustedCAs'])];
    const trust = cas(own).length > 0 ? { trust: { additionalTrustedCAs: joinLists(cas(base), cas(own)) } } : undefined;
    variables.osConfiguration = merge(merge(base, own), trust);
  }

  const { nodeLabels: labels, taints } = machines;
  const pairs = labels && Object.entries(labels).map(([key, value]) => ({ key, value }));
  const node =
    shape === 'legacy'
      ? { nodePoolLabels: pairs, nodePoolTaints: taints }
      : { node: (labels ?? taints) && { labels, taints } };
  // One label of a key, and one taint of a key and an effect: the pool's.
  const byKey = (base: unknown[], over: unknown[]): unknown[] =>
    uniqueBy([...over, ...base], (item) => canonicalJson([valueAt(item, ['key']), valueAt(item, ['effect'])]));
  for (const [name, value] of Object.entries(withoutNulls(node)))
    variables[name] = merge(variables[name] ?? inherited(name), value, byKey);

  // v1beta2 rejects an empty list.
  const overrides = variablesOf({ ...machines, variables });
  return overrides.length > 0 ? { overrides } : undefined;
}

export function imageMetadata(machines: Machines, cluster: VksProps): Json | undefined {
  const { os, version, contentLibrary } = machines.nodeImage ?? cluster.nodeImage ?? {};
  const parts = Object.entries(
    withoutNulls({ 'os-name': os, 'os-version': version, 'content-library': contentLibrary }),
  );
  const selector = parts.map((part) => part.join('=')).join(',');
  return selector ? { annotations: { 'run.tanzu.vmware.com/resolve-os-image': selector } } : undefined;
}
