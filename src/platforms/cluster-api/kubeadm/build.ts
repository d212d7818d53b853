import { annotate, ANNOTATIONS } from '../../../core/documents/annotations';
import { type Diagnostic, invalidProp } from '../../../core/documents/diagnostic';
import { groupOf, kindOf, type Manifest, manifest, nameOf } from '../../../core/documents/manifest';
import { canonicalJson, type Json, type Path, setAt, shortHash, stringAt } from '../../../core/values';
import type { ClusterKind, Generated, Named } from '../../../model/writing/cluster-kind';
import { DEFAULT_POOL, replicasOf } from '../../../model/writing/cluster-props';
import { unknownFields, withOverrides } from '../../../model/writing/overrides';
import { preventPruning } from '../../../model/writing/pruning';
import { API_PORT, autoscalerMetadata, CAPI_GROUP, clusterNetwork, isAutoscaled } from '../../shared/cluster-api';
import { CLUSTER_FIELDS } from '../props';
import { controlPlaneSpec, workerSpec } from './config-spec';
import type { KubeadmProps, MachineProps, Reference } from './props';
import { BOOTSTRAP_GROUP, CONFIG_REF, CONTROL_PLANE_GROUP } from './read';
import { vsphereCluster, vsphereMachineTemplate } from './vsphere';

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

function referenceTo(target: Manifest): Reference {
  return { apiVersion: String(target.apiVersion), kind: kindOf(target), name: nameOf(target) };
}

function ref(props: Props, { apiVersion, kind, name }: Reference): Json {
  return props.capiVersion === 'v1beta1' ? { apiVersion, kind, name } : { apiGroup: groupOf(apiVersion), kind, name };
}

function machineTemplate(
  props: Props,
  prefix: string,
  machines: MachineProps,
): { infrastructureRef: Json; objects: Manifest[] } {
  const { platform } = props;
  if (platform.type === 'External') {
    return { infrastructureRef: ref(props, machines.machineTemplateRef ?? platform.machineTemplateRef), objects: [] };
  }
  const template = vsphereMachineTemplate(props, platform, prefix, machines);
  return { infrastructureRef: ref(props, referenceTo(template)), objects: [template] };
}

function controlPlaneObjects(props: Props): [Manifest, ...Manifest[]] {
  const { controlPlane = {} } = props;
  const { infrastructureRef, objects } = machineTemplate(props, `${props.name}-control-plane`, controlPlane);
  const spec = {
    replicas: controlPlane.replicas ?? 3,
    version: props.kubernetesVersion,
    machineTemplate: props.capiVersion === 'v1beta1' ? { infrastructureRef } : { spec: { infrastructureRef } },
    kubeadmConfigSpec: controlPlaneSpec(props, controlPlane),
  };
  const plane = object(props, CONTROL_PLANE_GROUP, 'KubeadmControlPlane', props.name, spec);
  return [withOverrides(plane, controlPlane.overrides), ...objects];
}

function poolObjects(props: Props, pool: Pool): Manifest[] {
  const name = `${props.name}-${pool.name}`;
  const { infrastructureRef, objects } = machineTemplate(props, name, pool);
  const config = object(props, BOOTSTRAP_GROUP, 'KubeadmConfigTemplate', name, {
    template: { spec: workerSpec(props, pool) },
  });
  // With only the cluster's label, the pools' selectors would overlap.
  const labels = { [`${CAPI_GROUP}/cluster-name`]: props.name, [`${CAPI_GROUP}/deployment-name`]: name };
  const bootstrap = { configRef: ref(props, referenceTo(config)) };
  const deployment = object(props, CAPI_GROUP, 'MachineDeployment', name, {
    clusterName: props.name,
    replicas: replicasOf(pool, isAutoscaled(pool.overrides)),
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { clusterName: props.name, version: props.kubernetesVersion, bootstrap, infrastructureRef },
    },
  });
  const scaled = withOverrides(deployment, { metadata: autoscalerMetadata(pool.autoScaling) });
  return [withOverrides(scaled, pool.overrides), config, ...objects];
}

