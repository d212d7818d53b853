/** Where each kind of workload keeps its containers, and what their manifests say of them. */
import { posix } from 'node:path';
import {
  type Field,
  fieldAt,
  formatRef,
  type Inventory,
  type Manifest,
  nameOf,
  namespaceOf,
  POD_SPEC,
  refOf,
  typeOf,
} from '../../core/documents';
import { splitEntries } from '../../core/network';
import { groupBy, remembered } from '../../core/values/collections';
import type { Message } from '../../core/values/errors';
import {
  isFalse,
  itemPaths,
  type Json,
  listAt,
  mapAt,
  namedItem,
  type Path,
  stringAt,
  valueAt,
} from '../../core/values/json';
import { isProviderObject, MANAGER, OPERATOR_TYPES } from '../cluster-api/management/providers';
import { namesController, type ApiUse } from '../shared/pod-routes';

export const CLIENTS_ANNOTATION = 'cdk8s-noproxy/clients';
export const SKIP_ANNOTATION = 'cdk8s-noproxy/skip';
export const CHECKSUM_ANNOTATION = 'cdk8s-noproxy/checksum';
export const OWN_ANNOTATION = 'cdk8s-noproxy/own';

export const FLUX_MERGE = 'kustomize.toolkit.fluxcd.io/ssa';

export const SUBSCRIPTION = 'Subscription.operators.coreos.com';
export const BUILD_CONFIG = 'BuildConfig.build.openshift.io';

/** The pod's template, where it is not `spec.template`. */
const TEMPLATES: Readonly<Record<string, Path>> = {
  Pod: [],
  [POD_SPEC]: [],
  'CronJob.batch': ['spec', 'jobTemplate', 'spec', 'template'],
};

const APPS = ['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps', 'ReplicaSet.apps'];
const KUBERNETES = ['Pod', 'ReplicationController', ...APPS, 'Job.batch', 'CronJob.batch'];
const OPENSHIFT = ['DeploymentConfig.apps.openshift.io', SUBSCRIPTION, BUILD_CONFIG];
export const WORKLOAD_TYPES = [...KUBERNETES, ...OPENSHIFT, ...OPERATOR_TYPES, POD_SPEC];

export const PROVIDER_DEPLOYMENT: Path = ['spec', 'deployment'];

