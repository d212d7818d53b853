/** From a workload's plan to the policy: a blank pod is configured as any other, and the policy gives what that got. */
import {
  annotate,
  type Diagnostic,
  INJECT_NAMESPACE,
  invalidProp,
  isLabel,
  leftAlone,
  LOGIN_REVISION,
  type Manifest,
  manifest,
  nameOf,
  namespaceOf,
  typeOf,
} from '../../../core/documents';
import { LIST_NAMES } from '../../../core/environment';
import {
  compareText,
  groupBy,
  type Json,
  listAt,
  mapAt,
  series,
  stringAt,
  stringsIn,
  unique,
} from '../../../core/values';
import type { Topology } from '../../../model';
import type { Generated } from '../../../model/writing';
import { admissionApi, minorOf, NO_ADMISSION_POLICY } from '../../shared/admission';
import { annotateWithProps, configureWorkloads } from '../configure';
import { planWorkloads } from '../plan';
import type { PolicyProps } from '../props';
import { ANY_NAMESPACE, POLICY_VOLUME, policyObjects, type PodSettings } from './policy';
import { isOptedIn, namesFor, withNames } from './read';

/** The API server's limit for one CEL expression, in code points. */
const MAX_EXPRESSION = 100_000;

/** What the policy is made for, beside its props. */
export interface PolicyContext {
  readonly cluster?: Topology;
  /** Its Namespaces and Services count. */
  readonly manifests: readonly Manifest[];
}

/** OpenShift 4.19 is Kubernetes 1.32. */
function minorOfCluster({ object, parts }: Topology): number | undefined {
  const release = /:4\.(\d+)\.\d/.exec(stringAt(object, ['spec', 'release', 'image']) ?? '')?.[1];
  const planes = parts.filter(({ kind }) => String(kind).endsWith('ControlPlane'));
  const version = stringAt(object, ['spec', 'topology', 'version']) ?? stringAt(planes[0], ['spec', 'version']);
  return release ? Number(release) + 13 : minorOf(version ?? '') || undefined;
}

function apiFor({ kubernetesVersion, format }: PolicyProps, cluster?: Topology): [string | undefined, Diagnostic[]] {
  if (format === 'kyverno-policy') return [undefined, []];
  const minor = kubernetesVersion ? minorOf(kubernetesVersion) : cluster && minorOfCluster(cluster);
  const api = minor === undefined ? undefined : admissionApi(minor);
  const unknown = {
    id: 'unknown-version',
    message: "The policy's API version depends on the cluster's Kubernetes version, which is not in the input.",
    fix: 'Set kubernetesVersion, or pass --kubernetes-version to export, such as 1.34.',
  };
  if (!api) return ['v1', [invalidProp(['kubernetesVersion'], minor === undefined ? unknown : NO_ADMISSION_POLICY)]];
  const written = stringsIn(cluster ? [cluster.object, ...cluster.parts] : []).flatMap(([, text]) =>
    text.split(/[,\s]/),
  );
  const flags = Object.entries(api.flags);
  if (flags.every(([, value]) => written.some((text) => text.endsWith(value)))) return [api.version, []];
  const message = `In Kubernetes 1.${minor} the policy works only if each API server has both ${series(flags.map(([name, value]) => `--${name}=${value}`))}.`;
  const fix =
    'Give a KubeadmCluster mutatingAdmissionPolicy: true. Where the flags cannot be set, use the format kyverno-policy. It works if this shows HTTPS_PROXY in a namespace that has opted in: kubectl run test --image none --dry-run=server -o yaml';
  return [api.version, [{ rule: 'pod-policy', id: 'off-by-default', severity: 'warning', prop: [], message, fix }]];
}

function servicesIn(manifests: readonly Manifest[]): Record<string, string[]> {
  const services = manifests.filter((object) => typeOf(object) === 'Service' && isLabel(nameOf(object)));
  const groups = [...groupBy(services, (service) => namespaceOf(service) ?? ANY_NAMESPACE)];
  const named = groups.map(([namespace, own]) => [namespace, unique(own.map(nameOf)).sort()] as const);
  return Object.fromEntries(named.sort(([a], [b]) => compareText(a, b)));
}

function validateLength(policy: Manifest | undefined): Diagnostic[] {
  return listAt(policy, ['spec', 'variables']).flatMap((variable) => {
    const [name, { length }] = [stringAt(variable, ['name']), [...(stringAt(variable, ['expression']) ?? '')]];
    const message = `The policy's variable ${name} would have ${length} characters, and the API server takes ${MAX_EXPRESSION}.`;
    const fix =
      name === 'files'
        ? "Give the proxy only its own CAs, or use trust: { mode: 'replace' }, which mounts a ConfigMap."
        : 'Write fewer addresses out with expandCidrs, or give fewer entries and Services.';
    return length > MAX_EXPRESSION ? invalidProp([], { id: 'long-expression', data: { name }, message, fix }) : [];
  });
}

