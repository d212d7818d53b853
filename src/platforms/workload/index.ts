import { createInventory, fieldsAt, type Manifest, typeOf } from '../../core/documents';
import { host, isLoopback } from '../../core/network';
import { stringAt } from '../../core/values';
import { type Egress, outsideCall, type Platform, type PlatformTopology, readPlatform, routesTo } from '../../model';
import { CLIENT_IDS } from '../../model/clients';
import { effectivePort } from '../../model/clients/model';
import { OPERATOR_TYPES } from '../cluster-api/management/providers';
import { MANAGED_ANNOTATION } from '../cluster-api/management/routes';
import { POLICY_TYPES } from './admission/policy';
import { podPolicy, readAdmitted, readPolicy } from './admission/read';
import { sourceEgress } from './controllers';
import { workloadEffects } from './effects';
import {
  CHECKSUM_ANNOTATION,
  CLIENTS_ANNOTATION,
  OWN_ANNOTATION,
  PROVIDER_DEPLOYMENT,
  SKIP_ANNOTATION,
  WORKLOAD_TYPES,
} from './pods';
import { type WorkloadTopology } from './read';
import { POD_RULES } from './rules/pod';
import { hiddenPublicRoots, TRUST_RULES } from './rules/trust';
import { exposedJavaPassword, VARIABLE_RULES } from './rules/variables';

/** A URL among a container's settings may be its own public address, so none is required. */
function egressOf(topology: PlatformTopology<WorkloadTopology>): Egress {
  const [
    {
      object,
      layout: { spec },
      containers,
    },
    sources,
  ] = [topology, sourceEgress(topology)];
  const volumes = spec ? fieldsAt(object, [...spec, 'volumes'], 'image', 'reference').map(({ value }) => value) : [];
  const images = [...containers.flatMap(({ path }) => stringAt(object, [...path, 'image']) ?? []), ...volumes];
  const named = containers
    .flatMap(({ targets, clusterHosts }) => targets.filter(({ host }) => !clusterHosts.includes(host)))
    .filter((each) => !('bare' in each) && !/\.svc\b|^0\.0\.0\.0$/.test(each.host) && !isLoopback(each.host))
    .map((target) => host(target.host, effectivePort(target), target.scheme));
  return {
    pulls: images.map((image) => ({ image, what: "a container's image", required: true })),
    calls: [...routesTo(named, outsideCall('pods', 'a host that a container names', false)), ...sources.calls],
    gaps: [
      ...sources.gaps,
      'No manifest shows the hosts that are built into a program, or that it is given at run time.',
    ],
  };
}

export const workload: Platform<WorkloadTopology> = {
  id: 'workload',
  name: "Workloads, and a pod's spec in any object",
  readers: Object.fromEntries([
    ...WORKLOAD_TYPES.map((type) => [type, readAdmitted] as const),
    ...POLICY_TYPES.map((type) => [type, readPolicy] as const),
  ]),
  readsOnly: Object.fromEntries(OPERATOR_TYPES.map((type) => [type, PROVIDER_DEPLOYMENT])),
  egress: egressOf,
  effects: workloadEffects,
  rules: [...VARIABLE_RULES, hiddenPublicRoots, ...POD_RULES, exposedJavaPassword, ...TRUST_RULES, podPolicy],
  annotations: {
    [CLIENTS_ANNOTATION]: CLIENT_IDS,
    [SKIP_ANNOTATION]: 'text',
    [CHECKSUM_ANNOTATION]: 'text',
    [OWN_ANNOTATION]: 'text',
    [MANAGED_ANNOTATION]: 'text',
  },
};

/** As their manifests are, without what a policy will give them. */
export function workloadsIn(objects: readonly Manifest[]): PlatformTopology<WorkloadTopology>[] {
  return readPlatform(workload, createInventory(objects.filter((object) => !POLICY_TYPES.includes(typeOf(object)))));
}
