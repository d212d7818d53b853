import { annotate, annotation, type Manifest } from '../../core/documents';

/**
 * Tells Argo CD and Flux to leave an object in the cluster when it has left Git. One whose name follows its content is
 * left behind at each change, and Argo CD must not call the application out of sync for that.
 */
export function preventPruning(object: Manifest, nameFollowsContent = false): void {
  const argo = 'argocd.argoproj.io/sync-options';
  const flux = 'kustomize.toolkit.fluxcd.io/prune';
  // What the object says itself stays, such as Prune=confirm.
  const options = annotation(object, argo)?.value.split(',') ?? [];
  const missing = ['Prune=', 'Delete='].filter((key) => !options.some((own) => own.trim().startsWith(key)));
  annotate(object, argo, [...options, ...missing.map((key) => `${key}false`)].join(','));
  if (!annotation(object, flux)) annotate(object, flux, 'disabled');
  if (nameFollowsContent) annotate(object, 'argocd.argoproj.io/compare-options', 'IgnoreExtraneous');
}
