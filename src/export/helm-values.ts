/** What `inject` gives a container, as the values that most charts have for it. */
import { manifest, throwErrors, toFinding } from '../core/documents';
import { dumpYaml, mapAt } from '../core/values';
import { configureWorkloads, withAdded } from '../generate/configure';
import type { WorkloadPlan } from '../platforms/generators';
import type { ExportedProxy } from '.';

export function helmValues(plan: WorkloadPlan): ExportedProxy {
  const pod = manifest('v1', 'Pod', 'values', undefined, { spec: { containers: [{ name: 'main' }] } });
  const { objects, added, diagnostics } = configureWorkloads([pod], plan);
  throwErrors('exportProxy', diagnostics);
  const [{ env, volumeMounts = [] }, { volumes = [] }] = [
    mapAt(objects, [0, 'spec', 'containers', 0]),
    mapAt(objects, [0, 'spec']),
  ];
  return {
    text: dumpYaml({ env, volumes, volumeMounts, extraObjects: withAdded([], added) }),
    findings: diagnostics.map(toFinding),
  };
}
