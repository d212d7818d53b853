import type { Manifest, Problem } from '../core/documents';
import { numberAt, stringAt } from '../core/values';
import type { Rule } from '../model';
import { strategyPath } from '../platforms/hypershift/endpoints';
import { isHosted } from '../platforms/hypershift/read';
import { readKubeVip } from '../platforms/kubeadm/kube-vip';
import { isKubeadm, type KubeadmTopology } from '../platforms/kubeadm/read';
import { API_PORT } from '../platforms/shared/cluster-api';

const BIND_PORTS = [['initConfiguration'], ['joinConfiguration', 'controlPlane']].map((path) => [
  ...path,
  'localAPIEndpoint',
  'bindPort',
]);

function kubeVipPorts({ machines, endpointPort }: KubeadmTopology): Problem[] {
  const controlPlane = machines.find(({ isControlPlane }) => isControlPlane);
  const kubeVip = controlPlane && readKubeVip(controlPlane.files);
  if (!controlPlane || !kubeVip || !endpointPort || kubeVip.balances) return [];
  const { object, path } = controlPlane;
  const wanted = endpointPort.value;
  const problems = BIND_PORTS.flatMap((field): Problem[] => {
    const place = { object, path: [...path, ...field] };
    const bound = numberAt(object, place.path) ?? API_PORT;
    if (bound === wanted || stringAt(object, place.path)) return [];
    const message = `The endpoint's port is ${wanted}, but the bindPort of ${field[0]} is ${bound}. kube-vip moves an address and translates no port, so nothing answers.`;
    return [{ severity: 'error', message, fix: `Set ${field.join('.')} to ${wanted}.`, place }];
  });
  const own = Number(kubeVip.port ?? API_PORT);
  if (Number.isNaN(own) || own === wanted) return problems;
  return [
    ...problems,
    {
      severity: 'warning',
      message: `The endpoint's port is ${wanted}, but kube-vip's is ${own}.`,
      fix: `Set its variable port to "${wanted}".`,
      place: kubeVip.place,
    },
  ];
}

function nodePortRange(object: Manifest): Problem[] {
  const path = [...(strategyPath(object, 'APIServer') ?? []), 'nodePort', 'port'];
  const port = numberAt(object, path);
  const range = stringAt(object, ['spec', 'configuration', 'network', 'serviceNodePortRange']) ?? '30000-32767';
  const [low = 0, high = Infinity] = range.split('-').map(Number);
  if (!port || !(port < low || port > high)) return [];
  return [
    {
      severity: 'error',
      message: `The API server's node port ${port} lies outside ${range}, so the operator stalls.`,
      fix: 'Use a port in that range.',
      place: { object, path },
    },
  ];
}

export const apiPort: Rule = {
  id: 'api-port',
  summary: "The API server's port is not carried to every place that needs it, or lies outside the node port range.",
  remedy: "With kube-vip, use one port for the endpoint, both bindPort fields and kube-vip's own.",
  check: (topology) =>
    isKubeadm(topology) ? kubeVipPorts(topology) : isHosted(topology) ? nodePortRange(topology.object) : [],
};
