/** An object as Cluster API compares it: in v1beta2, and without what only spells a default out. After each v1beta1/conversion.go. */
import { groupOf, type Manifest } from '../../core/documents';
import { compareText, words } from '../../core/values';
import { clone, isMap, type Json, mapAt, parseJson, setAt, stringAt, valueAt } from '../../core/values/json';
import { LAST_APPLIED } from '../../model';
import { dotted } from '../../model/reading';
import { durationOf } from '../../model/stored-form';
import { CAPI_GROUP } from '../shared/cluster-api';
import { HEALTH_CHECK } from './updates';

/** Where v1beta2 keeps a field of v1beta1, at whatever depth that stands. */
const MOVES = Object.entries({
  nodeDrainTimeout: 'deletion.nodeDrainTimeoutSeconds',
  nodeVolumeDetachTimeout: 'deletion.nodeVolumeDetachTimeoutSeconds',
  nodeDeletionTimeout: 'deletion.nodeDeletionTimeoutSeconds',
  'machineTemplate.infrastructureRef': 'machineTemplate.spec.infrastructureRef',
  'machineTemplate.deletion': 'machineTemplate.spec.deletion',
  'machineTemplate.readinessGates': 'machineTemplate.spec.readinessGates',
  'machineTemplate.taints': 'machineTemplate.spec.taints',
  'strategy.rollingUpdate.deletePolicy': 'deletion.order',
  'strategy.remediation': 'remediation',
  strategy: 'rollout.strategy',
  rolloutStrategy: 'rollout.strategy',
  rolloutAfter: 'rollout.after',
  rolloutBefore: 'rollout.before',
  remediationStrategy: 'remediation',
  retryPeriod: 'retryPeriodSeconds',
  minHealthyPeriod: 'minHealthyPeriodSeconds',
  ttl: 'ttlSeconds',
  machineNamingStrategy: 'machineNaming',
  namingStrategy: 'naming',
  machineHealthCheck: 'healthCheck',
  unhealthyConditions: 'checks.unhealthyNodeConditions',
  nodeStartupTimeout: 'checks.nodeStartupTimeoutSeconds',
  maxUnhealthy: 'remediation.triggerIf.unhealthyLessThanOrEqualTo',
  timeout: 'timeoutSeconds',
  ref: 'templateRef',
  'template.bootstrap': 'bootstrap',
  'template.infrastructure': 'infrastructure',
  'topology.class': 'topology.classRef.name',
  'topology.classNamespace': 'topology.classRef.namespace',
  'clusterConfiguration.apiServer.timeoutForControlPlane': `initConfiguration.${HEALTH_CHECK} joinConfiguration.${HEALTH_CHECK}`,
  'joinConfiguration.discovery.timeoutSeconds': 'joinConfiguration.timeouts.tlsBootstrapSeconds',
});

/** What v1beta2 has no field for. */
const DROPPED = words(`useExperimentalRetryJoin clusterConfiguration.networking clusterConfiguration.clusterName
  clusterConfiguration.kubernetesVersion revisionHistoryLimit progressDeadlineSeconds`);

/** ApplyPreviousKubeadmConfigDefaults. */
const DEFAULTS = Object.entries({ format: 'cloud-config', 'nodeRegistration.imagePullPolicy': 'IfNotPresent' });

/** Their keys are the user's, or the same in both versions. */
const KEPT = words('variables patches metadata selector featureGates files rollout');

function remove(map: Json, field: string): unknown {
  const [path, value] = [dotted(field), valueAt(map, dotted(field))];
  delete mapAt(map, path.slice(0, -1))[path.at(-1) ?? ''];
  return value;
}

function convert(value: unknown, key: string, dropped: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => convert(item, key, dropped));
  if (key === 'version' && typeof value === 'string') return value.replace(/^(?=\d)/, 'v');
  if (!isMap(value) || KEPT.includes(key)) return value;
  if (/^(ref|(infrastructure|config|controlPlane|template)Ref)$/.test(key))
    return { apiGroup: value.apiGroup ?? groupOf(value.apiVersion), kind: value.kind, name: value.name };
  for (const [name, item] of Object.entries(value)) {
    const flags = /xtraArgs$/.test(name) && isMap(item) && Object.keys(item).sort(compareText);
    value[name] = flags ? flags.map((flag) => ({ name: flag, value: item[flag] })) : convert(item, name, dropped);
  }
  for (const [from, targets] of MOVES) {
    const moved = remove(value, from);
    for (const to of moved == null ? [] : words(targets))
      setAt(value, dotted(to), to.endsWith('Seconds') && typeof moved === 'string' ? (durationOf(moved) ?? 0) : moved);
  }
  for (const field of dropped) remove(value, field);
  for (const [field, usual] of DEFAULTS) if (valueAt(value, dotted(field)) === usual) remove(value, field);
  // To kubeadm an empty list is not the same as none, for which it adds its own taint.
  if (key === 'nodeRegistration' && Array.isArray(value.taints) && value.taints.length === 0) value.taints = 'none';
  return value;
}

/** `other` is what it is compared with. An older Cluster API still reads the dropped fields, so they count within one version. */
export function asV1beta2(object: Manifest, other: Manifest): Manifest {
  if (!/^((bootstrap|controlplane)\.)?cluster\.x-k8s\.io$/.test(groupOf(object.apiVersion))) return object;
  const copy = clone(object);
  convert(copy.spec, 'spec', object.apiVersion === other.apiVersion ? [] : DROPPED);
  // MachineDeployment.Default adds these to every selector.
  for (const label of ['cluster-name', 'deployment-name'])
    delete mapAt(copy, ['spec', 'selector', 'matchLabels'])[`${CAPI_GROUP}/${label}`];
  // The webhooks overwrite a pool's own, whatever the manifest says.
  if (/^Machine(Deployment|Pool)$/.test(String(copy.kind)))
    delete mapAt(copy, ['metadata', 'labels'])[`${CAPI_GROUP}/cluster-name`];
  const path = ['metadata', 'annotations', LAST_APPLIED];
  const applied = parseJson(stringAt(copy, path) ?? '');
  if (isMap(applied)) setAt(copy, path, JSON.stringify({ ...applied, spec: convert(applied.spec, 'spec', []) }));
  return copy;
}
