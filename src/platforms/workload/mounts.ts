/** The ConfigMaps and Secrets that a container has mounted. */
import { posix } from 'node:path';
import { dataKeys, fieldAt, type Manifest, type Place } from '../../core/documents';
import { itemPaths, listAt, namedItem, type Path, stringAt, valueAt } from '../../core/values';
import { inlineTrust, type Trust, trustIn } from '../../model';
import { INJECT_LABEL } from '../openshift/common';
import type { PodContainer } from './pods';

export const VOLUME = 'cdk8s-noproxy-ca';

/** The variables that name a file of certificates. */
export const CA_FILE_VARIABLES = [
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'NODE_EXTRA_CA_CERTS',
];

/** How `git -c` hands settings on. Old releases read it too, and it leaves GIT_CONFIG_COUNT to the container. */
export const GIT_CONFIG = 'GIT_CONFIG_PARAMETERS';

export const DEBIAN_ROOTS = '/etc/ssl/certs/ca-certificates.crt';

/** Where Debian, Alpine and RHEL keep the public roots. */
const ROOT_FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs', '/etc/pki/ca-trust/extracted/pem'];
const ROOT_FILES = [
  DEBIAN_ROOTS,
  '/etc/ssl/cert.pem',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
];

export interface Mount {
  /** Without a final slash. */
  readonly path: string;
  readonly place: Place;
  /** The generator made it. */
  readonly isOurs: boolean;
  /** What it puts where. Empty when its object is not in the input, or is filled in by OpenShift. */
  readonly files: ReadonlyMap<string, Trust>;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export function hidesRoots(path: string): boolean {
  return ROOT_FILES.some((file) => isWithin(file, path));
}

export function hidesDebianRoots(mounts: readonly Mount[]): boolean {
  return mounts.some(({ path }) => isWithin(DEBIAN_ROOTS, path));
}

/** The object behind a volume, or behind one source of a projected volume, and the key that each file has. */
export function contentOf(
  { object, inventory }: PodContainer,
  volume: unknown,
): { holder: Manifest; files: [name: string, key: string][] } | undefined {
  const secret = valueAt(volume, ['secret']);
  const source = secret ?? valueAt(volume, ['configMap']);
  const name = stringAt(source, ['secretName']) ?? stringAt(source, ['name']);
  const holder = inventory.find(secret ? 'Secret' : 'ConfigMap', name, object);
  if (!holder) return undefined;
  const listed = listAt(source, ['items']);
  const items = listed.length > 0 ? listed : dataKeys(holder).map((key) => ({ key, path: key }));
  return { holder, files: items.map((item) => [stringAt(item, ['path']) ?? '', stringAt(item, ['key']) ?? '']) };
}

export function readMounts(container: PodContainer): Mount[] {
  const { object, layout } = container;
  return itemPaths(object, [...container.path, 'volumeMounts']).flatMap((item) => {
    const field = (key: string): string => stringAt(object, [...item, key]) ?? '';
    const [path, subPath] = [field('mountPath').replace(/(?<=.)\/$/, ''), field('subPath')];
    if (!path || !layout.spec) return [];
    const mount = { path, place: { object, path: [...item, 'mountPath'] }, isOurs: field('name') === VOLUME };
    const volume = namedItem(object, [...layout.spec, 'volumes'], field('name'));
    const annotated = listAt(object, [...(volume ?? ['']), 'downwardAPI', 'items']).flatMap((each) => {
      const key = /^metadata\.annotations\['(.*)'\]$/.exec(stringAt(each, ['fieldRef', 'fieldPath']) ?? '')?.[1];
      const pem = key && !subPath ? fieldAt(object, [...(layout.metadata ?? []), 'annotations', key]) : undefined;
      return inlineTrust(pem).map((trust) => [posix.join(path, stringAt(each, ['path']) ?? ''), trust] as const);
    });
    if (annotated.some(([, trust]) => holdsCertificate(trust)))
      return { ...mount, isOurs: true, files: new Map(annotated) };
    const { holder, files = [] } = (volume && contentOf(container, valueAt(object, volume))) ?? {};
    const isInjected = valueAt(holder, ['metadata', 'labels', INJECT_LABEL]) !== undefined;
    if (!volume || files.length === 0 || isInjected) return { ...mount, files: new Map() };
    const trustOf = (key: string, at: Path = volume): Trust => trustIn(holder, key, { object, path: at });
    if (!subPath)
      return { ...mount, files: new Map(files.map(([file, key]) => [posix.join(path, file), trustOf(key)])) };
    const listed = files.find(([file]) => file === subPath);
    return { ...mount, files: new Map([[path, listed ? trustOf(listed[1]) : trustOf(subPath, [...item, 'subPath'])]]) };
  });
}

export function holdsCertificate({ pem }: Trust): boolean {
  return pem?.value.includes('BEGIN CERTIFICATE') === true;
}

export function isAmongRoots(path: string): boolean {
  return ROOT_FOLDERS.some((folder) => isWithin(path, folder));
}
