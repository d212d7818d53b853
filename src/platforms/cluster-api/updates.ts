/** What Cluster API and its providers do about a change of each field, named as in v1beta2. In-place updates are taken to be off. */
import { kindOf, type Manifest } from '../../core/documents';
import { listAt, stringAt, uniqueBy, valueAt, words } from '../../core/values';
import { isEmpty } from '../../model';
import { below, dotted, type FieldRow } from '../../model/reading';
import { minorStep } from '../shared/cluster-api';
import { matchesSelector } from './resource-sets';

/** What is copied onto running machines, or read only when one is made or deleted. */
export const IN_PLACE = 'deletion readinessGates minReadySeconds taints';

const CONFIG = 'spec.kubeadmConfigSpec';
export const HEALTH_CHECK = 'timeouts.controlPlaneComponentHealthCheckSeconds';
const KUBEADM = `${CONFIG}.clusterConfiguration`;
export const [INIT, JOIN] = [`${CONFIG}.initConfiguration`, `${CONFIG}.joinConfiguration`];
export const CLUSTER_REFS = ['spec.infrastructureRef', 'spec.controlPlaneRef'];
const MACHINE = 'spec.template.spec';

const WEBHOOKS = 'core/webhooks/admission';
const PLANE_WEBHOOK = 'controlplane/kubeadm/webhooks/admission/kubeadmcontrolplane.go';
const PLANE_FILTERS = 'controlplane/kubeadm/pkg/filters.go';
const POOL_FILTERS = 'core/reconcilers/machinedeployment/mdutil/util.go';
const RKE2_FILTERS = 'rancher/cluster-api-provider-rke2: pkg/rke2/machine_filters.go';

type Row = FieldRow<'refused' | 'stays' | 'restarts-dns' | 'rolls'>;

const MANAGING = 'replicas remediation machineNaming rollout.strategy deletion';

const CONTROL_PLANE: Row[] = [
  ['stays', below('spec', `${MANAGING} machineTemplate.metadata`), PLANE_FILTERS],
  ['stays', below('spec.machineTemplate.spec', IN_PLACE), PLANE_FILTERS],
  ['rolls', below('spec', 'version machineTemplate.spec.infrastructureRef'), PLANE_FILTERS],
];

const POOL: Row[] = [
  ['refused', ['spec.clusterName', `${MACHINE}.clusterName`], `${WEBHOOKS}/machinedeployment.go`],
  ['stays', below('spec', `${MANAGING} template.metadata minReadySeconds`), POOL_FILTERS],
  ['stays', below('spec', 'revisionHistoryLimit progressDeadlineSeconds providerIDList'), POOL_FILTERS],
  ['stays', below(MACHINE, `${IN_PLACE} providerID`), POOL_FILTERS],
  ['rolls', [`${MACHINE}.*`, 'spec.failureDomains'], POOL_FILTERS],
];

export const FIELDS: Readonly<Record<string, readonly Row[]>> = {
  KubeadmControlPlane: [
    ['refused', below(KUBEADM, 'controlPlaneEndpoint certificatesDir caCertificateValidityPeriodDays'), PLANE_WEBHOOK],
    ['refused', below(KUBEADM, 'networking clusterName kubernetesVersion'), PLANE_WEBHOOK],
    ['restarts-dns', [`${KUBEADM}.dns`], PLANE_FILTERS],
    ['stays', below(CONFIG, `joinConfiguration.discovery *.${HEALTH_CHECK}`), PLANE_FILTERS],
    ['rolls', [`${CONFIG}.*`], PLANE_FILTERS],
    ...CONTROL_PLANE,
  ],
  RKE2ControlPlane: [
    ['refused', ['spec.registrationMethod'], 'rancher/cluster-api-provider-rke2: rke2controlplane_webhook.go'],
    ['rolls', below('spec', 'files preRKE2Commands postRKE2Commands agentConfig serverConfig'), RKE2_FILTERS],
    ['rolls', below('spec', 'privateRegistriesConfig gzipUserData infrastructureRef'), RKE2_FILTERS],
    ...CONTROL_PLANE,
  ],
  MachineDeployment: POOL,
  MachinePool: POOL,
  Cluster: [['stays', ['spec.availabilityGates'], 'core/reconcilers/cluster/cluster_controller_status.go']],
};

