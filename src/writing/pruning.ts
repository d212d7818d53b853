import { annotate, type Manifest } from '../core/documents';
import { stringAt } from '../core/values';

/** Tells Argo CD and Flux to leave an object in the cluster when it has left Git. */
export function preventPruning(object: Manifest): void {
  const argo = 'argocd.argoproj.io/sync-options';
  const options = stringAt(object, ['metadata', 'annotations', argo]);
  if (!options?.includes('Prune=')) annotate(object, argo, `${options ? `${options},` : ''}Prune=false,Delete=false`);
  annotate(object, 'kustomize.toolkit.fluxcd.io/prune', 'disabled');
}

/**
 * For an object whose name follows its content. What it replaces is still needed during a rollout, so it is not pruned,
 * and Argo CD would then call the application out of sync for good.
 */
export function keepWhenReplaced(object: Manifest): void {
  preventPruning(object);
  annotate(object, 'argocd.argoproj.io/compare-options', 'IgnoreExtraneous');
}
