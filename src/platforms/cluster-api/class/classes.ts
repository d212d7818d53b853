/** A ClusterClass of either API version: where it is, its templates, and the variables that it defines. */
import { fieldsAt, type Inventory, type Problem } from '../../../core/documents';
import { groupOf, kindOf, type Manifest, nameOf, namespaceOf, typeOf } from '../../../core/documents/manifest';
import { itemPaths, listAt, mapAt, type Message, nearest, type Path, stringAt, valueAt } from '../../../core/values';
import { CAPI_GROUP, CLUSTER } from '../../shared/cluster-api';
import { classNameOf, scopesOf, TOPOLOGY } from '../vks/classes';

export const CLASS = `ClusterClass.${CAPI_GROUP}`;
export const PATCHES: Path = ['spec', 'patches'];
export const DEFINITIONS: Path = ['spec', 'variables'];

/** What a selector's `matchResources` calls each part of a class. */
export type Role = 'infrastructureCluster' | 'controlPlane' | 'machineDeploymentClass' | 'machinePoolClass';

export const WORKER_ROLES = { machineDeployments: 'machineDeploymentClass', machinePools: 'machinePoolClass' } as const;

/** One use of a template by a class. */
export interface TemplateUse {
  readonly role: Role;
  /** The worker class. */
  readonly name?: string;
  /** It is the template of the machines themselves, and not of what they boot from. */
  readonly isMachine: boolean;
  readonly ref: { readonly apiVersion: string; readonly kind: string; readonly name: string };
  /** Absent if it is not in the input. */
  readonly template?: Manifest;
}

/** An object without a namespace gets one when it is applied. */
function findIn(inventory: Inventory, type: string, name: string, from: Manifest, own?: string): Manifest | undefined {
  const any = (): Manifest | undefined => {
    const first = inventory.ofType(type).find((each) => nameOf(each) === name);
    return first && inventory.find(type, name, from, namespaceOf(first) ?? '');
  };
  return inventory.find(type, name, from, own ?? '') ?? (own ? inventory.find(type, name, from, '') : any());
}

function classNamespaceOf(cluster: Manifest): string | undefined {
  const given = stringAt(cluster, [...TOPOLOGY, 'classRef', 'namespace']);
  return given ?? stringAt(cluster, [...TOPOLOGY, 'classNamespace']) ?? namespaceOf(cluster);
}

export function classOf(cluster: Manifest, inventory: Inventory): Manifest | undefined {
  return findIn(inventory, CLASS, classNameOf(cluster), cluster, classNamespaceOf(cluster));
}

export function templatesOf(owner: Manifest, inventory: Inventory, cluster: Manifest = {}): TemplateUse[] {
  const use = (role: Role, at: unknown, isMachine = false, name?: string): TemplateUse[] => {
    const given = valueAt(at, ['templateRef']) ?? valueAt(at, ['ref']);
    const [apiVersion = '', kind, own = ''] = ['apiVersion', 'kind', 'name'].map((key) => stringAt(given, [key]));
    if (!kind) return [];
    const namespace = namespaceOf(owner) ?? classNamespaceOf(cluster);
    const template = findIn(inventory, `${kind}.${groupOf(apiVersion)}`, own, owner, namespace);
    return [{ role, name, isMachine, ref: { apiVersion, kind, name: own }, template }];
  };
  const workers = Object.entries(WORKER_ROLES).flatMap(([key, role]) =>
    listAt(owner, ['spec', 'workers', key]).flatMap((worker) => {
      const [name, { bootstrap, infrastructure }] = [stringAt(worker, ['class']), mapAt(worker, [])];
      const refs = { bootstrap, infrastructure, ...mapAt(worker, ['template']) };
      return [...use(role, refs.bootstrap, false, name), ...use(role, refs.infrastructure, true, name)];
    }),
  );
  return [
    ...use('infrastructureCluster', valueAt(owner, ['spec', 'infrastructure'])),
    ...use('controlPlane', valueAt(owner, ['spec', 'controlPlane'])),
    ...use('controlPlane', valueAt(owner, ['spec', 'controlPlane', 'machineInfrastructure']), true),
    ...workers,
  ];
}

