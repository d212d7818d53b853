/** A kubeadm cluster's objects, without the proxy. */
import { annotate, ANNOTATIONS, type Diagnostic, invalidProp } from '../../../core/documents';
import { groupOf, kindOf, type Manifest, manifest, nameOf } from '../../../core/documents/manifest';
import { canonicalJson, compareText, shortHash, unique } from '../../../core/values';
import { type Json, namedItem, type Path, setAt, stringAt, upsert, valueAt } from '../../../core/values/json';
import { preventPruning, unknownFields, withOverrides } from '../../../model/writing';
import { CommonProps, DEFAULT_POOL, replicasOf } from '../../../model/writing/cluster-props';
import type { ClusterKind, Generated, Named } from '../../../model/writing/kinds';
import { admissionApi, minorOf, NO_ADMISSION_POLICY } from '../../shared/admission';
import { API_PORT, autoscalerMetadata, CAPI_GROUP, clusterNetwork, isAutoscaled } from '../../shared/cluster-api';
import { CLUSTER_FIELDS } from '../props';
import { FLATCAR_VSPHERE_COMMANDS, ignitionFiles, isFlatcar } from './flatcar';
import { kubeVipCommands, kubeVipFiles } from './kube-vip';
import { machineLabels, validateNodeLabels, withLabelsFlag } from './node-labels';
import type { KubeadmProps, MachineProps, Reference } from './props';
import { CONFIG_REF } from './read';
import { VSPHERE_COMMANDS, vsphereCluster, vsphereTemplate } from './vsphere';

type Props = Named<KubeadmProps>;
type Pool = NonNullable<KubeadmProps['nodePools']>[number];

export const KUBEADM_FIELDS: ClusterKind['knownFields'] = {
  Cluster: CLUSTER_FIELDS,
  KubeadmControlPlane: {
    spec: `kubeadmConfigSpec machineNaming machineNamingStrategy machineTemplate remediation remediationStrategy replicas
      rollout rolloutAfter rolloutBefore rolloutStrategy version`,
    'spec.kubeadmConfigSpec': `bootCommands clusterConfiguration diskSetup files format ignition initConfiguration
      joinConfiguration mounts ntp postKubeadmCommands preKubeadmCommands useExperimentalRetryJoin users verbosity`,
  },
  MachineDeployment: {
    spec: `clusterName deletion machineNaming machineNamingStrategy minReadySeconds paused progressDeadlineSeconds
      remediation replicas revisionHistoryLimit rollout rolloutAfter selector strategy template`,
    'spec.template': 'metadata spec',
  },
};

function object(props: Props, group: string, kind: string, name: string, spec: Json): Manifest {
  return manifest(`${group}/${props.capiVersion ?? 'v1beta2'}`, kind, name, props.namespace, { spec });
}

/** A reference to an object of ours, or to one that the props name. */
function ref(props: Props, target: Manifest | Reference): Json {
  const { apiVersion, kind, name = nameOf(target) } = target;
  return props.capiVersion === 'v1beta1' ? { apiVersion, kind, name } : { apiGroup: groupOf(apiVersion), kind, name };
}

/** v1beta2 rejects an empty list. */
function joined<T>(...lists: (readonly T[] | undefined)[]): T[] | undefined {
  const all = lists.flatMap((list) => list ?? []);
  return all.length > 0 ? all : undefined;
}

/** A component's flags, with the one that the platform needs. */
function extraArgs({ platform, capiVersion }: Props, own: Readonly<Record<string, string>> = {}): unknown {
  const flags = { ...(platform.type === 'VSphere' && { 'cloud-provider': 'external' }), ...own };
  const entries = Object.entries(flags).sort(([a], [b]) => compareText(a, b));
  if (entries.length === 0) return undefined;
  return capiVersion === 'v1beta1' ? Object.fromEntries(entries) : entries.map(([name, value]) => ({ name, value }));
}

function nodeRegistration(props: Props, machines: Omit<Pool, 'name'>): Json | undefined {
  const flags = withLabelsFlag({ ...props.kubeletExtraArgs, ...machines.kubeletExtraArgs }, machines.nodeLabels);
  const kubeletExtraArgs = extraArgs(props, flags);
  const name = props.nodeName ?? (isFlatcar(props) ? undefined : '{{ local_hostname }}');
  const criSocket = props.runtime === 'crio' ? 'unix:///var/run/crio/crio.sock' : undefined;
  const registration = { name, criSocket, kubeletExtraArgs, taints: joined(machines.taints) };
  // v1beta2 rejects an empty map.
  return Object.values(registration).some(Boolean) ? registration : undefined;
}

