/** What HyperShift refuses in a cluster's or a pool's spec, with or without a proxy. */
import { fieldsAt, kindOf, type Manifest, nameOf, type Problem } from '../../../../core/documents';
import { itemPaths, stringAt, valueAt } from '../../../../core/values';
import type { Message } from '../../../../core/values/errors';
import { formatPath, isMap, isPlain, type Path } from '../../../../core/values/json';
import { hasPlaceholder, series, words } from '../../../../core/values/text';
import type { Rule, RuleContext } from '../../../../model';
import { dotted } from '../../../../model/reading';
import { autoscaledReplicas, replicasBesideAutoscaler } from '../../../shared/rules';
import {
  isPublic,
  platformTypeOf,
  PUBLISHING_KEYS,
  PUBLISHING_PROPS,
  type Service,
  SERVICES,
  STRATEGIES,
  strategyPath,
} from '../../hosted-endpoints';
import { DEFAULT_ISSUER, type HostedTopology } from '../read';
import { ARCHITECTURES, isLater, minorOf, RELEASE_IMAGE, releaseArchitecture, releaseOf } from '../versions';

/** validateAWSConfig in the operator, the CRD's rules for Azure, and each service's own reconciler. */
function strategiesOf(platform: string, service: Service): readonly string[] {
  if (service === 'APIServer') return platform === 'AWS' ? ['LoadBalancer', 'Route'] : STRATEGIES;
  if (platform === 'Azure' && service === 'OAuthServer') return ['Route', 'LoadBalancer'];
  if (platform === 'AWS' || platform === 'Azure') return ['Route'];
  return service === 'Konnectivity' ? STRATEGIES : ['Route', 'NodePort'];
}

export function missingHost(service: Service, type: string): Message {
  const message = `${service} is published as a ${type}, which needs a host.`;
  const address = "Give a name or address that leads to the management cluster's nodes.";
  return { id: 'missing-host', data: { service }, message, fix: type === 'Route' ? 'Give its DNS name.' : address };
}

function checkPublishing({ object, release }: HostedTopology, { generating }: RuleContext): Problem[] {
  const platform = platformTypeOf(object);
  const owners = new Map<string, Service>();
  return SERVICES.flatMap((service): Problem | [] => {
    const path = strategyPath(object, service);
    const type = path && STRATEGIES.find((known) => known === stringAt(object, [...path, 'type']));
    if (!type) return [];
    const host = stringAt(object, [...path, type === 'Route' ? 'route' : 'loadBalancer', 'hostname']);
    const owner = host && owners.get(host);
    if (host && !owner && !hasPlaceholder(host)) owners.set(host, service);
    const prop = service === 'APIServer' ? ['publishing'] : ['publishing', PUBLISHING_KEYS[service]];
    const place = { object, path: [...path, 'type'] };
    const at = { severity: 'error', data: { service }, place, prop, dependsOn: PUBLISHING_PROPS } as const;
    // No cluster can come up with these, so no reason makes a generator write them.
    const fatal = (message: Message): Problem => ({ ...at, ...message, cannotBeAcknowledged: generating });

    const allowed = strategiesOf(platform, service);
    if (!allowed.includes(type)) {
      const message = `On ${platform}, ${service} cannot be published as a ${type}.`;
      return fatal({ id: 'unsupported-strategy', message, fix: `Use ${allowed.join(' or ')}.` });
    }
    if (platform === 'AWS' && service === 'APIServer' && type === 'Route' && !host)
      return { ...fatal(missingHost(service, type)), prop: ['apiServer', 'host'] };
    if (owner)
      return fatal({ id: 'shared-host', message: `${service} and ${owner} share ${host}.`, fix: 'Use two hosts.' });
    // The Route is then made under hypershift.local alone, while nodes are told the given host: v2/ignitionserver/route.go.
    const isInternal = type === 'Route' && ['Ignition', 'Konnectivity'].includes(service) && !isPublic(object);
    if (isInternal && host && !host.endsWith(`.apps.${nameOf(object)}.hypershift.local`)) {
      const message = `A private cluster serves ${service} only under hypershift.local, but its nodes are sent to ${host}, which nothing serves.`;
      const fix = 'Remove the host before the cluster is created.';
      return { ...at, id: 'unserved-host', message, fix, place: { object, path: [...path, 'route', 'hostname'] } };
    }
    if (service !== 'OAuthServer' || type !== 'LoadBalancer' || release?.major !== 4 || release.minor >= 22) return [];
    const message = `The control plane of ${release.version} cannot publish OAuthServer as a LoadBalancer, which needs 4.22 or later.`;
    // A cluster that runs may have been given a later control plane operator than its release's.
    return { ...at, id: 'release-too-old', severity: generating ? 'error' : 'warning', message, fix: 'Use Route.' };
  });
}