export function classesUsing(object: Manifest, inventory: Inventory): Manifest[] {
  const classes = kindOf(object).endsWith('Template') ? inventory.ofType(CLASS) : [];
  const namespace = namespaceOf(object);
  const isIt = ({ ref }: TemplateUse): boolean => typeOf(ref) === typeOf(object) && ref.name === nameOf(object);
  const near = classes.filter((owner) => !namespace || (namespaceOf(owner) ?? namespace) === namespace);
  return near.filter((owner) => templatesOf(owner, inventory).some(isIt));
}

/** A class or its template, which no one cluster's values may change. A template may be immutable too. */
export function isOfClass(object: Manifest, inventory: Inventory): boolean {
  return typeOf(object) === CLASS || classesUsing(object, inventory).length > 0;
}

/** Such a template is judged as its class renders it, and not as it stands. */
export function isRendered(template: Manifest, inventory: Inventory): boolean {
  const isUsed = (owner: Manifest): boolean =>
    inventory.ofType(CLUSTER).some((each) => classOf(each, inventory) === owner);
  return classesUsing(template, inventory).some(isUsed);
}

/** For an input that has a class, and none of its clusters. */
export function classWithoutCluster(inventory: Inventory): Message | undefined {
  const [name] = inventory.ofType(CLASS).map(nameOf);
  const message = `The class ${name} is in the input without a Cluster. A class gets the proxy through a patch that reads each Cluster's value, because noProxy depends on the cluster's endpoint and service network.`;
  const fix = 'Add a Cluster that uses the class to the same manifests.';
  return name === undefined ? undefined : { id: 'class-without-cluster', data: { class: name }, message, fix };
}

/** The operations of a patch that reach a template: matchesSelector in Cluster API's json_patch_generator.go. */
export function operationsFor(patch: unknown, { role, name = '', ref }: TemplateUse): Path[] {
  const isNamed = (pattern: unknown): boolean => {
    const [start = '', end] = String(pattern).split('*');
    return end === undefined ? name === start : name.startsWith(start) && name.endsWith(end);
  };
  return itemPaths(patch, ['definitions']).flatMap((definition) => {
    const { apiVersion, kind, matchResources } = mapAt(patch, [...definition, 'selector']);
    const isChosen = valueAt(matchResources, [role]) === true || listAt(matchResources, [role, 'names']).some(isNamed);
    const matches = isChosen && apiVersion === ref.apiVersion && kind === ref.kind;
    return matches ? itemPaths(patch, [...definition, 'jsonPatches']) : [];
  });
}

/** The keys of an operation's JSON pointer. */
export function pathOf(operation: unknown): string[] {
  const [, ...keys] = (stringAt(operation, ['path']) ?? '').split('/');
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Cluster API's webhook refuses them: validateClusterVariables. */
export function undefinedVariables(cluster: Manifest, inventory: Inventory): Problem[] {
  const owner = classOf(cluster, inventory);
  if (!owner) return [];
  // Only a live class shows the variables that an extension defines.
  const isOpen = listAt(owner, PATCHES).some((patch) => valueAt(patch, ['external', 'discoverVariablesExtension']));
  if (isOpen && listAt(owner, ['status', 'variables']).length === 0) return [];
  const lists = isOpen ? [DEFINITIONS, ['status', 'variables']] : [DEFINITIONS];
  const known = lists.flatMap((list) => fieldsAt(owner, list, 'name')).map(({ value }) => value);
  return scopesOf(cluster).flatMap(({ pool, path }) =>
    fieldsAt(cluster, path, 'name').flatMap(({ value: variable, place }): Problem[] => {
      if (known.includes(variable)) return [];
      const message = `The class ${nameOf(owner)} does not define the variable ${variable}, so the Cluster is refused.`;
      const meant = nearest(variable, known);
      const fix = meant ? `Did you mean ${meant}?` : 'Define it in the class, or remove it from the Cluster.';
      return [{ id: 'undefined-variable', data: { pool, variable }, severity: 'error', message, fix, place }];
    }),
  );
}