/** Each has a webhook that refuses a change of spec.template.spec, in the file named after its kind. */
export const IMMUTABLE_TEMPLATES = words(`KubeadmControlPlaneTemplate VSphereMachineTemplate VSphereClusterTemplate
  OpenStackMachineTemplate OpenStackClusterTemplate AWSMachineTemplate AWSClusterTemplate ProxmoxMachineTemplate
  DockerMachineTemplate DockerClusterTemplate DevMachineTemplate DevClusterTemplate`);

type Reading = (field: string) => unknown;
/** By the reason that is given. */
type Refusals = Readonly<Record<string, (next: Reading, old: Reading) => unknown>>;

const SURGE = 'spec.rollout.strategy.rollingUpdate.maxSurge';
const UNAVAILABLE = 'spec.rollout.strategy.rollingUpdate.maxUnavailable';
const DNS_TAG = `${KUBEADM}.dns.imageTag`;
const isStacked = (read: Reading): boolean => isEmpty(read(`${KUBEADM}.etcd.external`));

const OF_FILES: Refusals = {
  'two of its files have the same path': (next) => {
    const files = listAt(next(`${CONFIG}.files`) ?? next(`${MACHINE}.files`), []);
    return uniqueBy(files, (file) => stringAt(file, ['path'])).length < files.length;
  },
};

const OF_NAMES: Refusals = {
  'spec.machineNaming.template needs {{ .random }}': (next) =>
    stringAt(next('spec.machineNaming'), ['template'])?.includes('{{ .random }}') === false,
};

const OF_POOLS: Refusals = {
  'it needs a bootstrap.configRef or a dataSecretName': (next) => isEmpty(next(`${MACHINE}.bootstrap`)),
};

/** What the webhook of each kind refuses for its value. */
const REFUSALS: Readonly<Record<string, Refusals>> = {
  KubeadmControlPlane: {
    'spec.version can go up by only one minor version at a time': (next, old) =>
      minorStep(old('spec.version'), next('spec.version')) > 1,
    'spec.replicas has to be odd while etcd is stacked': (next) =>
      Number(next('spec.replicas')) % 2 === 0 && isStacked(next),
    'spec.replicas cannot be 0': (next) => next('spec.replicas') === 0,
    'maxSurge has to be 1, or 0 with at least 3 replicas': (next) =>
      Number(next(SURGE)) > 1 || (next(SURGE) === 0 && Number(next('spec.replicas') ?? 1) < 3),
    'etcd cannot move between stacked and external': (next, old) => isStacked(next) !== isStacked(old),
    'CoreDNS cannot go back to an older version': (next, old) => minorStep(old(DNS_TAG), next(DNS_TAG)) < 0,
    [`${HEALTH_CHECK} has to be the same for init and join`]: (next) =>
      next(`${INIT}.${HEALTH_CHECK}`) !== next(`${JOIN}.${HEALTH_CHECK}`),
    'a cluster, init or join configuration cannot be removed or emptied, so keep one of its fields': (next, old) =>
      [KUBEADM, INIT, JOIN].some((field) => isEmpty(next(field)) && !isEmpty(old(field))),
    ...OF_FILES,
    ...OF_NAMES,
  },
  KubeadmConfig: OF_FILES,
  KubeadmConfigTemplate: OF_FILES,
  MachineDeployment: {
    'spec.template.metadata.labels has to match spec.selector': (next) =>
      !matchesSelector(next('spec.template.metadata.labels'), next('spec.selector')),
    'maxSurge and maxUnavailable cannot both be 0': (next) => next(SURGE) === 0 && !next(UNAVAILABLE),
    ...OF_POOLS,
    ...OF_NAMES,
  },
  MachinePool: OF_POOLS,
  Cluster: {
    'spec.infrastructureRef and spec.controlPlaneRef cannot be removed': (next, old) =>
      !next('spec.topology') && CLUSTER_REFS.some((field) => old(field) && !next(field)),
  },
};

/** Why a webhook refuses an update. What the old object has too is none of this change's doing. */
export function refusalsOf(before: Manifest, after: Manifest): string[] {
  const old: Reading = (field) => valueAt(before, dotted(field));
  const next: Reading = (field) => valueAt(after, dotted(field));
  const refusals = Object.entries(REFUSALS[kindOf(after)] ?? {});
  return refusals.flatMap(([why, isMet]) => (isMet(next, old) && !isMet(old, old) ? why : []));
}
