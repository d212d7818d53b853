/** Reads one bootstrap configuration, kubeadm's or RKE2's: its files, its commands, and the variables that its drop-ins give each unit. */
import { posix } from 'node:path';
import type { NodeOs } from '../../../core/certificates';
import type { Inventory } from '../../../core/documents';
import { dataOf, type Field, fieldAt, fieldsAt, type Manifest, partOf, typeOf } from '../../../core/documents/manifest';
import { DOWNLOADS_FILE, ENVIRONMENT_FILE } from '../../../core/environment';
import { hostIn } from '../../../core/network';
import { groupBy, parseYaml } from '../../../core/values';
import { itemPaths, namedItem, type Path, stringAt, stringsIn, valueAt } from '../../../core/values/json';
import { decodedField, type NodeFile, readUnit, type Unit } from '../../../model/reading';
import { CAPI_GROUP, DEFAULT_NETWORKS } from '../../shared/cluster-api';

/** How one bootstrap provider differs from the other. Paths are within its configuration. */
export interface BootstrapProvider {
  readonly name: 'kubeadm' | 'RKE2';
  /** The lists of commands before and after its own, which all share one shell. */
  readonly before: string;
  readonly after: string;
  readonly format: Path;
  /** The system that its Ignition is written for. RKE2's mounts a partition that only SUSE has. */
  readonly ignitionOs: NodeOs;
  /** YAML within a string, for Ignition or cloud-init. */
  readonly extraConfig: Path;
  readonly imageRepository: Path;
  /** The unit that joins a control plane's machine to the cluster, and a pool's. */
  readonly services: readonly [string, string];
  readonly defaultNetworks: typeof DEFAULT_NETWORKS;
}

const KUBEADM: BootstrapProvider = {
  name: 'kubeadm',
  before: 'preKubeadmCommands',
  after: 'postKubeadmCommands',
  format: ['format'],
  ignitionOs: 'flatcar',
  extraConfig: ['ignition', 'containerLinuxConfig', 'additionalConfig'],
  imageRepository: ['clusterConfiguration', 'imageRepository'],
  services: ['kubelet', 'kubelet'],
  defaultNetworks: DEFAULT_NETWORKS,
};

/** Its service runs containerd too, and starts after the commands (rancher/cluster-api-provider-rke2, bootstrap/internal). */
export const RKE2: BootstrapProvider = {
  name: 'RKE2',
  before: 'preRKE2Commands',
  after: 'postRKE2Commands',
  format: ['agentConfig', 'format'],
  ignitionOs: 'suse',
  extraConfig: ['agentConfig', 'additionalUserData', 'config'],
  imageRepository: ['agentConfig', 'systemDefaultRegistry'],
  services: ['rke2-server', 'rke2-agent'],
  defaultNetworks: { pods: '10.42.0.0/16', services: '10.43.0.0/16' },
};

const INSTALLER_URLS = ['https://get.rke2.io', 'https://github.com', 'https://release-assets.githubusercontent.com'];

/** By the kind of a control plane or a configuration. Nothing for another provider's. */
export function providerOf(kind: unknown): BootstrapProvider | undefined {
  return [KUBEADM, RKE2].find(({ name }) => new RegExp(`^${name}(ControlPlane|Config)`, 'i').test(String(kind)));
}

/** Where each kind keeps its configuration. */
export const CONFIG_PATHS: Readonly<Record<string, Path>> = {
  [`KubeadmControlPlane.controlplane.${CAPI_GROUP}`]: ['spec', 'kubeadmConfigSpec'],
  [`KubeadmControlPlaneTemplate.controlplane.${CAPI_GROUP}`]: ['spec', 'template', 'spec', 'kubeadmConfigSpec'],
  [`KubeadmConfigTemplate.bootstrap.${CAPI_GROUP}`]: ['spec', 'template', 'spec'],
  [`RKE2ControlPlane.controlplane.${CAPI_GROUP}`]: ['spec'],
  [`RKE2ControlPlaneTemplate.controlplane.${CAPI_GROUP}`]: ['spec', 'template', 'spec'],
  [`RKE2ConfigTemplate.bootstrap.${CAPI_GROUP}`]: ['spec', 'template', 'spec'],
};

/** Cluster API refuses a file with more characters, from its release 1.10. */
export const MAX_CONTENT = 10_240;

/** Stands among the units for the shell that runs the commands. */
export const SHELL = 'commands';

export interface Bootstrap {
  readonly object: Manifest;
  /** Of the configuration. */
  readonly path: Path;
  readonly provider: BootstrapProvider;
  /** The unit that joins the machine to the cluster. */
  readonly service: string;
  readonly isControlPlane: boolean;
  /** `cloud-config` unless the spec names another, such as `ignition`. */
  readonly format: string;
  readonly files: readonly NodeFile[];
  readonly extraConfig?: Field & { readonly parsed: unknown };
  /** The files and units within that, which are read and never written. */
  readonly embeddedFiles: readonly NodeFile[];
  readonly commands: readonly Field[];
  /** What runs before kubeadm or RKE2, with the text of each script that is one of the files. */
  readonly script: string;
  /** What the provider's own command downloads. */
  readonly installerUrls: readonly string[];
  readonly units: readonly Unit[];
  readonly imageRepository?: Field;
  /** Its static pod's manifest. */
  readonly kubeVip?: NodeFile;
}

const DROP_IN =
  /^\/(?:etc|run|(?:usr\/)?lib)\/systemd\/system\/(containerd|kubelet|docker|crio|cri-o|rke2-server|rke2-agent)\.service\.d\/[^/]+$/;

