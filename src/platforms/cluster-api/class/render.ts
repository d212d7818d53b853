/** Works out the objects that the topology controller makes of a class for one Cluster, as a cluster without a class. */
import { createInventory, type Inventory } from '../../../core/documents';
import { fieldsAt, groupOf, type Manifest, nameOf, namespaceOf, type Place } from '../../../core/documents/manifest';
import { asKubernetesReads, clone, isMap, loadYaml } from '../../../core/values';
import { itemPaths, type Json, listAt, mapAt, type Path, setAt, stringAt, valueAt } from '../../../core/values/json';
import { CAPI_GROUP, CLUSTER_NETWORK } from '../../shared/cluster-api';
import { classNameOf, TOPOLOGY, VARIABLES } from '../vks/classes';
import {
  classOf,
  DEFINITIONS,
  operationsFor,
  PATCHES,
  pathOf,
  templatesOf,
  type TemplateUse,
  WORKER_ROLES,
} from './classes';
import { renderTemplate, UNKNOWN, UNKNOWN_TEXT } from './go-template';

/** The control plane or a pool. */
export interface RenderedPool {
  /** Of its entry in the Cluster's topology. */
  readonly path: Path;
  readonly use: TemplateUse;
  /** The control plane, or the pool's bootstrap template. */
  readonly config: Manifest;
}

export interface Rendered {
  /** The ClusterClass, if it is in the input. */
  readonly owner?: Manifest;
  readonly uses: readonly TemplateUse[];
  /** The Cluster with references in the place of its topology. */
  readonly cluster: Manifest;
  /** All that was made, which no file holds. */
  readonly objects: readonly Manifest[];
  /** Those before the input's own. */
  readonly inventory: Inventory;
  readonly pools: readonly RenderedPool[];
  /** The patches and operations whose outcome is not known, each with the template that it may change. */
  readonly skipped: readonly { readonly use: TemplateUse; readonly place: Place }[];
  /** Where the input has, or makes, what stands at a place in the rendered objects. */
  readonly originOf: (place: Place) => Place;
}

function withDefaults(given: unknown, schema: unknown): unknown {
  const value = given ?? valueAt(schema, ['default']);
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, valueAt(schema, ['items'])));
  const properties = Object.entries(isMap(value) ? mapAt(schema, ['properties']) : {});
  const filled = properties.map(([key, inner]) => [key, withDefaults(valueAt(value, [key]), inner)]);
  return isMap(value) ? clone({ ...value, ...Object.fromEntries(filled) }) : value;
}

/** What an operation writes, and the variable that it takes that from. */
export function valueOf(operation: unknown, data: unknown): { value: unknown; variable?: string[] } {
  const variable = stringAt(operation, ['valueFrom', 'variable'])?.match(/[^.[\]]+/g) ?? undefined;
  if (variable) return { value: valueAt(data, variable) ?? UNKNOWN, variable };
  const template = stringAt(operation, ['valueFrom', 'template']);
  if (template === undefined) return { value: valueAt(operation, ['value']) };
  const text = renderTemplate(template, data);
  try {
    return { value: text === undefined ? UNKNOWN : asKubernetesReads(text, loadYaml(text)) };
  } catch {
    return { value: UNKNOWN };
  }
}

/** Gives false where Cluster API would fail, as there is no list to add to. */
function apply(object: Manifest, op: unknown, path: readonly string[], value: unknown): boolean {
  const [list, key = ''] = [path.slice(0, -1), path.at(-1)];
  const parent = valueAt(object, list);
  if (key === '-' || key === '0') {
    if (value !== UNKNOWN) setAt(object, list, listAt(parent, []).toSpliced(key === '-' ? Infinity : 0, 0, value));
    return Array.isArray(parent);
  }
  if (op !== 'remove' && value !== UNKNOWN) setAt(object, path, value);
  else if (isMap(parent)) delete parent[key];
  return true;
}

function builtinOf(cluster: Manifest, entry: unknown, { role, name }: TemplateUse): Json {
  const version = stringAt(cluster, [...TOPOLOGY, 'version']);
  const own = { name: nameOf(cluster), namespace: namespaceOf(cluster), uid: UNKNOWN, metadata: cluster.metadata };
  const { pods, services, serviceDomain } = mapAt(cluster, CLUSTER_NETWORK);
  const network = { pods: valueAt(pods, ['cidrBlocks']), services: valueAt(services, ['cidrBlocks']), serviceDomain };
  const topology = { version, class: classNameOf(cluster), classRef: { name: classNameOf(cluster) } };
  const { replicas, name: topologyName, metadata } = mapAt(entry, []);
  return {
    cluster: { ...own, topology, network: clone(network) },
    [role.replace(/Class$/, '')]: { name: UNKNOWN, class: name, topologyName, version, replicas, metadata },
  };
}