export function buildPolicy(props: PolicyProps, { cluster, manifests }: PolicyContext): Generated {
  const { name = 'cdk8s-noproxy' } = props;
  // OpenShift's usual mount would hide the image's roots where the ConfigMap is missing.
  const plan = planWorkloads(
    { ...props, trust: props.trust && { mountPath: '/etc/proxy-ca', ...props.trust } },
    `${name}-`,
  );
  const { credentials } = plan.request;
  const [version, ofApi] = apiFor(props, cluster);
  if (credentials && credentials.kind !== 'secret') {
    const message = 'A login in the policy would show in every pod.';
    const fix = 'Give the pods credentials: { secretName }, which in a fleet file goes under workloads.';
    return {
      objects: [],
      diagnostics: [...ofApi, invalidProp(['credentials'], { id: 'login-in-policy', message, fix })],
    };
  }
  const pod = manifest('v1', 'Pod', name, undefined, { spec: { containers: [{ name: 'any' }] } });
  const { wanted, diagnostics } = configureWorkloads([pod], plan);
  const [container, configMap] = [mapAt(pod, ['spec', 'containers', 0]), wanted[0]?.object];
  const env = listAt(container, ['env']) as Json[];
  const isOfTrust = (item: Json): boolean => String(item.name) in (plan.trust[0]?.variables ?? {});
  const [proxy, trust] = [env.filter((item) => !isOfTrust(item)), env.filter(isOfTrust)];

  // A few certificates travel in the pod's annotations, so they need nothing in its namespace.
  const isInline = configMap !== undefined && (props.trust?.mode ?? 'add') === 'add';
  const files = Object.entries(isInline ? mapAt(configMap, ['data']) : {});
  const keyOf = (file: string): string => `ca.cdk8s-noproxy/${file}`;
  const items = files.map(([path]) => ({ path, fieldRef: { fieldPath: `metadata.annotations['${keyOf(path)}']` } }));
  // Whatever a namespace may lack is optional, so that its pods still start.
  const optional = (reference: Json): Json => ({ ...reference, optional: true });
  const source = isInline
    ? { downwardAPI: { items } }
    : { configMap: optional(mapAt(pod, ['spec', 'volumes', 0, 'configMap'])) };
  const mounts = (listAt(container, ['volumeMounts']) as Json[]).map((mount) => ({ ...mount, name: POLICY_VOLUME }));
  const services = servicesIn(manifests);
  const qualified = Object.entries(services).flatMap(([namespace, names]) =>
    namespace === ANY_NAMESPACE ? [] : names.map((each) => `${each}.${namespace}`),
  );
  const settings: PodSettings = {
    proxy: proxy.map((item) =>
      item.valueFrom
        ? { ...item, valueFrom: { secretKeyRef: optional(mapAt(item, ['valueFrom', 'secretKeyRef'])) } }
        : withNames(item, qualified),
    ),
    trust: isInline ? trust : [],
    proxyFrom: [
      { configMapRef: optional({ name: `${name}-proxy` }) },
      ...(credentials ? [{ secretRef: optional({ name: credentials.secretName }) }] : []),
    ],
    trustFrom: mounts.map(() => ({ configMapRef: optional({ name: `${name}-trust` }) })),
    volumes: mounts.map(() => ({ name: POLICY_VOLUME, ...source })),
    mounts,
    files: Object.fromEntries(files.map(([file, text]) => [keyOf(file), text])),
    services,
  };

  const namespaces = unique([...(props.namespaces ?? []), ...manifests.filter(isOptedIn).map(nameOf)]).sort();
  const inNamespaces = namespaces.flatMap((namespace) => {
    const holder = (suffix: string, variables: readonly Json[]): Manifest => {
      const values = variables
        .filter(({ value }) => value)
        .map((item) => withNames(item, namesFor(settings, namespace)));
      // The list itself is in `env`, which refers to these two.
      const data = values.map(({ name: key, value }) => [
        key,
        LIST_NAMES.some((each) => each === key) ? 'localhost' : value,
      ]);
      return manifest('v1', 'ConfigMap', `${name}-${suffix}`, namespace, { data: Object.fromEntries(data) as Json });
    };
    const ca = isInline ? undefined : plan.trust[props.clients?.includes('java') ? 1 : 0]?.configMap(namespace);
    return [
      holder('proxy', settings.proxy),
      ...(mounts.length > 0 ? [holder('trust', trust)] : []),
      ...(ca ? [ca] : []),
    ];
  });
  const objects = policyObjects(name, settings, version);
  const [policy = {}] = objects;
  annotateWithProps(policy, plan.props);
  annotate(policy, LOGIN_REVISION, credentials?.revision);

  const lacking = isInline || mounts.length === 0 ? 'a container with envFrom gets no proxy' : 'no pod gets the CA';
  const noNamespace = leftAlone(['namespaces'], {
    id: 'no-namespaces',
    message: `The input has no Namespace with the label ${INJECT_NAMESPACE}: "true". In a namespace that the policy was not generated for, ${lacking}, and a Service's short name goes to the proxy unless a URL in the pod's spec has it.`,
    fix: 'Add the labelled Namespaces and their Services to the app, or pass their files to export with --manifests.',
  });
  const ofPolicy = [...ofApi, ...validateLength(policy), ...(namespaces.length === 0 ? [noNamespace] : [])];
  return {
    objects: [...objects, ...inNamespaces],
    diagnostics: [...diagnostics.map((each) => ({ ...each, object: undefined })), ...ofPolicy],
  };
}