/** The part of a KubeadmConfigSpec that control plane and pools share. `files` and `commands` go before the user's. */
function commonSpec(props: Props, machines: MachineProps, files: Json[] = [], commands: string[] = []): Json {
  const { sshAuthorizedKeys, platform } = props;
  const [isIgnition, all] = [isFlatcar(props), joined<Json>(files, props.files, machines.files)];
  const first = platform.type !== 'VSphere' ? [] : isIgnition ? FLATCAR_VSPHERE_COMMANDS : VSPHERE_COMMANDS;
  return {
    format: isIgnition ? 'ignition' : undefined,
    files: isIgnition ? ignitionFiles(all) : all,
    preKubeadmCommands: joined(first, commands, props.preKubeadmCommands, machines.preKubeadmCommands),
    postKubeadmCommands: joined(props.postKubeadmCommands, machines.postKubeadmCommands),
    users: sshAuthorizedKeys && [{ name: 'capi', sudo: 'ALL=(ALL) NOPASSWD:ALL', sshAuthorizedKeys }],
  };
}

/** The reference to the template of some machines, and the template itself if it is ours to make. */
function machineTemplate(props: Props, prefix: string, machines: MachineProps): [ref: Json, ...own: Manifest[]] {
  const { platform } = props;
  if (platform.type === 'External') return [ref(props, machines.machineTemplateRef ?? platform.machineTemplateRef)];
  const template = vsphereTemplate(props, platform, prefix, machines);
  return [ref(props, template), template];
}

/** After the overrides, as each flag is one list that may have the user's own gates and APIs too. */
function withAdmissionPolicy(plane: Manifest, props: Props): Manifest {
  const api = props.mutatingAdmissionPolicy ? admissionApi(minorOf(props.kubernetesVersion)) : undefined;
  const path = ['spec', 'kubeadmConfigSpec', 'clusterConfiguration', 'apiServer', 'extraArgs'];
  for (const [name, ours] of Object.entries(api?.flags ?? {})) {
    const isMapped = props.capiVersion === 'v1beta1';
    const own = stringAt(plane, isMapped ? [...path, name] : [...(namedItem(plane, path, name) ?? path), 'value']);
    const value = unique([...(own?.split(',') ?? []), ours]).join(',');
    if (isMapped) setAt(plane, [...path, name], value);
    else upsert(plane, path, { name, value });
  }
  return plane;
}

function controlPlaneObjects(props: Props): [Manifest, ...Manifest[]] {
  const { platform, controlPlane: machines = {}, apiServer: { host, port = API_PORT } = {} } = props;
  const kubeVip = platform.type === 'VSphere' && (platform.kubeVip ?? true);
  const options = typeof kubeVip === 'object' ? kubeVip : {};
  const files = kubeVip && host ? kubeVipFiles(host, port, options) : [];
  const commands = files.length > 0 ? kubeVipCommands(props.kubernetesVersion, isFlatcar(props)) : [];
  const localAPIEndpoint = { bindPort: port };
  const flags = extraArgs(props);
  const [infrastructureRef, ...objects] = machineTemplate(props, `${props.name}-control-plane`, machines);
  const plane = object(props, `controlplane.${CAPI_GROUP}`, 'KubeadmControlPlane', props.name, {
    replicas: machines.replicas ?? 3,
    version: props.kubernetesVersion,
    machineTemplate: props.capiVersion === 'v1beta1' ? { infrastructureRef } : { spec: { infrastructureRef } },
    kubeadmConfigSpec: {
      clusterConfiguration: flags && { controllerManager: { extraArgs: flags } },
      initConfiguration: { localAPIEndpoint, nodeRegistration: nodeRegistration(props, machines) },
      joinConfiguration: { controlPlane: { localAPIEndpoint }, nodeRegistration: nodeRegistration(props, machines) },
      ...commonSpec(props, machines, files, commands),
    },
  });
  return [withAdmissionPolicy(withOverrides(plane, machines.overrides), props), ...objects];
}

function poolObjects(props: Props, pool: Pool): Manifest[] {
  const name = `${props.name}-${pool.name}`;
  const [infrastructureRef, ...objects] = machineTemplate(props, name, pool);
  const registration = nodeRegistration(props, pool);
  const spec = { joinConfiguration: registration && { nodeRegistration: registration }, ...commonSpec(props, pool) };
  const config = object(props, `bootstrap.${CAPI_GROUP}`, 'KubeadmConfigTemplate', name, { template: { spec } });
  // With only the cluster's label, the pools' selectors would overlap.
  const labels = { [`${CAPI_GROUP}/cluster-name`]: props.name, [`${CAPI_GROUP}/deployment-name`]: name };
  const bootstrap = { configRef: ref(props, config) };
  const deployment = object(props, CAPI_GROUP, 'MachineDeployment', name, {
    clusterName: props.name,
    replicas: replicasOf(pool, isAutoscaled(pool.overrides)),
    selector: { matchLabels: labels },
    template: {
      metadata: { labels: { ...machineLabels(pool.nodeLabels), ...labels } },
      spec: { clusterName: props.name, version: props.kubernetesVersion, bootstrap, infrastructureRef },
    },
  });
  const scaled = withOverrides(deployment, { metadata: autoscalerMetadata(pool.autoScaling) });
  return [withOverrides(scaled, pool.overrides), config, ...objects];
}

