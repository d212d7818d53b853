import { createInventory, type Manifest } from '../../core/documents';
import { type Platform, type PlatformTopology, readPlatform } from '../../model';
import { CLIENT_IDS } from '../../model/clients';
import { workloadEffects } from './effects';
import { outsideOfWorkload } from './outside';
import { CHECKSUM_ANNOTATION, CLIENTS_ANNOTATION, OWN_ANNOTATION, SKIP_ANNOTATION, WORKLOAD_TYPES } from './pods';
import { readWorkload, type WorkloadTopology } from './read';
import { blockedProxy } from './rules/blocked-proxy';
import { earlyHook } from './rules/early-hook';
import { hiddenPublicRoots } from './rules/hidden-public-roots';
import { exposedJavaPassword, javaProperties } from './rules/java-properties';
import { proxiedProbe } from './rules/proxied-probe';
import { subscriptionOverride } from './rules/subscription-override';
import { TRUST_RULES } from './rules/trust';
import { variableName } from './rules/variable-name';

export const workload: Platform<WorkloadTopology> = {
  id: 'workload',
  formats: [
    {
      name: "Workloads, and a pod's spec in any object",
      judged: "what each container dials, its client's way of matching, probes, CA mounts and NetworkPolicies",
      notJudged: 'variables of the image',
    },
  ],
  readers: Object.fromEntries(WORKLOAD_TYPES.map((type) => [type, readWorkload])),
  egress: outsideOfWorkload,
  effects: workloadEffects,
  rules: [
    variableName,
    javaProperties,
    subscriptionOverride,
    hiddenPublicRoots,
    proxiedProbe,
    blockedProxy,
    earlyHook,
    exposedJavaPassword,
    ...TRUST_RULES,
  ],
  annotations: {
    [CLIENTS_ANNOTATION]: CLIENT_IDS,
    [SKIP_ANNOTATION]: 'text',
    [CHECKSUM_ANNOTATION]: 'text',
    [OWN_ANNOTATION]: 'text',
  },
};

export function workloadsIn(objects: readonly Manifest[]): PlatformTopology<WorkloadTopology>[] {
  return readPlatform(workload, createInventory(objects));
}
