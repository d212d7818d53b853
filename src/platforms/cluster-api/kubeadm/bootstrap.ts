/** Reads one KubeadmConfigSpec: its files, its commands, and the variables that its drop-ins give each unit. */
import { posix } from 'node:path';
import type { Inventory } from '../../../core/documents/inventory';
import { dataOf, type Field, fieldAt, fieldsAt, type Manifest, partOf, typeOf } from '../../../core/documents/manifest';
import { hostIn } from '../../../core/network';
import { groupBy, itemPaths, namedItem, type Path, stringAt } from '../../../core/values';
import { decodedField, type NodeFile, readUnit, type Unit } from '../../../model/reading';
import { CAPI_GROUP } from '../../shared/cluster-api';

/** Where each kind keeps its KubeadmConfigSpec. */
export const CONFIG_PATHS: Readonly<Record<string, Path>> = {
  [`KubeadmControlPlane.controlplane.${CAPI_GROUP}`]: ['spec', 'kubeadmConfigSpec'],
  [`KubeadmControlPlaneTemplate.controlplane.${CAPI_GROUP}`]: ['spec', 'template', 'spec', 'kubeadmConfigSpec'],
  [`KubeadmConfigTemplate.bootstrap.${CAPI_GROUP}`]: ['spec', 'template', 'spec'],
};

export interface Bootstrap {
  readonly object: Manifest;
  /** Of the KubeadmConfigSpec. */
  readonly path: Path;
  readonly isControlPlane: boolean;
  /** `cloud-config` unless the spec names another, such as `ignition`. */
  readonly format: string;
  readonly files: readonly NodeFile[];
  readonly commands: readonly Field[];
  /** What runs before kubeadm, with the text of each script that is one of the files. */
  readonly script: string;
  readonly units: readonly Unit[];
  readonly imageRepository?: Field;
  /** Its static pod's manifest. */
  readonly kubeVip?: NodeFile;
}

const DROP_IN =
  /^\/(?:etc|run|(?:usr\/)?lib)\/systemd\/system\/(containerd|kubelet|docker|crio|cri-o)\.service\.d\/[^/]+$/;

function readFile(object: Manifest, item: Path, inventory: Inventory): NodeFile {
  const holder = inventory.find('Secret', stringAt(object, [...item, 'contentFrom', 'secret', 'name']), object);
  const key = stringAt(object, [...item, 'contentFrom', 'secret', 'key']);
  const stored = fieldAt(object, [...item, 'content']) ?? (holder && dataOf(holder, key ?? ''));
  const encoding = stringAt(object, [...item, 'encoding']);
  const plain = stored?.value.startsWith('ENC[') ? undefined : stored;
  const content = plain && encoding ? decodedField(plain, { gzip: encoding !== 'base64' }) : plain;
  const path = stringAt(object, [...item, 'path']) ?? '';
  return { path, place: { object, path: item }, content, holder: stored && !content ? undefined : holder, key };
}

export function readBootstrap(object: Manifest, inventory: Inventory): Bootstrap {
  const path = CONFIG_PATHS[typeOf(object)] ?? ['spec'];
  const files = itemPaths(object, [...path, 'files']).map((item) => readFile(object, item, inventory));
  const byUnit = groupBy(files, (file) => DROP_IN.exec(file.path)?.[1]);
  const commands = fieldsAt(object, [...path, 'preKubeadmCommands']);
  const calledBy = (command: string): string[] =>
    files.flatMap(({ path, content }) => (content && path !== '' && command.includes(path) ? content.value : []));
  return {
    object,
    path,
    isControlPlane: typeOf(object).startsWith('KubeadmControlPlane'),
    format: stringAt(object, [...path, 'format']) ?? 'cloud-config',
    files,
    commands,
    script: commands.flatMap(({ value }) => [value, ...calledBy(value)]).join('\n'),
    units: [...byUnit].flatMap(([name, unitFiles]) => (name ? readUnit(name, unitFiles, files) : [])),
    imageRepository: fieldAt(object, [...path, 'clusterConfiguration', 'imageRepository']),
    kubeVip: files.find((file) => /\/manifests\/kube-vip[^/]*$/.test(file.path)),
  };
}

/** The value of a flag: v1beta1 has a map of them, and v1beta2 a list. */
export function flagOf({ object, path }: Bootstrap, flags: Path, name: string): string | undefined {
  const item = namedItem(object, [...path, ...flags], name);
  return stringAt(object, item ? [...item, 'value'] : [...path, ...flags, name]);
}

/** The hosts of one of containerd's files, less a registry that its own hosts.toml falls back on after a cache. */
export function mirrorsIn({ path, content }: NodeFile): Field[] {
  if (!content || !path.startsWith('/etc/containerd/')) return [];
  const origin = hostIn(posix.basename(posix.dirname(path)));
  return [...content.value.matchAll(/^[ \t]*(?:\[host\.|endpoint *= *\[)"([^"]+)"/gm)]
    .map(([, url = '']) => partOf(content, url))
    .filter(({ value }, index) => index === 0 || hostIn(value) !== origin);
}

/** The commands that a script lacks for a unit to run with its drop-in. A restart counts only after a reload. */
export function missingCommands(script: string, unit: string): string[] {
  const restart = `systemctl restart ${unit}`;
  const reload = script.search(/daemon-re(load|exec)/);
  if (reload < 0) return ['systemctl daemon-reload', restart];
  const later = script.slice(reload).split(/[\n;&|]/);
  return later.some((command) => command.includes(unit) && /restart|\bstart\b|--now/.test(command)) ? [] : [restart];
}
