/** The admission policy as objects and CEL. What a pod gets stands in its first variables, from which `check` reads it back. */
import { INJECT_NAMESPACE, type Manifest, manifest } from '../../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from '../../../core/environment';
import { isMap, type Json, listAt, parseJson, stringAt } from '../../../core/values';
import { JAVA_VARIABLE } from '../../../model/clients/java';
import { ADMISSION_GROUP } from '../../shared/admission';
import { DEBIAN_ROOTS, GIT_CONFIG } from '../mounts';
import { SKIP_ANNOTATION } from '../pods';

export const POLICY_TYPES = [`MutatingAdmissionPolicy.${ADMISSION_GROUP}`, 'MutatingPolicy.policies.kyverno.io'];

/** What the policy gives a pod. */
export interface PodSettings {
  /** Items of `env`. */
  readonly proxy: readonly Json[];
  readonly trust: readonly Json[];
  /** The same as items of `envFrom`. A container's own `envFrom` cannot be seen, and wins only over these. */
  readonly proxyFrom: readonly Json[];
  readonly trustFrom: readonly Json[];
  /** The CA's volume and its mount, if there is a CA, and the annotations that hold its files. */
  readonly volumes: readonly Json[];
  readonly mounts: readonly Json[];
  readonly files: Json;
  /** By namespace, the short names of its Services. */
  readonly services: Json;
}

export const POLICY_VOLUME = 'cdk8s-noproxy-admitted-ca';
export const MAX_ANNOTATIONS = 256 * 1024;
export const OWN_PROXY: readonly string[] = [...HTTP_NAMES, ...HTTPS_NAMES, ...LIST_NAMES, 'ALL_PROXY', 'all_proxy'];
export const OWN_JAVA_PROXY = String.raw`\.(proxyHost|nonProxyHosts)=`;
export const SYSTEM_NAMESPACE = '^(kube-(system|public|node-lease)|openshift(-.*)?|vmware-system-.*|tkg-system)$';
/** Only the cluster's DNS knows a host without a dot, and no proxy does. */
export const SHORT_URL = '(?:https?|grpcs?|wss?)://[a-z0-9][a-z0-9.-]*';
/** The key in `services` of those whose manifests name no namespace. */
export const ANY_NAMESPACE = '*';

/** JSON's strings are CEL's too. The API server takes a list or a map of mixed types only with `dyn` around each value. */
function literal(value: unknown): string {
  if (!Array.isArray(value) && !isMap(value)) return JSON.stringify(value);
  const isPlain = Object.values(value).every((each) => typeof each === 'string');
  const item = (each: unknown): string => (isPlain ? literal(each) : `dyn(${literal(each)})`);
  if (Array.isArray(value)) return `[${value.map(item).join(', ')}]`;
  const entries = Object.entries(value).map(([key, each]) => `${literal(key)}: ${item(each)}`);
  return `{${entries.join(', ')}}`;
}

