/** A ClusterClass to test with, and a renderer of its patches that shares no code with the product's. */
import { load } from 'js-yaml';

const copy = (value) => JSON.parse(JSON.stringify(value));
const lookUp = (data, path) => path.match(/[^.[\]]+/g).reduce((value, key) => value?.[key], data);

/** It knows only `{{ .variable }}` and `{{ if .variable }}`, and throws for any other action. */
function fill(template, data) {
  const shown = [];
  let text = '';
  for (const piece of template.split(/({{.*?}})/)) {
    const [, action] = /^{{ *(.*?) *}}$/.exec(piece) ?? [];
    if (action === 'end') shown.pop();
    else if (/^if \.[\w.]+$/.test(action)) shown.push(Boolean(lookUp(data, action.slice(3))));
    else if (action !== undefined && !/^\.[\w.]+$/.test(action)) throw new Error(`Cannot render ${piece}.`);
    else if (shown.every(Boolean)) text += action ? lookUp(data, action) : piece;
  }
  return load(text);
}

/** As strict as JSON patches are: the parent must be there. */
function apply(template, { op, path, value, valueFrom }, data) {
  const keys = path.split('/').slice(1);
  const last = keys.pop();
  const parent = keys.reduce((inner, key) => inner?.[key], template);
  if (!parent) throw new Error(`There is nothing at ${keys.join('/')}.`);
  if (op === 'remove') return void delete parent[last];
  const given = valueFrom?.template
    ? fill(valueFrom.template, data)
    : valueFrom
      ? lookUp(data, valueFrom.variable)
      : value;
  if (given === undefined) throw new Error(`There is no value for ${path}.`);
  if (Array.isArray(parent)) parent[{ '-': 'push', 0: 'unshift' }[last]](copy(given));
  else parent[last] = copy(given);
}

/**
 * What the topology controller makes for a Cluster: its control plane, named as it is, and then each pool's bootstrap
 * template, named `<cluster>-<pool>`.
 */
export function renderClass(objects, name = undefined) {
  const find = (kind, own) => objects.find((each) => each.kind === kind && (!own || each.metadata.name === own));
  const { metadata, spec } = find('Cluster', name);
  const { topology } = spec;
  const owner = find('ClusterClass', topology.class ?? topology.classRef.name).spec;
  const render = (holder, entry, isChosen) => {
    const ref = holder.templateRef ?? holder.ref;
    const template = copy(find(ref.kind, ref.name));
    const variables = [...(topology.variables ?? []), ...(entry?.variables?.overrides ?? [])];
    const data = Object.fromEntries(variables.map((each) => [each.name, each.value]));
    for (const { enabledIf = 'true', definitions = [] } of owner.patches ?? [])
      for (const { selector, jsonPatches } of fill(enabledIf, data) === true ? definitions : [])
        if (selector.apiVersion === ref.apiVersion && selector.kind === ref.kind && isChosen(selector.matchResources))
          for (const operation of jsonPatches) apply(template, operation, data);
    return template;
  };
  const plane = render(owner.controlPlane, topology.controlPlane, (match) => match.controlPlane);
  const pools = ['machineDeployment', 'machinePool'].flatMap((kind) =>
    (topology.workers?.[`${kind}s`] ?? []).map((pool) => {
      const worker = owner.workers[`${kind}s`].find((each) => each.class === pool.class);
      const isChosen = (match) => match[`${kind}Class`]?.names.includes(pool.class);
      const template = render((worker.template ?? worker).bootstrap, pool, isChosen);
      return { ...template, metadata: { name: `${metadata.name}-${pool.name}`, namespace: metadata.namespace } };
    }),
  );
  const own = { ...plane.spec.template.spec, version: topology.version, replicas: topology.controlPlane?.replicas };
  const named = { name: metadata.name, namespace: metadata.namespace };
  return [
    { apiVersion: plane.apiVersion, kind: plane.kind.replace(/Template$/, ''), metadata: named, spec: own },
    ...pools,
  ];
}

export const PLANE = '/spec/template/spec/kubeadmConfigSpec';
export const WORKER = '/spec/template/spec';

