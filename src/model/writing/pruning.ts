import { annotate, annotation, type Manifest } from '../../core/documents';

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const FLUX_PRUNE = 'kustomize.toolkit.fluxcd.io/prune';

/**
 * Tells Argo CD and Flux to leave an object in the cluster when it has left Git. One whose name follows its content is
 * left behind at each change, and Argo CD must not call the application out of sync for that.
 */
export function preventPruning(object: Manifest, nameFollowsContent = false): void {
  // What the object says itself stays, such as Prune=confirm.
  const options = annotation(object, SYNC_OPTIONS)?.value.split(',') ?? [];
  const missing = ['Prune=', 'Delete='].filter((key) => !options.some((own) => own.trim().startsWith(key)));
  annotate(object, SYNC_OPTIONS, [...options, ...missing.map((key) => `${key}false`)].join(','));
  if (!annotation(object, FLUX_PRUNE)) annotate(object, FLUX_PRUNE, 'disabled');
  if (nameFollowsContent) annotate(object, 'argocd.argoproj.io/compare-options', 'IgnoreExtraneous');
}
