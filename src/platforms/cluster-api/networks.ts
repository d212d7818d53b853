/** The sizes of network that kubeadm takes (cmd/kubeadm/app/apis/kubeadm/validation). */
import type { Problem, Severity } from '../../core/documents';
import { BITS } from '../../core/network';
import { describeNetwork, type Network, withRole } from '../../model';

/** Gives the value of a flag of the controller manager. */
type Flags = (name: string) => string | undefined;

function prefixesFor({ role, cidr }: Network, flag: Flags | undefined): [shortest: number, longest: number] {
  const bits = BITS[cidr.family];
  if (role === 'services') return [bits - 20, bits - 4];
  const nodeMask = Number(flag?.(`node-cidr-mask-size-ipv${cidr.family}`) ?? (cidr.family === 4 ? 24 : 64));
  if (flag?.('allocate-node-cidrs') === 'false' || Number.isNaN(nodeMask)) return [0, bits - 4];
  return [Math.max(nodeMask - 16, 0), Math.min(nodeMask, bits - 4)];
}

/** Without `flags` they are unknown, and they may move the limits of the pod network. */
export function* refusedByKubeadm(networks: readonly Network[], worst: Severity, flags?: Flags): Generator<Problem> {
  for (const network of networks) {
    const [shortest, longest] = prefixesFor(network, flags);
    const { role, cidr, place } = network;
    if (cidr.prefix >= shortest && cidr.prefix <= longest) continue;
    const size = cidr.prefix < shortest ? 'large' : 'small';
    const flag = role === 'pods' ? `, or set the controller manager's node-cidr-mask-size-ipv${cidr.family}` : '';
    const message = `The ${describeNetwork(network)} is too ${size} for kubeadm, so the first machine never becomes a control plane.`;
    const fix = `Use a prefix length from /${shortest} to /${longest}${flag}.`;
    const severity = flags || role === 'services' ? worst : 'warning';
    yield { id: `too-${size}`, data: { network: cidr.text }, severity, isUnsafe: true, message, fix, place };
  }
  const pods = withRole(networks, 'pods');
  const twin = pods.find(({ cidr }, index) => pods.findIndex((other) => other.cidr.family === cidr.family) < index);
  if (!twin) return;
  const message = `Two pod networks are IPv${twin.cidr.family}, which kubeadm refuses.`;
  const [data, fix] = [{ network: twin.cidr.text }, 'Give at most one of each family.'];
  yield { id: 'same-family', data, severity: worst, isUnsafe: true, message, fix, place: twin.place };
}