/** The keys of a cloud's block that every CRD requires: the cluster's, and a pool's. */
const REQUIRED: Readonly<Record<string, readonly [cluster: string[], pool: string[]]>> = {
  AWS: [
    words(`region rolesRef.ingressARN rolesRef.imageRegistryARN rolesRef.storageARN rolesRef.networkARN
      rolesRef.kubeCloudControllerARN rolesRef.nodePoolManagementARN rolesRef.controlPlaneOperatorARN`),
    words('instanceType subnet'),
  ],
  Azure: [
    words('location resourceGroup vnetID subnetID securityGroupID subscriptionID tenantID'),
    words('vmSize image osDisk subnetID'),
  ],
  PowerVS: [
    words(`accountID cisInstanceCRN resourceGroup region zone subnet serviceInstanceID vpc kubeCloudControllerCreds
      nodePoolManagementCreds ingressOperatorCloudCreds storageOperatorCloudCreds imageRegistryOperatorCloudCreds`),
    [],
  ],
  OpenStack: [words('identityRef.name identityRef.cloudName'), ['flavor']],
};

/** A field of the cluster's spec that the CRD leaves optional, the prop for it, and what happens without it. */
type Need = readonly [field: string, prop: string, otherwise: string];

const machineNetwork = (otherwise: string): Need => ['networking.machineNetwork', 'network.machines', otherwise];
const issuer = (otherwise: string): Need => ['issuerURL', 'issuerURL', otherwise];
const infraId = (what: string): Need => ['infraID', 'infraID', `${what} that is named after a random id`];

/** Read from the operator's and the control plane operator's source. */
function needsOf({ object, parts }: HostedTopology, platform: string): (Need | false)[] {
  if (platform === 'OpenStack') return [machineNetwork('the operator never makes its infrastructure')];
  if (platform === 'AWS') {
    const profiles = parts.every((pool) => valueAt(pool, ['spec', 'platform', 'aws', 'instanceProfile']));
    return [
      issuer('AWS cannot verify its tokens, so no role of rolesRef can be assumed'),
      machineNetwork('the default security group is never made, and no machine with it'),
      ['platform.aws.cloudProviderConfig.vpc', 'platform.aws', 'the control plane has no VPC for its security group'],
      !profiles && infraId('a pool without an instanceProfile asks for one'),
    ];
  }
  if (platform !== 'Azure') return [];
  const authentication = valueAt(object, ['spec', 'platform', 'azure', 'azureAuthenticationConfig']);
  const ownIdentities = stringAt(authentication, ['azureAuthenticationConfigType']) === 'WorkloadIdentities';
  const isPrivate = ownIdentities && !isPublic(object);
  return [
    infraId('machines are put behind a load balancer'),
    ownIdentities && issuer('Azure cannot verify the tokens of its workload identities'),
    isPrivate && ['platform.azure.private.type', 'platform.azure', 'the operator refuses its private topology'],
  ];
}

/** A value that cdk8s resolves later may hold anything. */
function lacks(object: Manifest, path: Path): boolean {
  const isLate = (value: unknown): boolean => isMap(value) && !isPlain(value);
  if (path.some((_, depth) => isLate(valueAt(object, path.slice(0, depth))))) return false;
  return [undefined, '', DEFAULT_ISSUER].some((unset) => unset === valueAt(object, path));
}

/** These are warnings, as a patch that is applied later may supply the field. */
const UNSAFE = { severity: 'warning', isUnsafe: true } as const;

function absentKeys(object: Manifest, path: Path, keys: readonly string[], prop: Path): Problem[] {
  const absent = valueAt(object, path) ? keys.filter((key) => lacks(object, [...path, ...dotted(key)])) : [];
  if (absent.length === 0) return [];
  const message = `${formatPath(path)} lacks ${series(absent)}, which the CRD requires.`;
  const at = { data: { kind: kindOf(object), name: nameOf(object) }, place: { object, path }, prop };
  return [{ id: 'required-by-crd', ...UNSAFE, message, fix: 'Add the missing fields.', ...at }];
}