/** Nothing, for a policy that is not ours, or whose settings are no longer literals. */
export function settingsIn(policy: Manifest): PodSettings | undefined {
  const read = (name: keyof PodSettings): unknown => {
    const variable = listAt(policy, ['spec', 'variables']).find((each) => stringAt(each, ['name']) === name);
    return parseJson(stringAt(variable, ['expression'])?.replace(/("(?:[^"\\]|\\.)*")|dyn\(|\)/g, '$1') ?? '');
  };
  const lists = (['proxy', 'trust', 'proxyFrom', 'trustFrom', 'volumes', 'mounts'] as const).map(read);
  const [files, services] = [read('files'), read('services')];
  if (!lists.every((list) => Array.isArray(list) && list.every(isMap)) || !isMap(files) || !isMap(services))
    return undefined;
  const [proxy = [], trust = [], proxyFrom = [], trustFrom = [], volumes = [], mounts = []] = lists;
  return { proxy, trust, proxyFrom, trustFrom, volumes, mounts, files, services };
}

const ANNOTATIONS = 'object.metadata.?annotations.orValue({})';
const NAMESPACE = "object.metadata.?namespace.orValue('')";
const add = (path: string, value: string): string => `JSONPatch{op: 'add', path: ${path}, value: ${value}}`;

/** Kubernetes 1.32 has no loop with an index, but a container's name is unique. */
function containersIn(key: string): string {
  const list = `object.spec.?${key}.orValue([])`;
  return `${list}.map(c, {'c': dyn(c), 'path': dyn('/spec/${key}/' + string(${list}.map(o, string(o.name)).indexOf(string(c.name))))})`;
}

const CONDITIONS = {
  'no-system-namespace': `!${NAMESPACE}.matches(${literal(SYSTEM_NAMESPACE)})`,
  'no-mirror-pod': `!('kubernetes.io/config.mirror' in ${ANNOTATIONS})`,
  'no-windows-pod': `object.spec.?os.name.orValue('') != 'windows' &&
    !object.spec.?securityContext.?windowsOptions.?hostProcess.orValue(false) &&
    !['kubernetes.io/os', 'beta.kubernetes.io/os'].exists(key, object.spec.?nodeSelector[?key].orValue('') == 'windows') &&
    !object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
    .exists(term, term.?matchExpressions.orValue([]).exists(e, e.key == 'kubernetes.io/os' && e.operator == 'In' && e.values == ['windows']))`,
};

/** `admit` in read.ts follows these for `check`, and the conformance suite compares the two. */
const VARIABLES = {
  skipped: `object.metadata.?annotations[?'${SKIP_ANNOTATION}'].orValue('').replace(',', ' ').split(' ').map(name, name.trim())`,
  containers: `(${containersIn('initContainers')} + ${containersIn('containers')})
    .filter(t, !('true' in variables.skipped) && !(t.c.name in variables.skipped))
    .map(t, {'c': t.c, 'path': t.path, 'own': dyn(t.c.?env.orValue([]).map(e, e.name)),
    'text': dyn((t.c.?env.orValue([]).map(e, string(e.?value.orValue(''))) + t.c.?command.orValue([]) + t.c.?args.orValue([])).join(' ')),
    'folders': dyn((t.c.?volumeMounts.orValue([]).map(m, m.mountPath) + t.c.?volumeDevices.orValue([]).map(d, d.devicePath))
    .map(path, ('/' + path + '/').replace('//', '/')))})`,
  // With a list of its own, our proxy could cut a container off from the API server.
  proxied: `variables.containers.filter(t, !${literal(OWN_PROXY)}.exists(name, name in t.own))
    .map(t, {'c': t.c, 'path': t.path, 'own': t.own, 'text': t.text, 'names': dyn(
    variables.services[?${NAMESPACE}].orValue([]) + variables.services[?'${ANY_NAMESPACE}'].orValue([]) +
    string(t.text).findAll(${literal(SHORT_URL)}).map(url, url.split('://')[1]).filter(host, !host.contains('.')))})`,
  hasVolume: `object.spec.?volumes.orValue([]).exists(v, v.name == '${POLICY_VOLUME}')`,
  // The API server refuses a pod with two volumes of one name, or with more than 256 KiB of annotations.
  takesVolume: `variables.hasVolume ?
    object.spec.volumes.exists(v, v.name == '${POLICY_VOLUME}' && (size(variables.files) > 0 ?
    has(v.downwardAPI) && variables.files.all(key, key in ${ANNOTATIONS}) :
    variables.volumes.exists(ours, v.?configMap.?name.orValue('') == ours.configMap.name))) :
    [dyn(${ANNOTATIONS}), variables.files].map(map, map.map(key, size(string(key)) + size(bytes(string(map[key])))).sum()).sum() <= ${MAX_ANNOTATIONS}`,
  // A mount in the same place is refused, and one within a read-only mount keeps the container from starting.
  trusting: `variables.containers.filter(t, variables.takesVolume && variables.mounts.exists(m,
    !t.folders.exists(folder, folder.startsWith(m.mountPath + '/') || (m.mountPath + '/').startsWith(folder))))`,
};

/** Puts items at the start of a container's list, where its own variables can refer to them, and win over them. */
function prepend(targets: string, key: string, items: string): string {
  return `${targets}.map(t, ${add(`t.path + '/${key}'`, `${items} + t.c.?${key}.orValue([])`)})`;
}

const LIST = `e.value + t.names.map(name, ',' + name).join('')`;
const JAVA = `e.value.replace('nonProxyHosts=', 'nonProxyHosts=' + t.names.map(name, name + '|').join(''))`;
const withValue = (value: string): string => `dyn({'name': dyn(e.name), 'value': dyn(${value})})`;
const isIn = (targets: string): string => `variables.${targets}.exists(o, o.path == t.path)`;
const FROM_SOURCES = `size(t.c.?envFrom.orValue([])) > 0`;

/** The kubelet fills in the lists that `envFrom` gives, so that ours is added to one that cannot be seen. */
export const JOINED_LISTS = { NO_PROXY: '$(NO_PROXY),$(no_proxy),', no_proxy: '$(NO_PROXY)' };

const PROXY_ENV = `variables.proxied.filter(o, o.path == t.path).map(t, ${FROM_SOURCES} ?
  variables.proxy.filter(e, e.name in ${literal(LIST_NAMES)}).map(e,
  ${withValue(`e.name == 'NO_PROXY' ? '${JOINED_LISTS.NO_PROXY}' + ${LIST} : '${JOINED_LISTS.no_proxy}'`)}) :
  variables.proxy.filter(e, !(e.name in t.own) && !(e.name == '${JAVA_VARIABLE}' && string(t.text).matches(${literal(OWN_JAVA_PROXY)})))
  .map(e, e.name in ${literal(LIST_NAMES)} ? ${withValue(LIST)} : e.name == '${JAVA_VARIABLE}' ? ${withValue(JAVA)} : e))[?0].orValue([])`;

const TRUST_ENV = `variables.trust.filter(e, ${isIn('trusting')} && !(${FROM_SOURCES}) && !(e.name in t.own) &&
  !(e.name == '${GIT_CONFIG}' && t.folders.exists(folder, '${DEBIAN_ROOTS}/'.startsWith(folder))))`;

const SOURCES = `variables.proxyFrom.filter(s, ${isIn('proxied')} && ${FROM_SOURCES}) +
  variables.trustFrom.filter(s, ${isIn('trusting')} && (${FROM_SOURCES} || size(variables.trust) == 0))`;

const CHANGED = `variables.containers.filter(t, ${isIn('proxied')} || ${isIn('trusting')})`;

/** One patch, so that a pod gets all of it or nothing. An ApplyConfiguration would deny a pod that has a variable twice. */
const PATCH = `${prepend(CHANGED, 'env', `${PROXY_ENV} + ${TRUST_ENV}`)} +
  ${prepend(CHANGED, 'envFrom', SOURCES)} +
  ${prepend('variables.trusting', 'volumeMounts', 'variables.mounts')} +
  (size(variables.trusting) == 0 || variables.hasVolume ? [] :
  (has(object.metadata.annotations) ? [] : [${add("'/metadata/annotations'", '{}')}]) +
  variables.files.map(key, ${add("'/metadata/annotations/' + key.replace('/', '~1')", 'variables.files[key]')}) +
  (has(object.spec.volumes) ? [] : [${add("'/spec/volumes'", '[]')}]) +
  variables.volumes.map(v, ${add("'/spec/volumes/-'", 'v')}))`;

/** `version` is that of Kubernetes' own API. Without one the policy is Kyverno's, which needs no binding. */
export function policyObjects(name: string, settings: PodSettings, version: string | undefined): Manifest[] {
  const unindented = (text: string): string => text.replace(/\n +/g, '\n');
  const named = (expressions: Readonly<Record<string, string>>): Json[] =>
    Object.entries(expressions).map(([key, text]) => ({ name: key, expression: unindented(text) }));
  const given = Object.entries(settings).map(([key, value]) => [key, `dyn(${literal(value)})`] as const);
  const spec = {
    // A pod that an expression cannot handle starts as it would have without the policy.
    failurePolicy: 'Ignore',
    // For the sidecars that webhooks add.
    reinvocationPolicy: 'IfNeeded',
    matchConstraints: {
      namespaceSelector: { matchLabels: { [INJECT_NAMESPACE]: 'true' } },
      // A running pod's variables cannot change, so with UPDATE even a new label would be refused.
      resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
    },
    matchConditions: named(CONDITIONS),
    variables: named({ ...Object.fromEntries(given), ...VARIABLES }),
    mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: unindented(PATCH) } }],
  };
  const object = (apiVersion: string, kind: string, body: Json): Manifest =>
    manifest(apiVersion, kind, name, undefined, { spec: body });
  if (!version)
    return [
      object('policies.kyverno.io/v1', 'MutatingPolicy', { ...spec, autogen: { podControllers: { controllers: [] } } }),
    ];
  return [
    object(`${ADMISSION_GROUP}/${version}`, 'MutatingAdmissionPolicy', spec),
    object(`${ADMISSION_GROUP}/${version}`, 'MutatingAdmissionPolicyBinding', { policyName: name }),
  ];
}