/** A patch of the control plane, or of the worker class `worker`. */
export const classPatch = (name, jsonPatches, rest = {}, version = 'v1beta2') => {
  const selector = jsonPatches[0].path.startsWith(PLANE)
    ? ['controlplane', 'KubeadmControlPlaneTemplate', { controlPlane: true }]
    : ['bootstrap', 'KubeadmConfigTemplate', { machineDeploymentClass: { names: ['worker'] } }];
  const [group, kind, matchResources] = selector;
  const apiVersion = `${group}.cluster.x-k8s.io/${version}`;
  return { name, ...rest, definitions: [{ selector: { apiVersion, kind, matchResources }, jsonPatches }] };
};

export const classVariable = (name, openAPIV3Schema) => ({ name, required: false, schema: { openAPIV3Schema } });

/** The class `standard` and its templates. Its worker classes are `worker` on Ubuntu, `rocky`, and the pool class `pool`. */
export function ownClass({
  version = 'v1beta2',
  namespace = 'prod',
  patches,
  variables,
  plane = {},
  worker = {},
} = {}) {
  const object = (group, kind, name, spec) => ({
    apiVersion: `${group}cluster.x-k8s.io/${version}`,
    kind,
    metadata: { name, namespace },
    spec,
  });
  const template = (group, kind, name, spec) => object(`${group}.`, `${kind}Template`, name, { template: { spec } });
  const joinConfiguration = { nodeRegistration: { name: '{{ local_hostname }}' } };
  const machine = (image) =>
    template('infrastructure', 'VSphereMachine', image, {
      template: image,
      network: { devices: [{ networkName: 'vm' }] },
    });
  const thumbprint = Array(20).fill('AB').join(':');
  const templates = [
    template('infrastructure', 'VSphereCluster', 'standard', { server: 'vcenter.example.net', thumbprint }),
    template('controlplane', 'KubeadmControlPlane', 'standard', { kubeadmConfigSpec: { joinConfiguration, ...plane } }),
    template('bootstrap', 'KubeadmConfig', 'worker', { joinConfiguration, ...worker }),
    template('bootstrap', 'KubeadmConfig', 'other', { joinConfiguration, preKubeadmCommands: ['swapoff -a'] }),
    machine('ubuntu-2404'),
    machine('rocky-9'),
  ];
  const [infrastructure, controlPlane, first, other, ubuntu, rocky] = templates.map(
    ({ apiVersion, kind, metadata }) => ({
      [version === 'v1beta1' ? 'ref' : 'templateRef']: { apiVersion, kind, name: metadata.name },
    }),
  );
  const workerClass = (name, refs) => ({ class: name, ...(version === 'v1beta1' ? { template: refs } : refs) });
  const owner = object('', 'ClusterClass', 'standard', {
    infrastructure,
    controlPlane: { ...controlPlane, machineInfrastructure: ubuntu },
    workers: {
      machineDeployments: [
        workerClass('worker', { bootstrap: first, infrastructure: ubuntu }),
        workerClass('rocky', { bootstrap: other, infrastructure: rocky }),
      ],
      machinePools: [workerClass('pool', { bootstrap: other, infrastructure: ubuntu })],
    },
    variables,
    patches,
  });
  return copy([owner, ...templates]);
}

/** A Cluster of that class. `variables` are by name, and `pools` are the entries of its MachineDeployments. */
export function classCluster(name = 'shop', options = {}) {
  const { version = 'v1beta2', host = '10.20.40.10', variables = {}, classNamespace, machinePools } = options;
  const values = Object.entries(variables).map(([key, value]) => ({ name: key, value }));
  return copy({
    apiVersion: `cluster.x-k8s.io/${version}`,
    kind: 'Cluster',
    metadata: { name, namespace: 'prod' },
    spec: {
      clusterNetwork: { pods: { cidrBlocks: ['192.168.0.0/16'] }, services: { cidrBlocks: ['10.96.0.0/12'] } },
      controlPlaneEndpoint: { host, port: 6443 },
      topology: {
        ...(version === 'v1beta1'
          ? { class: 'standard', classNamespace }
          : { classRef: { name: 'standard', namespace: classNamespace } }),
        version: 'v1.33.1',
        controlPlane: { replicas: 3 },
        workers: { machineDeployments: options.pools ?? [{ class: 'worker', name: 'md', replicas: 4 }], machinePools },
        variables: values.length > 0 ? values : undefined,
      },
    },
  });
}
