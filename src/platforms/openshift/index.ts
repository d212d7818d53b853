import type { Effect, Platform, Topology } from '../../model';
import { changedPaths, gainsCertificates, rolls } from '../../reading';
import { readOpenShift } from './read';

function effects(before: Topology, after: Topology): Effect[] {
  const changed = (...paths: string[]): string[] => changedPaths(before.object, after.object, paths);
  if (after.object.kind === 'Proxy') {
    const fields = changed('spec.httpProxy', 'spec.httpsProxy', 'spec.noProxy', 'spec.trustedCA.name');
    // Unlike HyperShift, the network operator watches the ConfigMap's content.
    const reason = 'The new CA reaches the nodes and the injected bundles, and the pods that watch those restart.';
    return fields.length === 0 && gainsCertificates(before, after)
      ? [{ impact: 'restarts-pods', reason }]
      : rolls([], fields);
  }
  if (changed('proxy', 'additionalTrustBundle', 'spec.proxy', 'spec.additionalTrustBundle').length === 0) return [];
  return [{ impact: 'none', reason: 'This reaches only what is installed from now on.' }];
}

export const openshift: Platform = { read: readOpenShift, effects };
