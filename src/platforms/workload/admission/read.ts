/** What the policy in the input makes of a workload's pods, and what it leaves out. */
import {
  annotationsOf,
  formatRef,
  INJECT_NAMESPACE,
  type Inventory,
  kindOf,
  type Manifest,
  manifest,
  nameOf,
  namespaceOf,
  nest,
  type Place,
  type Problem,
  refOf,
  typeOf,
} from '../../../core/documents';
import { LIST_NAMES } from '../../../core/environment';
import { splitEntries } from '../../../core/network';
import {
  clone,
  type Json,
  listAt,
  mapAt,
  namedItem,
  type Path,
  remembered,
  series,
  setAt,
  stringAt,
  valueAt,
} from '../../../core/values';
import type { ProxySetting, Rule } from '../../../model';
import { JAVA_VARIABLE } from '../../../model/clients/java';
import { isLive } from '../../../model/comparison';
import { DEBIAN_ROOTS, GIT_CONFIG, isWithin } from '../mounts';
import { layoutOf, SKIP_ANNOTATION } from '../pods';
import { readWorkload, type WorkloadTopology } from '../read';
import {
  ANY_NAMESPACE,
  JOINED_LISTS,
  MAX_ANNOTATIONS,
  OWN_JAVA_PROXY,
  OWN_PROXY,
  type PodSettings,
  POLICY_TYPES,
  POLICY_VOLUME,
  settingsIn,
  SHORT_URL,
  SYSTEM_NAMESPACE,
} from './policy';

const VARIABLES: Path = ['spec', 'variables'];
const isList = ({ name }: Json): boolean => LIST_NAMES.some((each) => each === name);
const settingsOf = (policy: Manifest): PodSettings | undefined =>
  remembered(policy, 'pod settings', () => settingsIn(policy));

export function isOptedIn(object: Manifest): boolean {
  const isLabelled =
    typeOf(object) === 'Namespace' && valueAt(object, ['metadata', 'labels', INJECT_NAMESPACE]) === 'true';
  return isLabelled && !new RegExp(SYSTEM_NAMESPACE).test(nameOf(object));
}

export function namesFor({ services }: PodSettings, namespace: string): string[] {
  return [namespace, ANY_NAMESPACE].flatMap((key) => listAt(services, [key]).map(String));
}

/** An item of `env`, with some hosts added if it is a list. */
export function withNames(item: Json, names: readonly string[]): Json {
  if (isList(item)) return { ...item, value: [item.value, ...names].join(',') };
  const hosts = `nonProxyHosts=${names.map((name) => `${name}|`).join('')}`;
  return item.name === JAVA_VARIABLE
    ? { ...item, value: String(item.value).replace('nonProxyHosts=', () => hosts) }
    : item;
}

/** The policy that a namespace has opted in to. Where its Namespace is not in the input, the policy's ConfigMap tells. */
export function policyOver(object: Manifest, inventory: Inventory): Manifest | undefined {
  const among = (find: (type: string) => readonly Manifest[]): Manifest[] =>
    POLICY_TYPES.flatMap(find).filter(settingsOf);
  const all = remembered(inventory, 'pod policies', () => among((type) => inventory.ofType(type)));
  // A repository may have one for each cluster.
  const [policy, other] = all.length > 1 ? among((type) => inventory.beside(type, object)) : all;
  if (!policy || other) return undefined;
  const namespace = inventory.find('Namespace', namespaceOf(object), object, '');
  const isIn = namespace ? isOptedIn(namespace) : inventory.find('ConfigMap', `${nameOf(policy)}-proxy`, object);
  return isIn ? policy : undefined;
}

