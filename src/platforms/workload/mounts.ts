/** The ConfigMaps and Secrets that a container has mounted. */
import { posix } from 'node:path';
import { dataKeys, type Inventory, type Manifest, type Place } from '../../core/documents';
import { itemPaths, listAt, namedItem, type Path, stringAt, valueAt } from '../../core/values';
import { type Trust, trustIn } from '../../model';
import { INJECT_LABEL } from '../openshift/common';

/** Where Debian, Alpine and RHEL keep the public roots. */
export const ROOT_FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs', '/etc/pki/ca-trust/extracted/pem'];
const ROOT_FILES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/ssl/cert.pem',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
];

export interface Mount {
  /** Without a final slash. */
  readonly path: string;
  readonly place: Place;
  /** What it puts where. Empty when its object is not in the input, or is filled in by OpenShift. */
  readonly files: ReadonlyMap<string, Trust>;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export function hidesRoots(path: string): boolean {
  return ROOT_FILES.some((file) => isWithin(file, path));
}

function filesOf(object: Manifest, volume: Path | undefined, inventory: Inventory): [name: string, trust: Trust][] {
  if (!volume) return [];
  const isSecret = valueAt(object, [...volume, 'secret']) !== undefined;
  const source = valueAt(object, [...volume, isSecret ? 'secret' : 'configMap']);
  const holder = inventory.find(
    isSecret ? 'Secret' : 'ConfigMap',
    stringAt(source, [isSecret ? 'secretName' : 'name']),
    object,
  );
  if (!holder || valueAt(holder, ['metadata', 'labels', INJECT_LABEL]) !== undefined) return [];
  const items = listAt(source, ['items']).map(
    (item) => [stringAt(item, ['path']) ?? '', stringAt(item, ['key']) ?? ''] as const,
  );
  const names = items.length > 0 ? items : dataKeys(holder).map((key) => [key, key] as const);
  return names.map(([name, key]) => [name, trustIn(holder, key, { object, path: volume })]);
}

export function readMounts(object: Manifest, container: Path, spec: Path | undefined, inventory: Inventory): Mount[] {
  return itemPaths(object, [...container, 'volumeMounts']).flatMap((item) => {
    const path = stringAt(object, [...item, 'mountPath'])?.replace(/(?<=.)\/$/, '');
    if (!path || !spec) return [];
    const subPath = stringAt(object, [...item, 'subPath']);
    const volume = namedItem(object, [...spec, 'volumes'], stringAt(object, [...item, 'name']) ?? '');
    const all = filesOf(object, volume, inventory);
    const place = { object, path: [...item, 'mountPath'] };
    if (!subPath) return { path, place, files: new Map(all.map(([name, trust]) => [posix.join(path, name), trust])) };
    const holder = all[0]?.[1].holder;
    const trust =
      all.find(([name]) => name === subPath)?.[1] ??
      (holder && trustIn(holder, subPath, { object, path: [...item, 'subPath'] }));
    return { path, place, files: new Map(trust ? [[path, trust]] : []) };
  });
}

export const VOLUME = 'cdk8s-noproxy-ca';

/** Whether the generator made it. */
export function isOurMount({ place }: Mount): boolean {
  return valueAt(place.object, [...place.path.slice(0, -1), 'name']) === VOLUME;
}
