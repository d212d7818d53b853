/** What Cluster API and its providers do about a change of each field, named as in v1beta2. In-place updates are taken to be off. */
import type { Manifest } from '../../core/documents';
import { listAt, mapAt, stringAt, unique, valueAt, words } from '../../core/values';
import { dotted } from '../../model/reading';
import { minorStep } from '../shared/cluster-api';

/** The first row that has a field decides. A last `*` is each field at that place. */
export type FieldRow = readonly [does: 'refused' | 'stays' | 'restarts-dns' | 'rolls', parent: string, keys: string];

/** What is copied onto running machines, or read only when one is made or deleted. */
export const IN_PLACE = 'deletion readinessGates minReadySeconds taints';

export const CONFIG = 'spec.kubeadmConfigSpec';
export const HEALTH_CHECK = 'timeouts.controlPlaneComponentHealthCheckSeconds';
const KUBEADM = `${CONFIG}.clusterConfiguration`;
const MACHINE = 'spec.template.spec';

const CONTROL_PLANE: FieldRow[] = [
  // matchesMachineSpec in controlplane/kubeadm/pkg/filters.go, and pkg/rke2/machine_filters.go of RKE2's provider.
  ['stays', 'spec', 'replicas remediation machineNaming rollout.strategy machineTemplate.metadata deletion'],
  ['stays', 'spec.machineTemplate.spec', IN_PLACE],
  ['rolls', 'spec', 'version machineTemplate.spec.infrastructureRef'],
];

const POOL: FieldRow[] = [
  // validate in core/webhooks/admission/machinedeployment.go and machinepool.go.
  ['refused', 'spec', 'clusterName template.spec.clusterName'],
  // MachineTemplateUpToDate in core/reconcilers/machinedeployment/mdutil/util.go.
  ['stays', 'spec', 'replicas remediation machineNaming rollout.strategy template.metadata deletion minReadySeconds'],
  ['stays', 'spec', 'revisionHistoryLimit progressDeadlineSeconds providerIDList'],
  ['stays', MACHINE, `${IN_PLACE} providerID`],
  ['rolls', MACHINE, '*'],
];

export const FIELDS: Readonly<Record<string, readonly FieldRow[]>> = {
  KubeadmControlPlane: [
    // What allowedPaths lacks, in controlplane/kubeadm/webhooks/admission/kubeadmcontrolplane.go.
    ['refused', KUBEADM, 'controlPlaneEndpoint certificatesDir caCertificateValidityPeriodDays'],
    ['refused', KUBEADM, 'networking clusterName kubernetesVersion'],
    // PrepareKubeadmConfigsForDiff in controlplane/kubeadm/pkg/filters.go.
    ['restarts-dns', KUBEADM, 'dns'],
    ['stays', CONFIG, `joinConfiguration.discovery *.${HEALTH_CHECK}`],
    ['rolls', CONFIG, '*'],
    ...CONTROL_PLANE,
  ],
  RKE2ControlPlane: [
    // ValidateUpdate in controlplane/api/v1beta2/rke2controlplane_webhook.go, and matchesRKE2BootstrapConfig.
    ['refused', 'spec', 'registrationMethod'],
    ['rolls', 'spec', 'files preRKE2Commands postRKE2Commands agentConfig privateRegistriesConfig gzipUserData'],
    ['rolls', 'spec', 'serverConfig infrastructureRef'],
    ...CONTROL_PLANE,
  ],
  MachineDeployment: POOL,
  MachinePool: [...POOL, ['rolls', 'spec', 'failureDomains']],
  // The Cluster's controller only sums these up in a condition.
  Cluster: [['stays', 'spec', 'availabilityGates']],
};

/** Each has a webhook that refuses a change of spec.template.spec, in the file named after its kind. */
export const IMMUTABLE_TEMPLATES = words(`KubeadmControlPlaneTemplate VSphereMachineTemplate VSphereClusterTemplate
  OpenStackMachineTemplate OpenStackClusterTemplate AWSMachineTemplate AWSClusterTemplate ProxmoxMachineTemplate
  DockerMachineTemplate DockerClusterTemplate DevMachineTemplate DevClusterTemplate`);

type Reading = (field: string) => unknown;
type Refusal = readonly [kinds: RegExp, why: string, isMet: (next: Reading, old: Reading) => unknown];

const [PLANE, DEPLOYMENT] = [/^KubeadmControlPlane$/, /^MachineDeployment$/];
const [SURGE, EXTERNAL_ETCD] = ['spec.rollout.strategy.rollingUpdate.maxSurge', `${KUBEADM}.etcd.external`];

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' ? Object.values(value ?? {}).every(isEmpty) : value === undefined || value === '';
}