function machineFaults({ platform }: Props, machines: MachineProps, prop: Path): Diagnostic[] {
  const foreign =
    platform.type === 'VSphere' ? (['machineTemplateRef'] as const) : (['cpus', 'memoryMiB', 'diskGiB'] as const);
  return [
    ...foreign
      .filter((key) => machines[key] !== undefined)
      .map((key) => ({
        ...invalidProp([...prop, key], {
          message: `The platform ${platform.type} has no use for this.`,
          fix: 'Remove it.',
        }),
        dependsOn: [['platform']],
      })),
    ...(machines.files ?? []).flatMap(({ content, contentFrom }, index) =>
      (content === undefined) === (contentFrom === undefined)
        ? invalidProp([...prop, 'files', index], {
            message: 'A file needs exactly one of content and contentFrom.',
            fix: 'Give one.',
          })
        : [],
    ),
  ];
}

function faultsOf(props: Props): Diagnostic[] {
  const kind = 'KubeadmControlPlane';
  const faults = [
    ...unknownFields(kind, KUBEADM_FIELDS[kind], props.controlPlane?.overrides, ['controlPlane', 'overrides']),
    ...machineFaults(props, props, []),
    ...machineFaults(props, props.controlPlane ?? {}, ['controlPlane']),
    ...(props.nodePools ?? []).flatMap((pool, index) => machineFaults(props, pool, ['nodePools', index])),
  ];
  if (props.platform.type === 'VSphere' && props.apiServer?.host === undefined) {
    const fix = "Give a free address on the machines' network, or the host of your load balancer.";
    faults.push(
      invalidProp(['apiServer', 'host'], {
        message: 'The vSphere provider assigns no API endpoint, so this is required.',
        fix,
      }),
    );
  }
  if (props.capiVersion === 'v1beta1' && props.infrastructureVersion === 'v1beta2') {
    const fix = 'Use v1beta1 here, or v1beta2 for capiVersion.';
    faults.push(
      invalidProp(['infrastructureVersion'], {
        message: 'No vSphere provider serves v1beta2 beside a Cluster API that lacks it.',
        fix,
      }),
    );
  }
  return faults;
}

export function buildKubeadmCluster(props: Props): Generated {
  const { platform, apiServer: { host, port = API_PORT } = {} } = props;
  const controlPlaneEndpoint = host && { host, port };
  const infrastructure = platform.type === 'VSphere' ? [vsphereCluster(props, platform, controlPlaneEndpoint)] : [];
  const [infrastructureRef] =
    platform.type === 'External' ? [platform.infrastructureRef] : infrastructure.map(referenceTo);
  const controlPlane = controlPlaneObjects(props);
  const cluster = object(props, CAPI_GROUP, 'Cluster', props.name, {
    clusterNetwork: { ...clusterNetwork(props.network), apiServerPort: port === API_PORT ? undefined : port },
    controlPlaneEndpoint,
    controlPlaneRef: ref(props, referenceTo(controlPlane[0])),
    infrastructureRef: infrastructureRef && ref(props, infrastructureRef),
  });
  if (props.proxy && platform.type === 'External') annotate(cluster, ANNOTATIONS.infrastructureHosts, platform.hosts);
  const pools = (props.nodePools ?? [DEFAULT_POOL]).flatMap((pool) => poolObjects(props, pool));
  return { objects: [cluster, ...infrastructure, ...controlPlane, ...pools], diagnostics: faultsOf(props) };
}

/** An edited KubeadmConfigTemplate rolls nothing, so its name follows its content. */
export function nameTemplatesByContent(objects: readonly Manifest[], props: Props): void {
  const deployments = objects.filter(({ kind }) => kind === 'MachineDeployment');
  for (const config of objects.filter(({ kind }) => kind === 'KubeadmConfigTemplate')) {
    const name = `${nameOf(config)}-${shortHash(canonicalJson(config.spec))}`;
    const deployment = deployments.find((candidate) => stringAt(candidate, [...CONFIG_REF, 'name']) === nameOf(config));
    if (deployment) setAt(deployment, [...CONFIG_REF, 'name'], name);
    setAt(config, ['metadata', 'name'], name);
  }
  for (const each of props.preventPruning === false ? [] : objects)
    preventPruning(each, kindOf(each).endsWith('Template'));
}
