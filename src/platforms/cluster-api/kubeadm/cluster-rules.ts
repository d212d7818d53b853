/** The rules on a kubeadm cluster as a whole: its provider, its endpoint, its networks, and pools that differ. */
import { REFRESH } from '../../../core/certificates';
import { fieldAt, partOf, type Problem, type Severity } from '../../../core/documents';
import { capitalize, listAt, numberAt, stringAt, valueAt } from '../../../core/values';
import { type Network, type NetworkRole, networksInSpec, type Rule, type Trust } from '../../../model';
import { networksOf, type NodeFile } from '../../../model/reading';
import { usualSeverity } from '../../../model/rules';
import { API_PORT } from '../../shared/cluster-api';
import { refusedByKubeadm } from '../networks';
import { flagOf, RKE2 } from './bootstrap';
import { kubeVipVariables } from './kube-vip';
import type { KubeadmTopology, Machines } from './read';

export const unverifiedVcenter: Rule<KubeadmTopology> = {
  id: 'unverified-vcenter',
  summary: "A VSphereCluster has no thumbprint, and the provider then does not verify vCenter's certificate at all.",
  remedy: "Give the SHA-1 fingerprint of vCenter's certificate.",
  check({ infrastructure: object }, { generating }) {
    const server = stringAt(object, ['spec', 'server']);
    // The provider's pkg/session/session.go takes an empty thumbprint for "insecure", and never asks a trust store.
    if (object?.kind !== 'VSphereCluster' || !server || stringAt(object, ['spec', 'thumbprint'])) return [];
    // It has nothing to do with a proxy, so it does not gate manifests that others wrote.
    const severity = generating ? 'warning' : 'info';
    const message = `Without a thumbprint the vSphere provider skips TLS verification, and sends the vCenter login to whoever answers as ${server}.`;
    const fix = 'Set the thumbprint, as `govc about.cert -thumbprint` or `openssl x509 -fingerprint -sha1` prints it.';
    const [place, prop] = [{ object, path: ['spec', 'server'] }, ['platform', 'thumbprint']];
    return [{ id: 'no-thumbprint', data: { server }, severity, isUnsafe: true, message, fix, place, prop }];
  },
};

export function* kubeVipPorts({ controlPlane, endpointPort: wanted }: KubeadmTopology): Generator<Problem> {
  const pod = controlPlane?.kubeVip?.content;
  const variable = pod && kubeVipVariables(pod.value);
  // One that also balances load can listen on another port than the API server.
  if (!variable || !wanted || variable('cp_enable') === 'false' || variable('lb_enable') === 'true') return;
  const { object, path } = controlPlane;
  for (const parent of [['initConfiguration'], ['joinConfiguration', 'controlPlane']]) {
    const field = [...parent, 'localAPIEndpoint', 'bindPort'];
    const place = { object, path: [...path, ...field] };
    const port = numberAt(object, place.path) ?? API_PORT;
    if (port === wanted || stringAt(object, place.path)) continue;
    const message = `The endpoint's port is ${wanted}, but the bindPort of ${field[0]} is ${port}. kube-vip does not translate ports, so nothing answers at the endpoint.`;
    const fix = `Set ${field.join('.')} to ${wanted}.`;
    yield { id: 'bind-port-differs', data: { field: field[0], port, wanted }, severity: 'error', message, fix, place };
  }
  const port = Number(variable('port') ?? API_PORT);
  if (Number.isNaN(port) || port === wanted) return;
  const message = `The endpoint's port is ${wanted}, but kube-vip's is ${port}.`;
  const [fix, place] = [`Set kube-vip's variable port to "${wanted}".`, { ...pod.place, text: 'name: port' }];
  yield { id: 'vip-port-differs', data: { port, wanted }, severity: 'warning', isUnsafe: true, message, fix, place };
}