function hasPathTwice(files: unknown): boolean {
  const paths = listAt(files, []).map((file) => stringAt(file, ['path']));
  return unique(paths).length < paths.length;
}

function isSelected(labels: unknown, selector: unknown): boolean {
  const meets = (expression: unknown): boolean => {
    const [value, operator] = [
      valueAt(labels, [stringAt(expression, ['key']) ?? '']),
      valueAt(expression, ['operator']),
    ];
    const has =
      operator === 'In' || operator === 'NotIn' ? listAt(expression, ['values']).includes(value) : value !== undefined;
    return has === (operator === 'In' || operator === 'Exists');
  };
  const wanted = Object.entries(mapAt(selector, ['matchLabels']));
  return (
    wanted.every(([key, value]) => valueAt(labels, [key]) === value) &&
    listAt(selector, ['matchExpressions']).every(meets)
  );
}

/** What those webhooks, and the Cluster's, refuse for its value. */
const REFUSALS: readonly Refusal[] = [
  [
    PLANE,
    'spec.version can go up by only one minor version at a time',
    (next, old) => minorStep(old('spec.version'), next('spec.version')) > 1,
  ],
  [
    PLANE,
    'spec.replicas has to be odd while etcd is stacked',
    (next) => Number(next('spec.replicas')) % 2 === 0 && isEmpty(next(EXTERNAL_ETCD)),
  ],
  [PLANE, 'spec.replicas cannot be 0', (next) => next('spec.replicas') === 0],
  [
    PLANE,
    'maxSurge has to be 1, or 0 with at least 3 replicas',
    (next) => Number(next(SURGE)) > 1 || (next(SURGE) === 0 && Number(next('spec.replicas') ?? 1) < 3),
  ],
  [
    PLANE,
    'etcd cannot move between stacked and external',
    (next, old) => isEmpty(next(EXTERNAL_ETCD)) !== isEmpty(old(EXTERNAL_ETCD)),
  ],
  [
    PLANE,
    'CoreDNS cannot go back to an older version',
    (next, old) => minorStep(old(`${KUBEADM}.dns.imageTag`), next(`${KUBEADM}.dns.imageTag`)) < 0,
  ],
  [
    PLANE,
    `${HEALTH_CHECK} has to be the same for init and join`,
    (next) =>
      next(`${CONFIG}.initConfiguration.${HEALTH_CHECK}`) !== next(`${CONFIG}.joinConfiguration.${HEALTH_CHECK}`),
  ],
  ...words('clusterConfiguration initConfiguration joinConfiguration').map((key): Refusal => [
    PLANE,
    `${key} cannot be removed or emptied, so keep one of its fields`,
    (next, old) => isEmpty(next(`${CONFIG}.${key}`)) && !isEmpty(old(`${CONFIG}.${key}`)),
  ]),
  [
    /^Kubeadm/,
    'two of its files have the same path',
    (next) => hasPathTwice(next(`${CONFIG}.files`) ?? next(`${MACHINE}.files`)),
  ],
  [
    DEPLOYMENT,
    'spec.template.metadata.labels has to match spec.selector',
    (next) => !isSelected(next('spec.template.metadata.labels'), next('spec.selector')),
  ],
  [
    DEPLOYMENT,
    'maxSurge and maxUnavailable cannot both be 0',
    (next) => next(SURGE) === 0 && !next(SURGE.replace('Surge', 'Unavailable')),
  ],
  [
    /^Machine(Deployment|Pool)$/,
    'it needs a bootstrap.configRef or a dataSecretName',
    (next) => isEmpty(next(`${MACHINE}.bootstrap`)),
  ],
  ...words('spec.infrastructureRef spec.controlPlaneRef').map((field): Refusal => [
    /^Cluster$/,
    `${field} cannot be removed`,
    (next, old) => old(field) && !next(field) && !next('spec.topology'),
  ]),
];

/** Why a webhook refuses an update. What the old object has too is none of this change's doing. */
export function refusalsOf(before: Manifest, after: Manifest): string[] {
  const reading =
    (object: Manifest): Reading =>
    (field) =>
      valueAt(object, dotted(field));
  const [old, next] = [reading(before), reading(after)];
  return REFUSALS.flatMap(([kinds, why, isMet]) =>
    kinds.test(String(after.kind)) && isMet(next, old) && !isMet(old, old) ? why : [],
  );
}
