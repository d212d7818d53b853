/** Which system and which container runtime some machines have. The surest evidence comes first. */
import { NODE_OSES, type NodeOs, osOfImage, osOfStore } from '../../../core/certificates';
import { annotation, type Manifest } from '../../../core/documents';
import { stringsIn, valueAt } from '../../../core/values';
import { type Bootstrap, RKE2 } from './bootstrap';

export const OS_ANNOTATION = 'cdk8s-noproxy/os';
export const RUNTIME_ANNOTATION = 'cdk8s-noproxy/runtime';
export const RUNTIMES = ['containerd', 'crio'] as const;

/** The keys under which providers name an image, such as vSphere's `template`, Metal3's `image.url` and AWS's `imageLookupBaseOS`. */
const IMAGE_KEY = /image|^template(Name|Selector)?$|^(ami|os|osType|source|containerDisk)$/i;

const WINDOWS = /windows|(?<![a-z])win-?20\d\d/i;

const OS_BY_COMMAND: readonly (readonly [NodeOs, RegExp])[] = [
  ['ubuntu', /\b(apt|apt-get|dpkg)\s/],
  ['photon', /\btdnf\s|rehash_ca_certificates/],
  ['suse', /\b(zypper|transactional-update)\s/],
  ['rhel', /\b(dnf|yum)\s|update-ca-trust/],
];

/** `holders` are the machine template and the provider's cluster object. An image's own name counts before its folder or URL. */
export function imagesIn(holders: readonly (Manifest | undefined)[]): string[] {
  return holders.flatMap((holder) => {
    const isImage = (key: unknown, index: number, path: readonly unknown[]): boolean =>
      IMAGE_KEY.test(String(key)) && path[index + 1] !== 'spec' && path[index + 1] !== 'metadata';
    const images = stringsIn(holder?.spec).flatMap(([path, text]) => (path.some(isImage) ? text : []));
    return [...images.map((image) => image.replace(/.*\//, '')), ...images];
  });
}

export function osOf(cluster: Manifest, bootstrap: Bootstrap, images: readonly string[]): NodeOs {
  const { files, format, script, provider } = bootstrap;
  const given = NODE_OSES.find((os) => os === annotation(cluster, OS_ANNOTATION)?.value);
  const stores = files.flatMap(({ path }) => osOfStore(path) ?? []);
  return (
    given ??
    // Photon's folder is Flatcar's too, and other systems keep a server's certificate there.
    stores.find((os) => os !== 'photon') ??
    images.map(osOfImage).find(Boolean) ??
    OS_BY_COMMAND.find(([, pattern]) => pattern.test(script))?.[0] ??
    (format === 'ignition' ? provider.ignitionOs : (stores[0] ?? 'ubuntu'))
  );
}

/** An image's own name counts before a folder such as "Linux and Windows". */
export function isWindows(images: readonly string[]): boolean {
  const named = images.find((image) => osOfImage(image) ?? WINDOWS.test(image));
  return named !== undefined && !osOfImage(named);
}

/** The unit that pulls images. `proxied` are those of the runtimes that have a proxy already. */
export function runtimeOf(cluster: Manifest, bootstrap: Bootstrap, images: string[], proxied: string[]): string {
  const { object, path, files, script, provider, service } = bootstrap;
  const sockets = stringsIn(valueAt(object, path))
    .filter(([at, text]) => /criSocket|container-?runtime-?endpoint/i.test(at.join()) || /^unix:\S+\.sock$/.test(text))
    .map(([, text]) => /crio|containerd|docker/.exec(text)?.[0]);
  const given = RUNTIMES.find((runtime) => runtime === annotation(cluster, RUNTIME_ANNOTATION)?.value);
  const hasCrio =
    /\b(enable|start|restart|install)\s[^\n;&|]{0,300}\bcri-?o\b/.test(script) ||
    files.some((file) => file.path.startsWith('/etc/crio/')) ||
    images.some((image) => /(?<![a-z])cri-?o(?![a-z])/i.test(image));
  const runtime = sockets.find(Boolean) ?? (provider === RKE2 ? service : (given ?? (hasCrio ? 'crio' : proxied[0])));
  // CRI-O's packages give its unit both names.
  return runtime === 'crio' && proxied.includes('cri-o') ? 'cri-o' : (runtime ?? 'containerd');
}
