import { setAt, valueAt } from '../../src/core/values';

const toPath = (text) => text.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key));

/** A copy with some fields set, each to a value or by a function of the old one. A path starts with its object's index. */
export function changed(objects, changes) {
  const result = JSON.parse(JSON.stringify(objects));
  for (const [path, value] of Object.entries(changes))
    setAt(result, toPath(path), typeof value === 'function' ? value(valueAt(result, toPath(path))) : value);
  return JSON.parse(JSON.stringify(result));
}

const capi = (group, kind, spec) => ({
  apiVersion: `${group}cluster.x-k8s.io/v1beta2`,
  kind,
  metadata: { name: 'edge', namespace: 'prod' },
  spec,
});
const to = (group, kind) => ({ apiGroup: `${group}.cluster.x-k8s.io`, kind, name: 'edge' });
const infrastructureRef = to('infrastructure', 'Metal3MachineTemplate');

/** A cluster that no kind can give a proxy. */
export const TALOS = [
  capi('', 'Cluster', { controlPlaneRef: to('controlplane', 'TalosControlPlane') }),
  capi('controlplane.', 'TalosControlPlane', { machineTemplate: { spec: { infrastructureRef } } }),
  capi('', 'MachineDeployment', {
    clusterName: 'edge',
    template: { spec: { bootstrap: { configRef: to('bootstrap', 'TalosConfigTemplate') }, infrastructureRef } },
  }),
  capi('bootstrap.', 'TalosConfigTemplate', {}),
  capi('infrastructure.', 'Metal3MachineTemplate', {}),
];
