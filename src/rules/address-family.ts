import type { Place, Problem } from '../core/documents';
import { parseIp } from '../core/network';
import { unique } from '../core/values';
import { isInSpec, type Network, propsOfNetworks, type Rule, withRole } from '../model';
import { isHosted, NETWORKING } from '../platforms/hypershift/read';

function familiesOf(networks: readonly Network[]): string {
  return unique(networks.map(({ cidr }) => `IPv${cidr.family}`)).join(' then ');
}

export const addressFamily: Rule = {
  id: 'address-family',
  summary: "A cluster's networks disagree on IPv4 and IPv6, or on which comes first.",
  remedy: 'Give pods and services the same families in the same order, and at most one service network of each.',
  check(topology) {
    const [pods = [], services = [], machines = []] = (['pods', 'services', 'machines'] as const).map((role) =>
      withRole(topology.networks, role),
    );
    const [primary, second] = services;
    if (topology.role !== 'cluster' || !primary) return [];
    const problems: Problem[] = [];
    const report = (message: string, fix: string, place: Place): number =>
      problems.push({ severity: 'error', message, fix, place, restsOn: propsOfNetworks(topology.networks) });
    if (second?.cidr.family === primary.cidr.family)
      report(`Both service networks are IPv${primary.cidr.family}.`, 'Give at most one of each family.', second.place);
    if (pods[0] && familiesOf(pods) !== familiesOf(services)) {
      report(
        `The pod network is ${familiesOf(pods)}, but the service network is ${familiesOf(services)}.`,
        'Give both the same families, in the same order.',
        primary.place,
      );
    }
    if (!isHosted(topology)) return problems;
    const mismatch = `is not IPv${primary.cidr.family} like the first service network, so the operator stalls.`;
    if (machines[0] && isInSpec(machines[0]) && machines[0].cidr.family !== primary.cidr.family) {
      report(`The first machine network ${mismatch}`, 'Put the primary family first in every list.', machines[0].place);
    }
    if ((parseIp(topology.forwarder.advertiseAddress)?.family ?? primary.cidr.family) !== primary.cidr.family) {
      report(`The advertise address ${mismatch}`, 'Use an address of that family.', {
        object: topology.object,
        path: [...NETWORKING, 'apiServer', 'advertiseAddress'],
      });
    }
    return problems;
  },
};
