import type { Problem } from '../../../../core/documents';
import { numberAt, stringAt } from '../../../../core/values';
import { API_PORT } from '../../../shared/cluster-api';
import { readKubeVip } from '../kube-vip';
import type { KubeadmTopology } from '../read';

const BIND_PORTS = [['initConfiguration'], ['joinConfiguration', 'controlPlane']].map((path) => [
  ...path,
  'localAPIEndpoint',
  'bindPort',
]);

export function kubeVipPorts({ machines, endpointPort }: KubeadmTopology): Problem[] {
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
      isUnsafe: true,
      message: `The endpoint's port is ${wanted}, but kube-vip's is ${own}.`,
      fix: `Set its variable port to "${wanted}".`,
      place: kubeVip.place,
    },
  ];
}
