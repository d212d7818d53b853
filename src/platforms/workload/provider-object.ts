/** What the controller of a Cluster API provider needs beyond any other workload. */
import { type Diagnostic, formatRef, type Manifest, notWritten, refOf } from '../../core/documents';
import { annotate, ANNOTATION_PREFIX, annotationsOf } from '../../core/documents/annotations';
import { sortEntries } from '../../core/network';
import {
  formatPath,
  listAt,
  mapAt,
  namedItem,
  parseJson,
  series,
  setAt,
  stringAt,
  unique,
  upsert,
} from '../../core/values';
import { entriesOf, type PlatformTopology, type Route } from '../../model';
import { deploymentOf, MANAGER, providerOf } from '../cluster-api/management/providers';
import { MANAGED_ANNOTATION, routesInInput } from '../cluster-api/management/routes';
import { VOLUME } from './mounts';
import type { WorkloadPlan } from './plan';
import { PROVIDER_DEPLOYMENT } from './pods';

const CONTAINERS = [...PROVIDER_DEPLOYMENT, 'containers'];
const POD = '/spec/template/spec';

/**
 * The operator's provider objects have a field for a container's variables, and take volumes and the pod's annotations
 * only as patches. So those are laid out as in a pod while the writer runs, and made patches after it.
 */
export function unfoldPatches(object: Manifest): void {
  if (!namedItem(object, CONTAINERS, MANAGER)) upsert(object, CONTAINERS, { name: MANAGER });
  const textOf = (item: unknown): string => stringAt(item, ['patch']) ?? '';
  const isOurs = (item: unknown): boolean =>
    [`"${VOLUME}"`, `"${ANNOTATION_PREFIX}`].some((mark) => textOf(item).includes(mark));
  const patches = listAt(object, ['spec', 'patches']);
  for (const item of patches.filter(isOurs)) {
    const [, volume, mount] = listAt(parseJson(textOf(item)), []).map((operation) => mapAt(operation, ['value']));
    if (!volume || !mount) continue;
    setAt(object, [...PROVIDER_DEPLOYMENT, 'volumes'], [volume]);
    mapAt(object, namedItem(object, CONTAINERS, MANAGER) ?? []).volumeMounts = [mount];
  }
  const others = patches.filter((item) => !isOurs(item));
  if (others.length < patches.length) setAt(object, ['spec', 'patches'], others);
}

/** What the operator calls a strategic merge replaces whole lists (internal/patch/mergepatch.go), so these are appended to. */
export function foldPatches(object: Manifest): Diagnostic[] {
  const [spec, deployment] = [mapAt(object, ['spec']), mapAt(object, PROVIDER_DEPLOYMENT)];
  const [mount] = listAt(object, [...(namedItem(object, CONTAINERS, MANAGER) ?? []), 'volumeMounts']);
  const operations = [
    { op: 'test', path: `${POD}/containers/0/name`, value: MANAGER },
    { op: 'add', path: `${POD}/volumes/-`, value: listAt(deployment, ['volumes'])[0] },
    { op: 'add', path: `${POD}/containers/0/volumeMounts/-`, value: mount },
  ];
  const { metadata } = deployment;
  const name = deploymentOf(providerOf(object))?.name;
  const ours = [...(mount ? [operations] : []), ...(metadata ? [{ spec: { template: { metadata } } }] : [])].map(
    (patch) => ({ target: { kind: 'Deployment', ...(name && { name }) }, patch: JSON.stringify(patch) }),
  );
  delete deployment.volumes;
  delete deployment.metadata;
  for (const container of listAt(object, CONTAINERS)) delete mapAt(container, []).volumeMounts;
  spec.patches = [...listAt(spec, ['patches']), ...ours];
  if (listAt(spec, ['patches']).length === 0) delete spec.patches;
  if (ours.length === 0 || !spec.manifestPatches) return [];
  const workload = formatRef(refOf(object));
  const message = `${workload} needs spec.patches for the CA or the login's revision, and the operator refuses those together with manifestPatches.`;
  const fix = 'Move its manifestPatches to patches.';
  return [notWritten(['proxy', 'trustedCa'], { id: 'manifest-patches', data: { workload }, message, fix })];
}

function unknownAddress({ destination, from, to, mustBeKnown }: Route): Diagnostic | [] {
  if (destination.kind !== 'unknown') return [];
  const ways = series([...destination.props.map(formatPath), `the annotation ${destination.annotation}`], 'or');
  return {
    rule: 'unknown-destination',
    id: 'unknown-managed-address',
    data: { to },
    severity: mustBeKnown ? 'error' : 'warning',
    prop: [],
    message: `The address of ${to} is not known, so ${from} may connect to it through the proxy.`,
    fix: `Give that cluster ${ways}. If NO_PROXY already covers it, or it must go through the proxy, acknowledge unknown-destination on that cluster.`,
  };
}

/** A provider's controller also gets the routes to its clusters, whichever of them it uses. Any other workload keeps the plan. */
export function planForController(
  { object, inventory }: PlatformTopology,
  plan: WorkloadPlan,
): [WorkloadPlan, Diagnostic[]] {
  if (!providerOf(object)) return [plan, []];
  const managed = [...(plan.managed?.() ?? []), ...routesInInput(object, inventory)];
  const entries = unique(entriesOf(managed));
  delete annotationsOf(object)[MANAGED_ANNOTATION];
  annotate(object, MANAGED_ANNOTATION, entries);
  // A controller is a Go program, which reads every entry as it is.
  const list = { ...plan.list, entries: sortEntries(unique([...plan.list.entries, ...entries])) };
  const known = managed.filter(({ destination }) => destination.kind !== 'unknown');
  return [{ ...plan, list, routes: [...plan.routes, ...known] }, managed.flatMap(unknownAddress)];
}
