/** Writes and reads the static pod that holds the API endpoint's address on a control plane node. */
import { parseIp } from '../../../core/network';
import { compareText, type Json, namedItem, numberAt, parseYaml, stringAt } from '../../../core/values';
import type { KubeVipProps } from './props';

const KUBE_VIP_MANIFEST = '/etc/kubernetes/manifests/kube-vip.yaml';
const HOSTS_FILE = '/etc/kube-vip.hosts';

/** The release that the vSphere provider pins. Later ones have renamed some of the variables. */
const DEFAULT_IMAGE = 'ghcr.io/kube-vip/kube-vip:v0.6.4';

/** Written out and not emitted by a library, whose next release could change a byte and so roll the control plane. */
function podManifest(image: string, variables: Readonly<Record<string, string>>): string {
  return `apiVersion: v1
kind: Pod
metadata:
  name: kube-vip
  namespace: kube-system
spec:
  hostNetwork: true
  containers:
    - name: kube-vip
      image: ${JSON.stringify(image)}
      args: [manager]
      env:
${Object.entries(variables)
  .map(([name, value]) => `        - name: ${name}\n          value: ${JSON.stringify(value)}`)
  .join('\n')}
      securityContext:
        capabilities:
          add: [NET_ADMIN, NET_RAW]
      volumeMounts:
        - name: kubeconfig
          mountPath: /etc/kubernetes/admin.conf
        - name: hosts
          mountPath: /etc/hosts
  volumes:
    - name: kubeconfig
      hostPath:
        path: /etc/kubernetes/admin.conf
    - name: hosts
      hostPath:
        path: ${HOSTS_FILE}
        type: File
`;
}

export function kubeVipFiles(host: string, port: number, options: KubeVipProps): Json[] {
  const { image = DEFAULT_IMAGE } = options;
  const [, major = 0, minor = 0] = /:v?(\d+)\.(\d+)\.\d+[^/]*$/.exec(image)?.map(Number) ?? [];
  // Before v1.1.0 the lease's defaults are 5, 3 and 1 seconds, so a short stall of etcd costs the address.
  const hasLongLease = major > 1 || (major === 1 && minor >= 1);
  const content = podManifest(image, {
    address: host,
    port: String(port),
    vip_interface: options.interface ?? '',
    vip_cidr: parseIp(host)?.family === 6 ? '128' : '32',
    vip_arp: 'true',
    vip_leaderelection: 'true',
    cp_enable: 'true',
    cp_namespace: 'kube-system',
    // As the provider has them.
    ...(!hasLongLease && { vip_leaseduration: '15', vip_renewdeadline: '10', vip_retryperiod: '2' }),
    ...Object.fromEntries(Object.entries(options.env ?? {}).sort(([a], [b]) => compareText(a, b))),
  });
  const file = { owner: 'root:root', permissions: '0644' };
  return [
    { path: KUBE_VIP_MANIFEST, ...file, content },
    { path: HOSTS_FILE, ...file, content: '127.0.0.1 localhost kubernetes\n' },
  ];
}

/** From 1.29, admin.conf has no rights until `kubeadm init` is done, which in turn waits for the address. */
export function kubeVipCommands(kubernetesVersion: string, isIgnition: boolean): string[] {
  if (Number(kubernetesVersion.split('.')[1]) < 29) return [];
  const swap = 's#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#';
  const isFirst = isIgnition ? 'grep -q InitConfiguration /etc/kubeadm.yml' : '[ -f /run/kubeadm/kubeadm.yaml ]';
  return [`if ${isFirst}; then sed -i '${swap}' ${KUBE_VIP_MANIFEST}; fi`];
}

/** Gives the values of its container's variables. Nothing, if the text is no YAML. */
export function kubeVipVariables(text: string): ((name: string) => string | undefined) | undefined {
  const pod = parseYaml(text);
  if (pod === undefined) return undefined;
  return (name) => {
    const item = namedItem(pod, ['spec', 'containers', 0, 'env'], name);
    return item && (stringAt(pod, [...item, 'value']) ?? numberAt(pod, [...item, 'value'])?.toString());
  };
}