function* validateMachines({ platform }: Props, machines: MachineProps, prop: Path): Generator<Diagnostic> {
  const unused = platform.type === 'VSphere' ? ['machineTemplateRef'] : ['cpus', 'memoryMiB', 'diskGiB'];
  for (const key of unused.filter((each) => valueAt(machines, [each]) !== undefined)) {
    const message = `The platform ${platform.type} does not use this prop.`;
    const diagnostic = invalidProp([...prop, key], { id: 'unused-by-platform', message, fix: 'Remove it.' });
    yield { ...diagnostic, dependsOn: [['platform']] };
  }
  for (const [index, { content, contentFrom }] of (machines.files ?? []).entries()) {
    const message = 'A file needs exactly one of content and contentFrom.';
    if ((content === undefined) === (contentFrom === undefined))
      yield invalidProp([...prop, 'files', index], { id: 'file-content', message, fix: 'Set exactly one of them.' });
  }
}

/** Only what no rule can tell from the objects. */
function* validateProps(props: Props): Generator<Diagnostic> {
  const { controlPlane = {}, nodePools = [] } = props;
  const kind = 'KubeadmControlPlane';
  yield* unknownFields(kind, KUBEADM_FIELDS[kind], controlPlane.overrides, ['controlPlane', 'overrides']);
  yield* validateMachines(props, props, []);
  yield* validateMachines(props, controlPlane, ['controlPlane']);
  for (const [index, pool] of nodePools.entries()) {
    yield* validateMachines(props, pool, ['nodePools', index]);
    yield* validateNodeLabels(pool.nodeLabels, ['nodePools', index, 'nodeLabels']);
  }
  if (isFlatcar(props) && props.nodeName?.includes('{{')) {
    const message = 'Flatcar boots with Ignition, which does not expand {{ }} as cloud-init does.';
    const fix = "Remove it, and each node gets its host's name.";
    yield invalidProp(['nodeName'], { id: 'jinja-under-ignition', message, fix });
  }
  if (props.mutatingAdmissionPolicy && !admissionApi(minorOf(props.kubernetesVersion)))
    yield invalidProp(['mutatingAdmissionPolicy'], NO_ADMISSION_POLICY);
  if (props.platform.type === 'VSphere' && props.apiServer?.host === undefined) {
    const message = 'The vSphere provider assigns no API endpoint, so this is required.';
    const fix = "Give a free address on the machines' network, or the host of your load balancer.";
    yield invalidProp(['apiServer', 'host'], { id: 'vsphere-endpoint-required', message, fix });
  }
  if (props.capiVersion === 'v1beta1' && props.infrastructureVersion === 'v1beta2') {
    const message = 'A vSphere provider that serves v1beta2 needs a Cluster API that serves v1beta2 too.';
    const fix = 'Use v1beta1 here, or v1beta2 for capiVersion.';
    yield invalidProp(['infrastructureVersion'], { id: 'provider-newer-than-capi', message, fix });
  }
}

export function buildKubeadmCluster(props: Props): Generated {
  const { platform, apiServer: { host, port = API_PORT } = {} } = props;
  const controlPlaneEndpoint = host && { host, port };
  const infrastructure =
    platform.type === 'VSphere' ? vsphereCluster(props, platform, controlPlaneEndpoint) : platform.infrastructureRef;
  const controlPlane = controlPlaneObjects(props);
  const cluster = object(props, CAPI_GROUP, 'Cluster', props.name, {
    clusterNetwork: { ...clusterNetwork(props.network), apiServerPort: port === API_PORT ? undefined : port },
    controlPlaneEndpoint,
    controlPlaneRef: ref(props, controlPlane[0]),
    infrastructureRef: ref(props, infrastructure),
  });
  if (props.proxy && platform.type === 'External') annotate(cluster, ANNOTATIONS.infrastructureHosts, platform.hosts);
  const pools = (props.nodePools ?? [DEFAULT_POOL]).flatMap((pool) => poolObjects(props, pool));
  const own = platform.type === 'VSphere' ? [infrastructure] : [];
  return { objects: [cluster, ...own, ...controlPlane, ...pools], diagnostics: [...validateProps(props)] };
}

/** An edited KubeadmConfigTemplate rolls nothing, so its name follows its content. */
export function nameTemplatesByContent(objects: readonly Manifest[], props: CommonProps): void {
  const reference = [...CONFIG_REF, 'name'];
  for (const config of objects.filter(({ kind }) => kind === 'KubeadmConfigTemplate')) {
    const name = `${nameOf(config)}-${shortHash(canonicalJson(config.spec))}`;
    const pool = objects.find((each) => stringAt(each, reference) === nameOf(config));
    if (pool) setAt(pool, reference, name);
    setAt(config, ['metadata', 'name'], name);
  }
  if (props.preventPruning !== false)
    objects.forEach((each) => preventPruning(each, kindOf(each).endsWith('Template')));
}
