/** Partial objects for server-side apply, which take over no field that they do not name. */
import type * as z from 'zod';
import { acknowledge, annotate, annotationsOf, invalidProp, type Manifest, manifest } from '../../core/documents';
import { setAt, shortHash } from '../../core/values';
import { CA_KEY } from '../../model';
import { type Generated, preventPruning } from '../../model/writing';
import { ENGINE_BUNDLE, IMAGE_SET_CONTROLLER } from '../openshift/common';
import { FLUX_MERGE, layoutOf, OWN_ANNOTATION, SKIP_ANNOTATION } from './pods';
import type { imageSetControllerSchema, workloadPatchSchema } from './props';
import { injectedConfigMap, mountVolume } from './trust';

type Target = z.output<typeof workloadPatchSchema>['target'];

/** Pruning a partial object would delete the whole of it, and a client-side apply could not create it. */
export function markAsPartial(object: Manifest): Manifest {
  annotate(object, 'argocd.argoproj.io/sync-options', 'ServerSideApply=true,Validate=false');
  annotate(object, FLUX_MERGE, 'merge');
  preventPruning(object);
  return object;
}

export function patchSkeleton({ kind = 'Deployment', name, namespace, containers, initContainers }: Target): Manifest {
  const object = markAsPartial(manifest(kind === 'CronJob' ? 'batch/v1' : 'apps/v1', kind, name, namespace, {}));
  const spec = layoutOf(object).spec ?? [];
  const named = (container: string): unknown => ({ name: container });
  if (initContainers) setAt(object, [...spec, 'initContainers'], initContainers.map(named));
  setAt(object, [...spec, 'containers'], containers.map(named));
  return object;
}

export function buildImageSetControllerTrust(props: z.output<typeof imageSetControllerSchema>): Generated {
  const { method = 'mount', namespace = 'multicluster-engine', configMap } = props;
  const pem = props.proxy.trustedCa?.pem;
  const needsPem = method === 'caCerts' || configMap === 'bundle';
  const message = 'The certificates themselves are needed here.';
  const missing = { id: 'needs-certificates', message, fix: 'Give the proxy a trustedCa from a file or PEM.' };
  const diagnostics = needsPem && !pem ? [invalidProp(['proxy', 'trustedCa'], missing)] : [];
  if (method === 'caCerts') {
    const needless = { id: 'nothing-to-mount', message: 'The method caCerts mounts nothing.', fix: 'Remove it.' };
    if (configMap) diagnostics.push(invalidProp(['configMap'], needless));
    // The same ConfigMap may hold the user's own repository and channel.
    const settings = manifest('v1', 'ConfigMap', 'cluster-image-set-git-repo', namespace, { data: { caCerts: pem } });
    return { objects: [markAsPartial(settings)], diagnostics };
  }
  // The network operator fills the engine's own ConfigMap, and would put its content back in the place of ours.
  const name = configMap === 'bundle' ? `image-set-ca-${shortHash(pem ?? '')}` : ENGINE_BUNDLE;
  const patch = patchSkeleton({ name: IMAGE_SET_CONTROLLER, namespace, containers: [IMAGE_SET_CONTROLLER] });
  for (const { path } of layoutOf(patch).containers)
    mountVolume(patch, path, ENGINE_BUNDLE, { name }, '/etc/pki/tls/certs/');
  acknowledge(patch, props.acknowledge);
  if (!configMap) return { objects: [patch], diagnostics };
  if (configMap === 'inject')
    return { objects: [patch, markAsPartial(injectedConfigMap(name, namespace))], diagnostics };
  // A whole store is too large for the annotation of a client-side apply.
  const bundle = markAsPartial(manifest('v1', 'ConfigMap', name, namespace, { data: { [CA_KEY]: pem } }));
  preventPruning(bundle, true);
  return { objects: [patch, bundle], diagnostics };
}

/** A WorkloadProxy over the same chart must not make a patch take over more than it was asked to. */
export function addSkipAnnotation(patch: Manifest): void {
  annotate(patch, SKIP_ANNOTATION, 'true');
  // No run reads a patch again.
  delete annotationsOf(patch)[OWN_ANNOTATION];
}
