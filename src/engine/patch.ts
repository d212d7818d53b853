/** Patches for workloads that the user does not own. */
import { annotate, ANNOTATIONS, createInventory, type Manifest, refOf } from '../core/documents';
import { parseProps } from '../core/props/parse-props';
import { withoutNulls } from '../core/values';
import { planWorkloads } from '../platforms/workload/configure';
import { buildImageSetControllerTrust, patchSkeleton } from '../platforms/workload/patch';
import { imageSetControllerSchema, workloadPatchSchema } from '../platforms/workload/props';
import { readWorkloads } from '../platforms/workload/read';
import { diagnose } from './check';
import { configureWorkloads } from './configure';
import { fromDiagnoses, fromFaults, fromNotices, type Report } from './report';

export interface GeneratedPatch {
  /** The partial object comes first. */
  readonly objects: readonly Manifest[];
  readonly reports: readonly Report[];
}

/** A WorkloadProxy over the same chart must not make a patch take over more than it was asked to. */
function keepOut(patch: Manifest): void {
  annotate(patch, ANNOTATIONS.skip, 'true');
}

export function generateWorkloadPatch(input: unknown, defaultNamespace: string | undefined): GeneratedPatch {
  const { props, faults } = parseProps(workloadPatchSchema, input);
  if (!props) return { objects: [], reports: fromFaults(faults, { kind: 'WorkloadProxyPatch', name: '' }) };
  const skeleton = patchSkeleton({ ...props.target, namespace: props.target.namespace ?? defaultNamespace });
  const { objects, added, reports } = configureWorkloads([skeleton], planWorkloads(props));
  objects.forEach(keepOut);
  return { objects: [...objects, ...added.map(({ object }) => object)], reports };
}

export function generateImageSetControllerTrust(input: unknown): GeneratedPatch {
  const { props, faults } = parseProps(imageSetControllerSchema, input);
  if (!props) return { objects: [], reports: fromFaults(faults, { kind: 'ImageSetControllerTrust', name: '' }) };
  const built = buildImageSetControllerTrust(props);
  const objects = built.objects.map(withoutNulls);
  objects.filter(({ kind }) => kind === 'Deployment').forEach(keepOut);
  const inventory = createInventory(objects);
  const diagnoses = diagnose(readWorkloads(inventory), inventory, { generating: true });
  const audits = fromDiagnoses(diagnoses, props).map((report) => ({ ...report, prop: ['proxy', 'trustedCa'] }));
  return { objects, reports: [...fromNotices(built.notices, refOf(objects[0] ?? {}), props.acknowledge), ...audits] };
}
