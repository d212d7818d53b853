import { posix } from 'node:path';
import { annotation, ANNOTATIONS } from '../../../core/documents';
import { hostIn } from '../../../core/network';
import { stringAt } from '../../../core/values';
import type { Egress, Pull } from '../../../model';
import { type Bootstrap, mirrorsIn } from './bootstrap';
import { type KubeadmTopology, runtimesOf } from './read';

const DEFAULT_REGISTRY = 'registry.k8s.io';
const ADD_ONS =
  'A kubeadm cluster also needs the images of its network plugin and its cloud provider. Give their manifests too.';
const UNUSED_MIRROR =
  'A kubeadm cluster names a mirror, but none of its files tells containerd to use it, so the registries stay required.';

/** Static pods, such as kube-vip's. */
function imagesInFiles({ files }: Bootstrap): Pull[] {
  const pods = files.filter(({ path }) => path.startsWith('/etc/kubernetes/manifests/'));
  const images = pods.flatMap(({ content }) => [...(content?.value ?? '').matchAll(/\bimage"?: *["']?([^\s"',]+)/g)]);
  return images.map(([, image = '']) => ({ image, what: 'a static pod', required: true }));
}

/** By a registry's hosts.toml, or by its table in containerd's own file. */
function mirroredBy({ files }: Bootstrap): string[] {
  return files.flatMap((file) => {
    const tables = [...(file.content?.value ?? '').matchAll(/registry\.mirrors\."([^"]+)"/g)];
    const folder = posix.basename(posix.dirname(file.path));
    const own = [folder === '_default' ? '*' : folder];
    const sources = file.path.endsWith('/hosts.toml') ? own : tables.map(([, name = '']) => name);
    return mirrorsIn(file).some(({ value }) => !sources.includes(hostIn(value) ?? '')) ? sources : [];
  });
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
  return {
    pulls: [
      { ...own, what: 'Kubernetes itself', required: true },
      ...(repository === DEFAULT_REGISTRY ? [] : [sandbox]),
      ...machines.flatMap(imagesInFiles),
    ],
    mirrored: mirrored.map((source) => ({ source })),
    settings: machines.flatMap((each) => [...runtimesOf(each).values()]),
    gaps: hasUnusedMirror ? [ADD_ONS, UNUSED_MIRROR] : [ADD_ONS],
  };
}