/** A file that a flag of the control plane names, such as oidc-ca-file, and that no command adds to the store, is that flag's. */
function hasProxyCa(machines: Machines): boolean {
  const { object, path, trust, files } = machines;
  const flags = JSON.stringify(valueAt(object, [...path, 'clusterConfiguration']) ?? '');
  const isFlag = ({ place }: Trust): boolean =>
    files.some((file) => file.place === place && flags.includes(`"${file.path}"`));
  return REFRESH.test(machines.script) ? trust.length > 0 : !trust.every(isFlag);
}

function hasRuntimeDropIn({ units, runtime, settings }: Machines): boolean {
  return settings.has(runtime) || units.some(({ name, files }) => name === runtime && files.length > 0);
}

/** A command, or a file that cannot be seen, may write the drop-in. */
function mayWriteDropIn({ commands, files }: Machines): boolean {
  const writes = ({ path, content }: NodeFile): boolean =>
    /system\.conf|containerd\.service$/.test(path) || (content?.value ?? '').includes('.service.d');
  return commands.some(({ value }) => /service\.d|set-environment/.test(value)) || files.some(writes);
}

function hasProxyElsewhere({ settings, shellSetting, apiServerSetting, files }: Machines): boolean {
  const system = files.filter(({ path }) => /^\/etc\/(environment|profile|systemd)/.test(path));
  return (
    settings.size > 0 ||
    (shellSetting ?? apiServerSetting)?.isInherited === true ||
    system.some(({ content }) => /https?_proxy=/i.test(content?.value ?? ''))
  );
}

export function unproxiedPools({ machines }: KubeadmTopology): Problem[] {
  const proxied = machines.some(hasRuntimeDropIn);
  const trusted = machines.find((each) => each.settings.size > 0 && hasProxyCa(each));
  return machines.flatMap((each): Problem[] => {
    const place = { object: each.object, path: [...each.path, 'files'] };
    const data = { pool: each.label };
    const whose = each.isControlPlane ? capitalize(each.label) : `The pool ${each.label}`;
    if (!hasRuntimeDropIn(each) && !mayWriteDropIn(each) && (proxied || hasProxyElsewhere(each))) {
      const though = hasProxyElsewhere(each)
        ? `${each.runtime} does not read the proxy from /etc/environment, from another unit's drop-in or from another folder`
        : 'other machines of the cluster have one';
      const message = `${whose} has no proxy drop-in for ${each.runtime}, and ${though}, so images are pulled without the proxy.`;
      const fix = `Add /etc/systemd/system/${each.runtime}.service.d/http-proxy.conf.`;
      return [{ id: 'no-drop-in', data, severity: 'warning', message, fix, place }];
    }
    if (!trusted || each.trust.length > 0 || listAt(each.object, place.path).length === 0) return [];
    const message = `${whose} does not get the CA that ${trusted.label} gets, so TLS through the proxy may fail there.`;
    return [{ id: 'no-ca', data, severity: 'warning', message, fix: 'Copy the CA file and its commands.', place }];
  });
}

/** In v1beta1 the control plane may name networks of its own, which win over the Cluster's. */
export function refusedSizes(topology: KubeadmTopology): Problem[] {
  const plane = topology.controlPlane;
  if (plane?.provider === RKE2) return [];
  const given = (role: NetworkRole, key: string): Network[] => {
    const own = plane && fieldAt(plane.object, [...plane.path, 'clusterConfiguration', 'networking', key]);
    const fields = own?.value.split(',').map((cidr) => partOf(own, cidr));
    return fields ? networksOf(role, fields) : networksInSpec(topology, role);
  };
  const networks = [...given('pods', 'podSubnet'), ...given('services', 'serviceSubnet')];
  const flags = ['clusterConfiguration', 'controllerManager', 'extraArgs'];
  return [...refusedByKubeadm(networks, 'error', plane && ((name) => flagOf(plane, flags, name)))];
}

/** Some network plugins give pods addresses of the nodes' own network. */
export function overlapSeverity(a: Network, b: Network): Severity | undefined {
  const isFlat =
    a.role === 'pods' && b.role === 'machines' && (a.cidr.prefix > b.cidr.prefix || b.origin === 'provider');
  return usualSeverity(a, b) && (isFlat ? 'warning' : 'error');
}
