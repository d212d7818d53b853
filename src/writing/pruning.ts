import { annotate, type Manifest } from '../core/documents';
import { stringAt } from '../core/values';

/**
 * Tells Argo CD and Flux to leave an object in the cluster when it has left Git. One whose name follows its content is
 * left behind at each change, and Argo CD must not call the application out of sync for that.
 */
export function preventPruning(object: Manifest, nameFollowsContent = false): void {
  const argo = 'argocd.argoproj.io/sync-options';
  const options = stringAt(object, ['metadata', 'annotations', argo]);
  if (!options?.includes('Prune=')) annotate(object, argo, `${options ? `${options},` : ''}Prune=false,Delete=false`);
  annotate(object, 'kustomize.toolkit.fluxcd.io/prune', 'disabled');
  if (nameFollowsContent) annotate(object, 'argocd.argoproj.io/compare-options', 'IgnoreExtraneous');
}