function isWindows(spec: Json): boolean {
  const text = JSON.stringify([
    spec.os,
    spec.nodeSelector,
    valueAt(spec, ['affinity', 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution']),
  ]);
  const isNamed = /"(name|(beta\.)?kubernetes\.io\/os)":"windows"|"In","values":\["windows"\]/.test(text);
  return isNamed || valueAt(spec, ['securityContext', 'windowsOptions', 'hostProcess']) === true;
}

/** A copy with what the policy's CEL gives its pods. Variables go last here, so that its own keep their paths. */
export function admit(object: Manifest, settings: PodSettings): Manifest {
  const copy = clone(object);
  const { spec = [], metadata = [], containers } = layoutOf(copy);
  const annotations = mapAt(copy, [...metadata, 'annotations']);
  const skipped = splitEntries(stringAt(annotations, [SKIP_ANNOTATION]) ?? '');
  if (skipped.includes('true') || 'kubernetes.io/config.mirror' in annotations || isWindows(mapAt(copy, spec)))
    return copy;
  const volumes = listAt(copy, [...spec, 'volumes']);
  const bytes = Buffer.byteLength(
    Object.entries({ ...annotations, ...settings.files })
      .flat()
      .join(''),
  );
  const takesVolume = bytes <= MAX_ANNOTATIONS && !namedItem(copy, [...spec, 'volumes'], POLICY_VOLUME);
  let isMounted = false;
  for (const { path } of containers.filter(({ name }) => !skipped.includes(name))) {
    const container = mapAt(copy, path);
    const own = (key: string, ...field: Path): string[] =>
      listAt(container, [key]).map((item) => stringAt(item, field) ?? '');
    const text = [...own('env', 'value'), ...own('command'), ...own('args')].join(' ');
    const folders = [...own('volumeMounts', 'mountPath'), ...own('volumeDevices', 'devicePath')].map((each) =>
      each.replace(/\/$/, ''),
    );
    const hosts = (text.match(new RegExp(SHORT_URL, 'g')) ?? []).map((url) => url.replace(/.*\//, ''));
    const names = [...namesFor(settings, namespaceOf(object) ?? ''), ...hosts.filter((host) => !host.includes('.'))];
    const isProxied = !own('env', 'name').some((name) => OWN_PROXY.includes(name));
    const isFree = (mountPath: string): boolean =>
      !folders.some((each) => isWithin(each, mountPath) || isWithin(mountPath, each));
    const mounts = settings.mounts.filter(({ mountPath }) => takesVolume && isFree(String(mountPath)));
    const hasSources = own('envFrom').length > 0;
    const isOwn = ({ name }: Json): boolean =>
      own('env', 'name').includes(String(name)) ||
      (name === JAVA_VARIABLE && new RegExp(OWN_JAVA_PROXY).test(text)) ||
      (name === GIT_CONFIG && folders.some((each) => isWithin(DEBIAN_ROOTS, each)));
    const proxy = isProxied ? settings.proxy.map((item) => withNames(item, names)) : [];
    const joined = proxy.filter(isList).map(({ name, value }) => ({
      name,
      value: name === 'NO_PROXY' ? JOINED_LISTS.NO_PROXY + String(value) : JOINED_LISTS.no_proxy,
    }));
    const env = hasSources
      ? joined
      : [...proxy, ...(mounts.length > 0 ? settings.trust : [])].filter((item) => !isOwn(item));
    const sources = [
      ...(isProxied && hasSources ? settings.proxyFrom : []),
      ...(mounts.length > 0 && (hasSources || settings.trust.length === 0) ? settings.trustFrom : []),
    ];
    container.env = [...listAt(container, ['env']), ...env];
    container.envFrom = [...sources, ...listAt(container, ['envFrom'])];
    container.volumeMounts = [...listAt(container, ['volumeMounts']), ...mounts];
    isMounted ||= mounts.length > 0;
  }
  if (!isMounted) return copy;
  setAt(copy, [...spec, 'volumes'], [...volumes, ...settings.volumes]);
  setAt(copy, [...metadata, 'annotations'], { ...annotations, ...settings.files });
  return copy;
}

/** Reads `pod` as it is admitted, as the topology of `object`. */
function readUnder(
  policy: Manifest,
  pod: Manifest,
  object: Manifest,
  inventory: Inventory,
): WorkloadTopology | undefined {
  const settings = settingsOf(policy);
  if (!settings) return undefined;
  const admitted = nest(admit(pod, settings), { holder: { object, path: [] }, isDelivered: true });
  // The policy has the cluster's networks.
  setAt(admitted, ['metadata', 'annotations'], { ...annotationsOf(policy), ...annotationsOf(admitted) });
  const topology = readWorkload(admitted, inventory);
  const originOf = (place: Place): Place => {
    if (place.object !== admitted) return place;
    if (valueAt(object, place.path) !== undefined && object !== policy) return { ...place, object };
    const container = topology?.containers.find(({ path }) => path.every((key, at) => key === place.path[at]));
    return container && object !== policy ? { object, path: container.path } : { object: policy, path: VARIABLES };
  };
  // A list that was written into the container would cost it the policy's proxy.
  const relabelled = (setting: ProxySetting): ProxySetting =>
    setting.noProxy.place.object === admitted &&
    (object === policy || valueAt(object, setting.noProxy.place.path) === undefined)
      ? { ...setting, noProxy: { ...setting.noProxy, label: "the policy's additionalNoProxy", copies: [] } }
      : setting;
  return topology && { ...topology, object, originOf, policy, settings: topology.settings.map(relabelled) };
}

/** A pod in a dump has been admitted already, and a build has no pod in its manifest. */
export function readAdmitted(object: Manifest, inventory: Inventory): WorkloadTopology | undefined {
  const policy = policyOver(object, inventory);
  const isAdmitted = policy && layoutOf(object).spec && !(kindOf(object) === 'Pod' && isLive(object));
  return isAdmitted ? readUnder(policy, object, object, inventory) : readWorkload(object, inventory);
}

/** The policy is checked as a pod that has no settings. That is a controller, as some pod that it reaches calls the API. */
export function readPolicy(policy: Manifest, inventory: Inventory): WorkloadTopology | undefined {
  const pod = manifest('v1', 'Pod', 'controller', undefined, { spec: { containers: [{ name: 'of a new pod' }] } });
  const topology = readUnder(policy, pod, policy, inventory);
  const names = ['proxy', 'trust'].map((suffix) => `${nameOf(policy)}-${suffix}`);
  const parts = topology ? inventory.ofType('ConfigMap').filter((each) => names.includes(nameOf(each))) : [];
  return topology && { ...topology, parts, actsAtAdmission: true };
}

function missingServices(policy: Manifest, settings: PodSettings, inventory: Inventory): Problem[] {
  return inventory.ofType('Service').flatMap((service): Problem | [] => {
    const [name, data] = [nameOf(service), { service: formatRef(refOf(service)) }];
    if (policyOver(service, inventory) !== policy || namesFor(settings, namespaceOf(service) ?? '').includes(name))
      return [];
    if (settings.proxy.some((item) => isList(item) && String(item.value).split(',').includes(name))) return [];
    const message = `The policy ${nameOf(policy)} does not list the ${data.service}, so a call to http://${name} goes to the proxy, unless that URL is in the pod's spec.`;
    const fix = `Generate the policy again with this Service among its manifests, or connect to ${name}.${namespaceOf(service)}.svc.`;
    return {
      id: 'missing-service',
      data,
      severity: 'warning',
      message,
      fix,
      place: { object: service, path: ['metadata', 'name'] },
    };
  });
}

function missingConfigMaps(policy: Manifest, settings: PodSettings, inventory: Inventory): Problem[] {
  const needed = [...settings.proxyFrom, ...settings.trustFrom].flatMap(
    (item) => stringAt(item, ['configMapRef', 'name']) ?? [],
  );
  return inventory.ofType('Namespace').flatMap((object): Problem | [] => {
    const data = { namespace: nameOf(object) };
    const within = manifest('v1', 'Pod', 'new', data.namespace, {});
    if (policyOver(nest(within, { holder: { object, path: [] }, isDelivered: true }), inventory) !== policy) return [];
    const missing = needed.filter((name) => !inventory.find('ConfigMap', name, object, data.namespace));
    const loss = settings.mounts.length > 0 && settings.trust.length === 0 ? ', and no pod gets the CA' : '';
    const message = `The namespace ${data.namespace} has opted in to the policy, but lacks its ${missing.length === 1 ? 'ConfigMap' : 'ConfigMaps'} ${series(missing)}, so a container with envFrom gets no proxy${loss}.`;
    const fix = 'Generate the policy again with this Namespace among its manifests.';
    const place = { object, path: ['metadata', 'labels', INJECT_NAMESPACE] };
    return missing.length > 0 ? { id: 'missing-config-map', data, severity: 'warning', message, fix, place } : [];
  });
}

function surprises({ object, layout, containers }: WorkloadTopology): Problem[] {
  const skip = ['annotations', SKIP_ANNOTATION];
  const isUnseen = valueAt(object, ['metadata', ...skip]) && !valueAt(object, [...(layout.metadata ?? []), ...skip]);
  if (isUnseen) {
    const message = `The policy sees only a pod's own annotations, so it ignores this ${SKIP_ANNOTATION}.`;
    const place = { object, path: ['metadata', ...skip] };
    return [{ id: 'unseen-skip', severity: 'warning', message, fix: 'Put it on the pod template.', place }];
  }
  return containers.flatMap(({ name, label, path, settings }): Problem | [] => {
    const own = listAt(object, [...path, 'env']).map((item) => stringAt(item, ['name']) ?? '');
    const variable = own.find((each) => OWN_PROXY.includes(each));
    if (!variable || settings.length > 0 || valueAt(object, [...(layout.metadata ?? []), ...skip])) return [];
    const message = `As ${label} sets ${variable} itself, the policy gives it no proxy.`;
    const fix = `Remove its proxy variables. If it needs no proxy, annotate the pod with ${SKIP_ANNOTATION}.`;
    return {
      id: 'own-variable',
      data: { container: name },
      severity: 'warning',
      message,
      fix,
      place: { object, path },
    };
  });
}

export const podPolicy: Rule<WorkloadTopology> = {
  id: 'pod-policy',
  summary:
    'The admission policy lacks a Service or a ConfigMap, is not turned on, or gives a pod other settings than you would expect from its manifest.',
  remedy: 'Generate the policy again from the manifests of the namespaces that opt in.',
  check(topology, { inventory }) {
    const { policy, object } = topology;
    const settings = policy && settingsOf(policy);
    if (!settings) return [];
    if (object !== policy) return surprises(topology);
    return [...missingServices(policy, settings, inventory), ...missingConfigMaps(policy, settings, inventory)];
  },
};