function checkCloudFields(topology: HostedTopology, { generating }: RuleContext): Problem[] {
  const { object, parts } = topology;
  const platform = platformTypeOf(object);
  const key = platform.toLowerCase();
  const block = ['spec', 'platform', key];
  const [own, pools] = (Object.hasOwn(REQUIRED, platform) && REQUIRED[platform]) || [];
  if (!own || !pools || !valueAt(object, block)) return [];
  const needed = needsOf(topology, platform).filter((need) => need !== false);
  const needs = needed.flatMap(([field, prop, otherwise]): Problem | [] => {
    const place = { object, path: ['spec', ...dotted(field)] };
    if (!lacks(object, place.path)) return [];
    const message = `On ${platform} a cluster needs spec.${field}. Without it, ${otherwise}.`;
    const fix = `Give ${generating && !field.startsWith('platform.') ? prop : `spec.${field}`} before the cluster is created.`;
    return { id: 'needed-by-controller', data: { field }, ...UNSAFE, message, fix, place, prop: dotted(prop) };
  });
  const ofPools = parts.flatMap((pool, index) => absentKeys(pool, block, pools, ['nodePools', index, key]));
  return [...absentKeys(object, block, own, ['platform', key]), ...ofPools, ...needs];
}

/** The platforms on which the NodePool's CRD admits an architecture. */
const ADMITTED: Readonly<Record<string, readonly string[]>> = {
  arm64: ['AWS', 'Azure', 'Agent', 'GCP', 'None'],
  s390x: ['KubeVirt'],
};

/** Those on which the operator supports one. It marks a pool on another as not valid, and goes on. */
const SUPPORTED: Readonly<Record<string, readonly string[]>> = { ppc64le: ['Agent', 'PowerVS'] };

function checkPool({ object }: HostedTopology, pool: Manifest, index: number): Problem[] {
  const arch = ARCHITECTURES.find((known) => known === (stringAt(pool, ['spec', 'arch']) ?? 'amd64'));
  if (!arch) return [];
  const data = { pool: nameOf(pool), arch };
  const at = { data, place: { object: pool, path: ['spec', 'arch'] }, prop: ['nodePools', index, 'arch'] };
  const whose = `The NodePool ${nameOf(pool)} is for ${arch}`;
  const released = releaseArchitecture(stringAt(object, RELEASE_IMAGE) ?? '');
  if (released && released !== arch) {
    const message = `${whose}, but the cluster's release is for ${released}, so the operator creates no node.`;
    const fix = `Use a -multi release, or one for ${arch}, or set arch to ${released}.`;
    return [{ id: 'not-in-release', severity: 'error', message, fix, ...at }];
  }
  const platform = platformTypeOf(object);
  const refused = ADMITTED[arch]?.includes(platform) === false;
  if (!refused && SUPPORTED[arch]?.includes(platform) !== false) return [];
  const message = `${whose}, which HyperShift ${refused ? 'refuses' : 'does not support'} on ${platform}.`;
  const fix = 'Use a -multi release, and a pool for amd64.';
  return [{ id: 'not-on-platform', severity: refused ? 'error' : 'warning', isUnsafe: true, message, fix, ...at }];
}

/** ValidateVersionSkew in support/supportedversion. The operator makes no node only for a later minor version. */
function checkPoolRelease({ object, release }: HostedTopology, pool: Manifest, index: number): Problem[] {
  const own = releaseOf(pool);
  if (!own || !release || [own, release].some(({ major }) => major !== 4 && major !== 5)) return [];
  const behind = minorOf(object) - minorOf(pool);
  const isNewer = behind < 0 || (behind === 0 && own.major === release.major && isLater(own, release));
  if (!isNewer && behind <= 3) return [];
  const [id, how] = isNewer
    ? ['newer-than-cluster', 'newer than']
    : ['too-old', 'more than three minor versions behind'];
  const message = `The NodePool ${nameOf(pool)} has ${own.version}, which is ${how} its control plane's ${release.version}. HyperShift does not support that.`;
  const fix = isNewer ? "Upgrade the cluster first, or give the pool the cluster's release." : 'Upgrade the pool.';
  const place = { object: pool, path: RELEASE_IMAGE };
  const at = { data: { pool: nameOf(pool) }, place, prop: ['nodePools', index, 'releaseImage'] };
  return [{ id, severity: behind < 0 ? 'error' : 'warning', isUnsafe: isNewer, message, fix, ...at }];
}

