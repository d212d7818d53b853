/**
 * The Cluster API operator's provider objects. They have a field for a container's variables, and take volumes and the
 * pod's annotations only as patches. So those are laid out as in a pod while the writer runs, and made patches after it.
 */
import { type Diagnostic, formatRef, type Manifest, notWritten, refOf } from '../../core/documents';
import { ANNOTATION_PREFIX } from '../../core/documents/annotations';
import { listAt, mapAt, namedItem, parseJson, setAt, stringAt, upsert } from '../../core/values';
import { deploymentOf, MANAGER, providerOf } from '../cluster-api/management/providers';
import { VOLUME } from './mounts';
import { PROVIDER_DEPLOYMENT } from './pods';

const CONTAINERS = [...PROVIDER_DEPLOYMENT, 'containers'];
const POD = '/spec/template/spec';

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