/** The rendered objects come first. What the controller has made of an earlier state of the class is passed over. */
function inFrontOf(outer: Inventory, objects: readonly Manifest[], cluster: Manifest): Inventory {
  const own = createInventory(objects);
  const real = (object: Manifest): Manifest => (objects.includes(object) ? cluster : object);
  const isGiven = (object: Manifest): boolean =>
    !(`topology.${CAPI_GROUP}/owned` in mapAt(object, ['metadata', 'labels']));
  return {
    ...outer,
    find: (type, name, from, namespace) =>
      own.find(type, name, from, namespace) ?? outer.find(type, name, real(from), namespace),
    where: (type, path, value, from, namespace) => [
      ...own.where(type, path, value, from, namespace),
      ...outer.where(type, path, value, real(from), namespace).filter(isGiven),
    ],
    sourceOf: (object) => outer.sourceOf(real(object)),
  };
}

/** The patches run in their order, and each sees a pool's overrides: Apply in Cluster API's patches/engine.go. */
export function renderClass(cluster: Manifest, inventory: Inventory): Rendered {
  const owner = classOf(cluster, inventory);
  const uses = owner ? templatesOf(owner, inventory, cluster) : [];
  const [objects, pools, skipped]: [Manifest[], RenderedPool[], Rendered['skipped'][number][]] = [[], [], []];
  // A Go template's text is no copy of what it makes, so nothing within that has a place of its own.
  const origins = new Map<unknown, Place & { isCopy: boolean }>();
  const add = (apiVersion: string, kind: string, name: string, spec: unknown, origin: Place): Manifest => {
    const object = { apiVersion, kind, metadata: { name, namespace: namespaceOf(cluster) }, spec };
    origins.set(object, { ...origin, isCopy: false });
    objects.push(object);
    return object;
  };

  const patch = (object: Manifest, use: TemplateUse, entry: Path, from: Manifest): void => {
    const given = [VARIABLES, [...entry, 'variables', 'overrides']].flatMap((list) => fieldsAt(cluster, list, 'name'));
    const places = new Map(given.map(({ value, place }) => [value, [...place.path.slice(0, -1), 'value']]));
    const data: Json = { builtin: builtinOf(cluster, valueAt(cluster, entry), use) };
    for (const definition of listAt(from, DEFINITIONS)) {
      const name = stringAt(definition, ['name']) ?? '';
      const path = places.get(name);
      data[name] = withDefaults(path && valueAt(cluster, path), valueAt(definition, ['schema', 'openAPIV3Schema']));
    }
    const known = skipped.length;
    for (const at of itemPaths(from, PATCHES)) {
      const { external, enabledIf = 'true' } = mapAt(from, at);
      const operations = operationsFor(valueAt(from, at), use).map((path) => [...at, ...path]);
      if (operations.length === 0 && !external) continue;
      const isOn = renderTemplate(enabledIf === '' ? 'true' : String(enabledIf), data)?.trim() ?? UNKNOWN_TEXT;
      if (isOn.includes(UNKNOWN_TEXT) || (external && isOn === 'true'))
        skipped.push({ use, place: { object: from, path: at } });
      for (const path of isOn === 'true' ? operations : []) {
        const operation = mapAt(from, path);
        const { value: found, variable: [name = '', ...keys] = [] } = valueOf(operation, data);
        const [value, variable] = [clone(found), places.get(name)];
        const inVariable = variable && [...variable, ...keys.map((key) => (/^\d+$/.test(key) ? Number(key) : key))];
        const isLiteral = 'value' in operation;
        // A Cluster's owner changes the variable that a Go template reads, and not the class.
        const read = stringAt(operation, ['valueFrom', 'template'])?.match(/(?<=[\s($]\.)\w+/g) ?? [];
        const inCluster = inVariable ?? read.map((each) => places.get(each)).find(Boolean);
        const origin = inCluster
          ? { object: cluster, path: inCluster }
          : { object: from, path: isLiteral ? [...path, 'value'] : path };
        origins.set(value, { ...origin, isCopy: isLiteral || inVariable !== undefined });
        // What was skipped may have made the list.
        const applies = apply(object, operation.op, pathOf(operation), value) || skipped.length > known;
        if (value === UNKNOWN || !applies) skipped.push({ use, place: { object: from, path } });
      }
    }
  };

  /** Gives the reference to what is made of a template. Only those of machines and pools stay templates. */
  const make = (use: TemplateUse | undefined, entry: Path, name: string, more?: Json): Json | undefined => {
    if (!use) return undefined;
    const { apiVersion, kind: ofTemplate } = use.ref;
    const isPool = use.role === 'machinePoolClass' && use.isMachine;
    const stays = !isPool && (use.isMachine || use.name !== undefined);
    const kind = stays ? ofTemplate : ofTemplate.replace(/Template$/, '');
    if (use.template && owner) {
      const copy = { spec: clone(use.template.spec) };
      const inner = ['spec', 'template', 'spec'];
      const original = valueAt(copy, inner);
      patch(copy, use, entry, owner);
      const own = mapAt(copy, inner);
      if (own === original) origins.set(own, { object: use.template, path: inner, isCopy: true });
      Object.assign(own, more);
      const spec = stays ? { template: { spec: own } } : own;
      const config = add(apiVersion, kind, name, spec, { object: use.template, path: [] });
      if (!use.isMachine && use.role !== 'infrastructureCluster') pools.push({ path: entry, use, config });
    }
    return { apiGroup: groupOf(apiVersion), kind, name };
  };
  const useOf = (role: TemplateUse['role'], isMachine: boolean, name?: string): TemplateUse | undefined =>
    uses.find((each) => each.role === role && each.isMachine === isMachine && each.name === name);

  const [clusterName, plane] = [nameOf(cluster), [...TOPOLOGY, 'controlPlane']];
  const version = stringAt(cluster, [...TOPOLOGY, 'version']);
  const infrastructureRef = make(useOf('infrastructureCluster', false), TOPOLOGY, clusterName);
  const machines = make(useOf('controlPlane', true), plane, `${clusterName}-control-plane`);
  const replicas = valueAt(cluster, [...plane, 'replicas']);
  const more = { version, replicas, machineTemplate: { spec: { infrastructureRef: machines } } };
  const controlPlaneRef = make(useOf('controlPlane', false), plane, clusterName, more);
  for (const [key, role] of Object.entries(WORKER_ROLES)) {
    for (const entry of itemPaths(cluster, [...TOPOLOGY, 'workers', key])) {
      const [own, worker] = ['name', 'class'].map((field) => stringAt(cluster, [...entry, field]));
      const name = `${clusterName}-${own}`;
      // A MachineDeployment and a MachinePool may have one name.
      const [configRef, ofMachines] = [false, true].map((isMachine) =>
        make(useOf(role, isMachine, worker), entry, role === 'machinePoolClass' ? `${name}-pool` : name),
      );
      const template = { spec: { clusterName, version, bootstrap: { configRef }, infrastructureRef: ofMachines } };
      const spec = { clusterName, replicas: valueAt(cluster, [...entry, 'replicas']), template };
      const kind = role === 'machinePoolClass' ? 'MachinePool' : 'MachineDeployment';
      if (configRef) add(String(cluster.apiVersion), kind, name, spec, { object: cluster, path: entry });
    }
  }
  // Without its class, a cluster still dials what any kubeadm cluster does.
  const refs = { infrastructureRef, controlPlaneRef: controlPlaneRef ?? { kind: 'KubeadmControlPlane' } };
  const plain = { ...cluster, spec: { ...mapAt(cluster, ['spec']), topology: undefined, ...refs } };
  origins.set(plain, { object: cluster, path: [], isCopy: true });
  objects.push(plain);

  const originOf = (place: Place): Place => {
    for (let depth = objects.includes(place.object) ? place.path.length : -1; depth >= 0; depth--) {
      const value = valueAt(place.object, place.path.slice(0, depth));
      const { object, path = [], isCopy } = (typeof value === 'object' && origins.get(value)) || {};
      if (object) return isCopy ? { ...place, object, path: [...path, ...place.path.slice(depth)] } : { object, path };
    }
    return place;
  };
  const around = inFrontOf(inventory, objects, cluster);
  return { owner, uses, cluster: plain, objects, inventory: around, pools, skipped, originOf };
}