function readFile(object: Manifest, item: Path, inventory: Inventory): NodeFile {
  const [kind, from] = valueAt(object, [...item, 'contentFrom', 'configMap'])
    ? ['ConfigMap', [...item, 'contentFrom', 'configMap']]
    : ['Secret', [...item, 'contentFrom', 'secret']];
  const holder = inventory.find(kind, stringAt(object, [...from, 'name']), object);
  const key = stringAt(object, [...from, 'key']);
  const stored = fieldAt(object, [...item, 'content']) ?? (holder && dataOf(holder, key ?? ''));
  const encoding = stringAt(object, [...item, 'encoding']);
  const plain = stored?.value.startsWith('ENC[') ? undefined : stored;
  const content = plain && encoding ? decodedField(plain, { gzip: encoding !== 'base64' }) : plain;
  const path = stringAt(object, [...item, 'path']) ?? '';
  return { path, place: { object, path: item }, content, holder: stored && !content ? undefined : holder, key };
}

function filesWithin({ parsed, place: outer }: NonNullable<Bootstrap['extraConfig']>): NodeFile[] {
  const place = { ...outer, encoded: true };
  return stringsIn(parsed).flatMap(([at, value]) => {
    const [isFile, isUnit] = [at.at(-1) === 'inline', at[0] === 'systemd' && at.at(-1) === 'contents'];
    const name = (depth: number, key = 'name'): string => stringAt(parsed, [...at.slice(0, depth), key]) ?? '';
    const path = isFile
      ? name(3, 'path')
      : `/etc/systemd/system/${name(3)}${at[3] === 'dropins' ? `.d/${name(5)}` : ''}`;
    return isFile || isUnit ? { path, place, content: { value, place } } : [];
  });
}

export function readBootstrap(object: Manifest, inventory: Inventory): Bootstrap {
  const path = CONFIG_PATHS[typeOf(object)] ?? ['spec'];
  const files = itemPaths(object, [...path, 'files']).map((item) => readFile(object, item, inventory));
  const provider = providerOf(object.kind) ?? KUBEADM;
  const isControlPlane = typeOf(object).includes('ControlPlane');
  const service = provider.services[isControlPlane ? 0 : 1];
  const extra = fieldAt(object, [...path, ...provider.extraConfig]);
  const extraConfig = extra && { ...extra, parsed: parseYaml(extra.value) };
  const embeddedFiles = extraConfig ? filesWithin(extraConfig) : [];
  const all = [...files, ...embeddedFiles];
  const at = (...paths: string[]): NodeFile[] => paths.flatMap((each) => all.filter((file) => file.path === each));
  const ownFiles = new Map([
    // rancher/rke2, bundle/lib/systemd
    [service, provider === RKE2 ? at(`/etc/default/${service}`, `/etc/sysconfig/${service}`) : []],
    [SHELL, at(DOWNLOADS_FILE).length > 0 ? at(DOWNLOADS_FILE, ENVIRONMENT_FILE) : []],
  ]);
  const byUnit = groupBy(all, (file) => DROP_IN.exec(file.path)?.[1] ?? '');
  const names = new Set([...byUnit.keys(), ...[...ownFiles].flatMap(([name, own]) => (own.length > 0 ? name : []))]);
  const commands = fieldsAt(object, [...path, provider.before]);
  const calledBy = (command: string): string[] =>
    files.flatMap(({ path, content }) => (content && path !== '' && command.includes(path) ? content.value : []));
  return {
    object,
    path,
    provider,
    service,
    isControlPlane,
    format: stringAt(object, [...path, ...provider.format]) || 'cloud-config',
    files,
    extraConfig,
    embeddedFiles,
    commands,
    script: commands.flatMap(({ value }) => [value, ...calledBy(value)]).join('\n'),
    installerUrls: provider === RKE2 && !valueAt(object, [...path, 'agentConfig', 'airGapped']) ? INSTALLER_URLS : [],
    units: [...names].flatMap((name) => (name ? readUnit(name, byUnit.get(name) ?? [], all, ownFiles.get(name)) : [])),
    imageRepository: fieldAt(object, [...path, ...provider.imageRepository]),
    kubeVip: files.find((file) => /\/manifests\/kube-vip[^/]*$/.test(file.path)),
  };
}

/** The value of a flag: v1beta1 has a map of them, and v1beta2 a list. */
export function flagOf({ object, path }: Bootstrap, flags: Path, name: string): string | undefined {
  const item = namedItem(object, [...path, ...flags], name);
  return stringAt(object, item ? [...item, 'value'] : [...path, ...flags, name]);
}

/** The hosts of one of the runtime's files, less a registry that its own hosts.toml falls back on after a cache. */
export function mirrorsIn({ path, content }: NodeFile): Field[] {
  if (content && path.startsWith('/etc/containers/registries.conf')) {
    const tables =
      content.value.match(/^[ \t]*\[(\[registry\.mirror\]|registries\.insecure)\].*(\n(?![ \t]*\[).*)*/gm) ?? [];
    const lines = tables.flatMap((table) => table.match(/^[ \t]*(location|registries) *=.*/gm) ?? []);
    return lines.flatMap((line) => [...line.matchAll(/["']([^"']+)["']/g)].map(([, url = '']) => partOf(content, url)));
  }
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

/** Whether a unit runs before its files are written. Ignition writes them before systemd starts. */
export function startsEarly({ format, provider, service }: Bootstrap, unit: string): boolean {
  return format === 'cloud-config' && !(provider === RKE2 && unit === service);
}