/** Where a container may run a command beside its own. */
export const HANDLERS: readonly Path[] = [
  ['readinessProbe'],
  ['livenessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];

/** A map that may have `env`, `envFrom` and `volumeMounts`. */
interface ContainerSlot {
  readonly path: Path;
  readonly name: string;
  readonly label: string;
}

export interface PodLayout {
  /** What a change must lie under to reach the pods. */
  readonly template: Path;
  /** The map that has `annotations`, and the one that has `volumes`. A build has neither. */
  readonly metadata?: Path;
  readonly spec?: Path;
  readonly containers: readonly ContainerSlot[];
}

/** A container, with all that it takes to follow its references. */
export interface PodContainer extends ContainerSlot {
  readonly object: Manifest;
  readonly layout: PodLayout;
  readonly inventory: Inventory;
}

export function layoutOf(object: Manifest): PodLayout {
  const type = typeOf(object);
  if (type === SUBSCRIPTION) {
    const path = ['spec', 'config'];
    return { template: path, metadata: path, spec: path, containers: [{ path, name: '', label: 'the operator' }] };
  }
  if (type === BUILD_CONFIG) {
    const kinds = ['docker', 'source', 'custom'];
    const declared = stringAt(object, ['spec', 'strategy', 'type'])?.toLowerCase();
    const present = kinds.find((name) => valueAt(object, ['spec', 'strategy', `${name}Strategy`]));
    const kind = present ?? kinds.find((name) => name === declared);
    const build = { path: ['spec', 'strategy', `${kind}Strategy`], name: '', label: 'the build' };
    return { template: ['spec'], containers: kind ? [build] : [] };
  }
  const isProvider = isProviderObject(object);
  const template = isProvider ? PROVIDER_DEPLOYMENT : (TEMPLATES[type] ?? ['spec', 'template']);
  const spec = type === POD_SPEC || isProvider ? template : [...template, 'spec'];
  const containers = ['initContainers', 'containers']
    .flatMap((key) => itemPaths(object, [...spec, key]))
    .flatMap((path) => {
      const name = stringAt(object, [...path, 'name']);
      return name === undefined ? [] : { path, name, label: `the container ${name}` };
    });
  return { template, metadata: [...template, 'metadata'], spec, containers };
}

/** An annotation of the pod template, or else of the workload. */
export function workloadAnnotation({ object, layout: { metadata } }: PodContainer, key: string): Field | undefined {
  const ofTemplate = metadata && fieldAt(object, [...metadata, 'annotations', key]);
  return ofTemplate ?? fieldAt(object, ['metadata', 'annotations', key]);
}

export function isSkipped(container: PodContainer): boolean {
  const names = splitEntries(workloadAnnotation(container, SKIP_ANNOTATION)?.value ?? '');
  return names.includes('true') || names.includes(container.name);
}

/** The item of `env` as it stands now. Empty, if there is none. */
export function envItem({ object, path }: PodContainer, name: string): Json {
  return mapAt(object, namedItem(object, [...path, 'env'], name) ?? ['']);
}

/** One construct serves many containers, so the message and its data say which is meant. */
export function aboutContainer({ object, name, label }: PodContainer, { message, data, ...rest }: Message): Message {
  const workload = formatRef(refOf(object));
  return { ...rest, data: { workload, container: name, ...data }, message: `In ${workload}, ${label} ${message}` };
}

/** Indexes a list once, as an input may have as many namespaces as workloads. */
export function inNamespace(objects: readonly Manifest[], namespace: string | undefined): readonly Manifest[] {
  return remembered(objects, 'by namespace', () => groupBy(objects, namespaceOf)).get(namespace) ?? [];
}

/** Whether the input gives the pod's service account a role. */
export function hasRole({ object, layout: { spec = [] }, inventory }: PodContainer): boolean {
  const account = stringAt(object, [...spec, 'serviceAccountName']);
  const boundAccounts = (): Set<unknown> => {
    const subjects = ['RoleBinding', 'ClusterRoleBinding']
      .flatMap((kind) => inventory.ofType(`${kind}.rbac.authorization.k8s.io`))
      // The use of one of OpenShift's security contexts is granted through a role too.
      .filter((binding) => !/scc|psp|anyuid|privileged/.test(stringAt(binding, ['roleRef', 'name']) ?? ''))
      .flatMap((binding) => listAt(binding, ['subjects']));
    return new Set(subjects.map((subject) => stringAt(subject, ['name'])));
  };
  return account !== undefined && remembered(inventory, 'bound accounts', boundAccounts).has(account);
}

function hasToken({ object, inventory }: PodContainer, spec: Path): boolean {
  const key = 'automountServiceAccountToken';
  const account = stringAt(object, [...spec, 'serviceAccountName']) ?? 'default';
  const mounted = valueAt(object, [...spec, key]) ?? valueAt(inventory.find('ServiceAccount', account, object), [key]);
  return !isFalse(mounted) || JSON.stringify(listAt(object, [...spec, 'volumes'])).includes('"serviceAccountToken"');
}

/** Whether a container calls the Kubernetes API, as far as the manifests tell. */
export function apiUseOf(container: PodContainer, command: string): ApiUse {
  const { object, layout, path } = container;
  if (typeOf(object) === SUBSCRIPTION || isProviderObject(object)) return 'surely';
  if (!layout.spec) return 'maybe';
  if (!hasToken(container, layout.spec)) return 'never';
  if (/leader-?elect(?![\w-]*=false)|\b(kubectl|oc) |KUBERNETES_SERVICE_HOST/i.test(command)) return 'surely';
  const image = posix.basename(stringAt(object, [...path, 'image']) ?? '');
  // A controller's other containers are helpers.
  const main = layout.containers.filter((each) => each.path.at(-2) === 'containers');
  const isMain = container.name === (main.find(({ name }) => name === MANAGER) ?? main[0])?.name;
  // Kubebuilder names a controller's container so, and a patch shows nothing else of it.
  const isController =
    container.name === MANAGER && (!image || stringAt(object, [...layout.spec, 'serviceAccountName']));
  if (!isMain) return namesController(image) && !image.includes('argocd') ? 'surely' : 'maybe';
  return isController || namesController(`${nameOf(object)} ${image}`) || hasRole(container) ? 'surely' : 'maybe';
}
