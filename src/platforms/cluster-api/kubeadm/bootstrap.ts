/** Reads one KubeadmConfigSpec: its files, its commands, and the variables that its drop-ins give each unit. */
import { posix } from 'node:path';
import { dataOf } from '../../../core/documents';
import type { Inventory } from '../../../core/documents/inventory';
import { type Field, fieldAt, fieldsAt, type Manifest, partOf } from '../../../core/documents/manifest';
import { hostIn } from '../../../core/network';
import { groupBy, itemPaths, namedItem, type Path, stringAt } from '../../../core/values';
import { decodedField, type NodeFile, readUnit, type Unit } from '../../../model/reading';

export interface Bootstrap {
  readonly object: Manifest;
  /** Of the KubeadmConfigSpec. */
  readonly path: Path;
  /** `cloud-config` unless the spec names another, such as `ignition`. */
  readonly format: string;
  readonly files: readonly NodeFile[];
  readonly commands: readonly Field[];
  readonly units: readonly Unit[];
}

const DROP_IN =
  /^\/(?:etc|run|(?:usr\/)?lib)\/systemd\/system\/(containerd|kubelet|docker|crio|cri-o)\.service\.d\/[^/]+$/;

function decode(content: Field | undefined, encoding: string | undefined): Field | undefined {
  return content && encoding ? decodedField(content, { gzip: encoding !== 'base64' }) : content;
}

function readFile(object: Manifest, item: Path, inventory: Inventory): NodeFile {
  const holder = inventory.find('Secret', stringAt(object, [...item, 'contentFrom', 'secret', 'name']), object);
  const key = stringAt(object, [...item, 'contentFrom', 'secret', 'key']);
  const stored = fieldAt(object, [...item, 'content']) ?? (holder && dataOf(holder, key ?? ''));
  const content = stored?.value.startsWith('ENC[')
    ? undefined
    : decode(stored, stringAt(object, [...item, 'encoding']));
  return {
    path: stringAt(object, [...item, 'path']) ?? '',
    place: { object, path: item },
    content,
    holder: stored && !content ? undefined : holder,
    key,
  };
}

export function readBootstrap(object: Manifest, path: Path, inventory: Inventory): Bootstrap {
  const files = itemPaths(object, [...path, 'files']).map((item) => readFile(object, item, inventory));
  const byUnit = groupBy(files, (file) => DROP_IN.exec(file.path)?.[1]);
  return {
    object,
    path,
    format: stringAt(object, [...path, 'format']) ?? 'cloud-config',
    files,
    commands: fieldsAt(object, [...path, 'preKubeadmCommands']),
    units: [...byUnit].flatMap(([name, unitFiles]) => (name ? readUnit(name, unitFiles, files) : [])),
  };
}

/** The value of a flag: v1beta1 has a map of them, and v1beta2 a list. */
export function flagOf({ object, path }: Bootstrap, flags: Path, name: string): string | undefined {
  const item = namedItem(object, [...path, ...flags], name);
  return stringAt(object, item ? [...item, 'value'] : [...path, ...flags, name]);
}

export function imageRepositoryOf({ object, path }: Bootstrap): Field | undefined {
  return fieldAt(object, [...path, 'clusterConfiguration', 'imageRepository']);
}

/** The hosts of one of containerd's files, less a registry that its own hosts.toml falls back on after a cache. */
export function mirrorsIn({ path, content }: NodeFile): Field[] {
  if (!content || !path.startsWith('/etc/containerd/')) return [];
  const origin = hostIn(posix.basename(posix.dirname(path)));
  return [...content.value.matchAll(/^[ \t]*(?:\[host\.|endpoint *= *\[)"([^"]+)"/gm)]
    .map(([, url = '']) => partOf(content, url))
    .filter(({ value }, index) => index === 0 || hostIn(value) !== origin);
}

/** kubeadm's own registry, and the mirrors in containerd's configuration. */
export function registriesOf(bootstrap: Bootstrap): Field[] {
  const mirrors = bootstrap.files.flatMap(mirrorsIn);
  const repository = imageRepositoryOf(bootstrap);
  // Without a dot or a port, its first part is a user of Docker Hub.
  return repository && /^[^/]*[.:]/.test(repository.value) ? [repository, ...mirrors] : mirrors;
}

/** What runs before kubeadm, with the text of each script that is one of the files. */
export function scriptOf({ commands, files }: Bootstrap): string {
  const called = (command: string): string[] =>
    files.flatMap(({ path, content }) => (content && path !== '' && command.includes(path) ? content.value : []));
  return commands.flatMap(({ value }) => [value, ...called(value)]).join('\n');
}

/** The commands that a script lacks for a unit to run with its drop-in. A restart counts only after a reload. */
export function missingCommands(script: string, unit: string): string[] {
  const restart = `systemctl restart ${unit}`;
  const reload = script.search(/daemon-re(load|exec)/);
  if (reload < 0) return ['systemctl daemon-reload', restart];
  const later = script.slice(reload).split(/[\n;&|]/);
  return later.some((command) => command.includes(unit) && /restart|\bstart\b|--now/.test(command)) ? [] : [restart];
}