function autoscaledPool(pool: Manifest): Problem[] {
  return valueAt(pool, ['spec', 'autoScaling']) ? replicasBesideAutoscaler(nameOf(pool), pool, ['spec']) : [];
}

export const SPEC_RULES: readonly Rule<HostedTopology>[] = [
  {
    id: 'refused-publishing',
    summary:
      "A hosted control plane's service is published in a way that HyperShift refuses. spec.services cannot be changed later.",
    remedy: 'Use a strategy that the finding names, and give each service a host name of its own.',
    check: checkPublishing,
  },
  {
    id: 'pool-architecture',
    summary:
      "A NodePool's arch, which is amd64 by default, does not match the cluster's release, or is not supported on its platform.",
    remedy: "Set arch to the release's, or use a -multi release. It cannot be changed later.",
    check: (topology) => topology.parts.flatMap((pool, index) => checkPool(topology, pool, index)),
  },
  {
    id: 'pool-release',
    summary: "A NodePool's release is newer than its control plane's, or more than three minor versions older.",
    remedy: 'Upgrade the control plane first, and its pools soon after.',
    check: (topology) => topology.parts.flatMap((pool, index) => checkPoolRelease(topology, pool, index)),
  },
  {
    id: 'missing-cloud-field',
    summary:
      "A hosted cluster on a cloud lacks a field that the CRD requires, or that the cloud's controllers need. AWS needs issuerURL, a machine network, cloudProviderConfig.vpc, and infraID or each pool's instanceProfile. Azure needs infraID; with workload identities it also needs issuerURL and, in a private topology, private.type. OpenStack needs a machine network.",
    remedy: 'Give the field before the cluster is created: most of them cannot be changed later.',
    check: checkCloudFields,
  },
  { ...autoscaledReplicas, check: ({ parts }) => parts.flatMap(autoscaledPool) },
];

const API_SERVER = ['spec', 'configuration', 'apiServer'];

/** One rule of the CRD, which up to 4.22 also fails where the fields that it reads are missing. */
export const apiCertificates: Rule<HostedTopology> = {
  id: 'api-certificates',
  summary:
    "The CRD refuses a named certificate for the host of the API server's load balancer. If the load balancer has a host, the CRDs of 4.20 to 4.22 also refuse a configuration.apiServer that has no named certificate.",
  remedy:
    'Add a named certificate for a different name than that host. A new cluster can instead publish its API server as a Route.',
  check({ object, verdicts, release }): Problem[] {
    const host = stringAt(object, [...(strategyPath(object, 'APIServer') ?? []), 'loadBalancer', 'hostname']);
    if (!host || !valueAt(object, API_SERVER)) return [];
    const at = { data: { host }, prop: ['configuration', 'apiServer'], fix: apiCertificates.remedy };
    const certificates = itemPaths(object, [...API_SERVER, 'servingCerts', 'namedCertificates']);
    const same = certificates
      .flatMap((path) => fieldsAt(object, [...path, 'names']))
      .find(({ value }) => value === host);
    const taken = `A named certificate is for ${host}, the host of the API server's load balancer, which the CRD refuses.`;
    if (same) return [{ ...at, id: 'load-balancer-host', severity: 'error', message: taken, place: same.place }];
    if (certificates.length > 0 || verdicts.every(({ rule }) => rule === 'matching')) return [];
    // An empty list would be admitted, but the operator leaves it out when it adds its finalizer, and is then refused itself.
    const message = `The CRDs of HyperShift 4.20 to 4.22 refuse configuration.apiServer without a named certificate, because the API server's load balancer has a host. Their error says "no such key".`;
    // No manifest tells the hub's version, and the refusal comes at the apply, where it does no harm.
    const severity = verdicts.length === 1 && (release?.minor ?? 0) >= 20 ? 'error' : 'info';
    return [{ ...at, id: 'none-named', severity, message, place: { object, path: API_SERVER } }];
  },
};
