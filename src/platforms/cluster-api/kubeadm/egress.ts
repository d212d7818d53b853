import { posix } from 'node:path';
import { annotation, ANNOTATIONS } from '../../../core/documents';
import { hostIn } from '../../../core/network';
import { listAt, mapAt, stringAt, unique } from '../../../core/values';
import { type Egress, outsideCall, type Pull, type Route, routesTo } from '../../../model';
import { hostsIn } from '../../../model/reading';
import { type Bootstrap, mirrorsIn, RKE2 } from './bootstrap';
import { isDirect, namedUrls } from './downloads';
import { type KubeadmTopology, type Machines, runtimesOf } from './read';

const DEFAULT_REGISTRY = 'registry.k8s.io';
const UNSEEN_HOSTS = 'from hosts that the manifests may not show.';
const ADD_ONS =
  'A kubeadm cluster also needs the images of its network plugin and its cloud provider. Pass their manifests too.';
const UNUSED_MIRROR =
  'A kubeadm cluster names a mirror, but none of its files tells containerd to use it, so the proxy must still allow the original registries.';

/** Static pods, such as kube-vip's. */
function imagesInFiles({ files }: Bootstrap): Pull[] {
  const pods = files.filter(({ path }) => /^\/(etc\/kubernetes\/|var\/lib\/rancher\/rke2\/.*)manifests\//.test(path));
  const images = pods.flatMap(({ content }) => [...(content?.value ?? '').matchAll(/\bimage"?: *["']?([^\s"',]+)/g)]);
  return images.map(([, image = '']) => ({ image, what: 'a static pod', required: true }));
}

/** By a registry's hosts.toml, or by its table in containerd's own file. */
function mirroredBy({ object, path, files }: Bootstrap): string[] {
  const mirrors = mapAt(object, [...path, 'privateRegistriesConfig', 'mirrors']);
  const ofRke2 = Object.keys(mirrors).filter((name) => listAt(mirrors, [name, 'endpoint']).length > 0);
  const ofFiles = files.flatMap((file) => {
    const tables = [...(file.content?.value ?? '').matchAll(/registry\.mirrors\."([^"]+)"/g)];
    const folder = posix.basename(posix.dirname(file.path));
    const own = [folder === '_default' ? '*' : folder];
    const sources = file.path.endsWith('/hosts.toml') ? own : tables.map(([, name = '']) => name);
    return mirrorsIn(file).some(({ value }) => !sources.includes(hostIn(value) ?? '')) ? sources : [];
  });
  return [...ofRke2, ...ofFiles];
}

/** What the commands and Ignition download. A package manager's hosts are those of the sources that the manifests show. */
function downloadCalls(machines: Machines): Route[] {
  const { object, path, downloads, installerUrls, os } = machines;
  const installs = downloads.some(({ urls }) => urls.length === 0);
  // On these systems RKE2's installer takes packages in the place of an archive.
  const packages = ['rhel', 'suse'].includes(os) && installerUrls.length > 0 ? ['https://rpm.rancher.io'] : [];
  const urls = [...downloads.flatMap((each) => each.urls), ...(installs ? namedUrls(machines, []) : []), ...packages];
  const fields = urls.filter((url) => !isDirect(url, '')).map((value) => ({ value, place: { object, path } }));
  return routesTo(hostsIn(fields), outsideCall('nodes', 'what they download while they boot', true));
}

/** An air-gapped node has RKE2's own images on its disk. */
function rke2Pulls({ installerUrls, imageRepository }: Machines, version: string | undefined): Pull {
  const image = `${imageRepository?.value ?? 'docker.io'}/rancher/rke2-runtime`;
  const own = version ? { image: `${image}:${version.replace('+', '-')}` } : { image, isRepository: true };
  return { ...own, what: 'RKE2 itself', required: installerUrls.length > 0 };
}

export function kubeadmEgress({ object, machines }: KubeadmTopology): Egress {
  const repository = machines.map((each) => each.imageRepository).find(Boolean)?.value ?? DEFAULT_REGISTRY;
  const version = machines.map((each) => stringAt(each.object, ['spec', 'version'])).find(Boolean);
  const own = version
    ? { image: `${repository}/kube-apiserver:${version.replace('+', '_')}` }
    : { image: `${repository}/kube-proxy`, isRepository: true };
  const what = "the pause image, unless the node's image has it";
  const sandbox = { image: `${DEFAULT_REGISTRY}/pause`, isRepository: true, what, required: false };
  // Machines that lack a mirror still pull from the registry itself.
  const [first = [], ...others] = machines.map(mirroredBy);
  const mirrored = first.filter((source) => others.every((sources) => sources.includes(source)));
  const namesMirror = annotation(object, ANNOTATIONS.registryMirrors) !== undefined;
  const hasUnusedMirror = namesMirror && mirrored.length === 0 && repository === DEFAULT_REGISTRY;
  const rke2 = machines.filter(({ provider }) => provider === RKE2);
  const ofKubeadm = [{ ...own, what: 'Kubernetes itself', required: true }];
  if (repository !== DEFAULT_REGISTRY) ofKubeadm.push(sandbox);
  const pulls = rke2.length > 0 ? rke2.map((each) => rke2Pulls(each, version)) : ofKubeadm;
  const unseen = machines.flatMap(({ downloads }) => downloads.filter(({ urls }) => !urls.some((url) => hostIn(url))));
  const hidden = unique(unseen.map(({ by }) => `The nodes download with ${by} while they boot, ${UNSEEN_HOSTS}`));
  return {
    calls: machines.flatMap(downloadCalls),
    pulls: [...pulls, ...machines.flatMap(imagesInFiles)],
    mirrored: mirrored.map((source) => ({ source })),
    settings: machines.flatMap((each) => [...runtimesOf(each).values()]),
    gaps: [...(rke2.length > 0 ? [] : [ADD_ONS]), ...(hasUnusedMirror ? [UNUSED_MIRROR] : []), ...hidden],
  };
}
