/** Patches for workloads that the user does not own. */
import { analyze } from '../audit/analyze';
import { withObject, createInventory, type Diagnostic, type Manifest, refOf } from '../core/documents';
import { parseProps } from '../core/props/parse-props';
import { withoutNulls } from '../core/values';
import {
  buildImageSetControllerTrust,
  imageSetControllerSchema,
  addSkipAnnotation,
  patchSkeleton,
  planWorkloads,
  workload,
  workloadPatchSchema,
} from '../platforms/generators';
import { configureWorkloads } from './configure';

export interface GeneratedPatch {
  /** The partial object comes first. */
  readonly objects: readonly Manifest[];
  readonly diagnostics: readonly Diagnostic[];
}

export function generateWorkloadPatch(input: unknown, defaultNamespace: string | undefined): GeneratedPatch {
  const { props, faults } = parseProps(workloadPatchSchema, input);
  if (!props) return { objects: [], diagnostics: withObject({ kind: 'WorkloadProxyPatch', name: '' }, faults) };
  const skeleton = patchSkeleton({ ...props.target, namespace: props.target.namespace ?? defaultNamespace });
  const { objects, added, diagnostics } = configureWorkloads([skeleton], planWorkloads(props));
  objects.forEach(addSkipAnnotation);
  return { objects: [...objects, ...added.map(({ object }) => object)], diagnostics };
}

export function generateImageSetControllerTrust(input: unknown): GeneratedPatch {
  const { props, faults } = parseProps(imageSetControllerSchema, input);
  if (!props) return { objects: [], diagnostics: withObject({ kind: 'ImageSetControllerTrust', name: '' }, faults) };
  const built = buildImageSetControllerTrust(props);
  const objects = built.objects.map(withoutNulls);
  objects.filter(({ kind }) => kind === 'Deployment').forEach(addSkipAnnotation);
  const { diagnostics } = analyze(createInventory(objects), {}, { platform: workload, propAt: () => [] });
  const audits = diagnostics.map((each) => ({ ...each, prop: ['proxy', 'trustedCa'] }));
  return {
    objects,
    diagnostics: [...withObject(refOf(objects[0] ?? {}), built.diagnostics, props.acknowledge), ...audits],
  };
}
