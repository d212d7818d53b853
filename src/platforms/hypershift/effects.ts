/** What rolls (hypershift-operator/controllers/nodepool/config.go) and what the CRDs hold fixed. */
import { type Manifest, nameOf } from '../../core/documents';
import { numberAt, sameJson, stringAt, valueAt } from '../../core/values';
import type { Effect, Pool } from '../../model';
import {
  changedBeyondDefaults,
  changedPaths,
  dotted,
  gainsCertificates,
  poolEffects,
  refused,
  rolls,
  undeliveredCa,
} from '../../reading/effects';
import { platformTypeOf } from './endpoints';
import { ADDITIONAL_CA, DEFAULT_NETWORKS, type HostedTopology, TRUSTED_CA } from './read';

const ROLLS_ALL = [
  'spec.configuration.proxy',
  'spec.configuration.image',
  'spec.imageContentSources',
  'spec.pullSecret.name',
  'spec.additionalTrustBundle.name',
  'spec.sshKey.name',
];
const ROLLS_POOL = ['spec.release.image', 'spec.config', 'spec.tuningConfig'];

/** Each with the CRD's default. A rule on a field without one holds only while the field is set on both sides. */
const IMMUTABLE: Readonly<Record<string, unknown>> = {
  'spec.platform.type': undefined,
  'spec.services': undefined,
  'spec.networking.clusterNetwork': [{ cidr: DEFAULT_NETWORKS.pods[4] }],
  'spec.networking.serviceNetwork': [{ cidr: DEFAULT_NETWORKS.services[4] }],
  'spec.networking.machineNetwork': undefined,
  'spec.networking.apiServer.port': undefined,
  'spec.networking.apiServer.advertiseAddress': undefined,
  'spec.dns.baseDomain': undefined,
  'spec.dns.baseDomainPrefix': undefined,
  'spec.infraID': undefined,
  'spec.clusterID': undefined,
  'spec.issuerURL': 'https://kubernetes.default.svc',
  'spec.fips': undefined,
  'spec.capabilities': {},
  'spec.olmCatalogPlacement': 'management',
  'spec.controllerAvailabilityPolicy': 'HighlyAvailable',
  'spec.etcd.managementType': 'Managed',
  'spec.etcd.managed.storage.persistentVolume.size': '8Gi',
  'spec.etcd.managed.storage.persistentVolume.storageClassName': undefined,
  'spec.platform.kubevirt.baseDomainPassthrough': undefined,
  'spec.platform.kubevirt.credentials.infraNamespace': undefined,
};
const POOL_IMMUTABLE = {
  'spec.platform.type': undefined,
  'spec.management.upgradeType': undefined,
  'spec.arch': 'amd64',
};

/** The CRD lets these be added or removed, but the forwarder on every node and the nodes' list are made from them. */
const ROLLS_WHEN_SET = [
  'spec.networking.machineNetwork',
  'spec.networking.apiServer.port',
  'spec.networking.apiServer.advertiseAddress',
];

function immutableChanges(before: Manifest, after: Manifest, fields: Readonly<Record<string, unknown>>): string[] {
  return Object.keys(fields).filter((path) => {
    const [old, next] = [before, after].map((object) => valueAt(object, dotted(path)) ?? fields[path]);
    return old !== undefined && old !== '' && next !== undefined && !sameJson(old, next);
  });
}

function poolOf(pool: Manifest): Pool {
  return {
    name: nameOf(pool),
    replicas: numberAt(pool, ['spec', 'replicas']) ?? numberAt(pool, ['status', 'replicas']),
  };
}

function ownPoolEffects(before: Manifest, after: Manifest): Effect[] {
  const replaced = stringAt(after, ['spec', 'management', 'upgradeType']) === 'Replace';
  return [
    ...refused(
      immutableChanges(before, after, POOL_IMMUTABLE),
      `the API server refuses it on the NodePool ${nameOf(after)}`,
    ),
    ...rolls(
      [poolOf(after)],
      [
        ...changedPaths(before, after, ROLLS_POOL),
        ...changedBeyondDefaults(before, after, replaced ? ['spec.platform'] : []),
      ],
    ),
  ];
}

export function hostedEffects(before: HostedTopology, after: HostedTopology): Effect[] {
  const [old, next] = [before.object, after.object];
  const immutable = immutableChanges(old, next, IMMUTABLE).filter(
    (path) => path !== 'spec.services' || platformTypeOf(next) !== 'IBMCloud',
  );
  const kept = after.parts.flatMap((pool) => {
    const previous = before.parts.find((other) => nameOf(other) === nameOf(pool));
    return previous ? [[previous, pool] as const] : [];
  });
  const causes = changedPaths(old, next, [...ROLLS_ALL, ...ROLLS_WHEN_SET]).filter((path) => !immutable.includes(path));
  const sameCaNames = [TRUSTED_CA, ADDITIONAL_CA].every((path) => stringAt(old, path) === stringAt(next, path));
  return [
    ...refused(immutable, 'the API server refuses it as immutable'),
    ...rolls(
      kept.map(([, pool]) => poolOf(pool)),
      causes,
    ),
    ...kept.flatMap(([previous, pool]) => ownPoolEffects(previous, pool)),
    ...poolEffects(before.parts.map(poolOf), after.parts.map(poolOf)),
    ...(changedPaths(old, next, ['spec.release.image']).length > 0
      ? [{ impact: 'restarts-pods', reason: 'A change of spec.release.image upgrades the control plane.' } as const]
      : []),
    ...(causes.length === 0 && sameCaNames && gainsCertificates(before, after)
      ? [undeliveredCa('New nodes may fail to boot until something rolls their pool')]
      : []),
  ];
}
