import { type Network, propsOfNetworks, type Rule, withRole } from '..';
import type { Problem } from '../../core/documents';
import { unique } from '../../core/values';

function familiesOf(networks: readonly Network[]): string {
  return unique(networks.map(({ cidr }) => `IPv${cidr.family}`)).join(' then ');
}

export const addressFamily: Rule = {
  id: 'address-family',
  summary: "A cluster's networks disagree on IPv4 and IPv6, or on which comes first.",
  remedy: 'Give pods and services the same families in the same order, and at most one service network of each.',
  check({ role, networks }) {
    const [pods, services] = [withRole(networks, 'pods'), withRole(networks, 'services')];
    const [primary, second] = services;
    if (role !== 'cluster' || !primary) return [];
    const problems: Problem[] = [];
    const common = { severity: 'error', dependsOn: propsOfNetworks(networks) } as const;
    if (second?.cidr.family === primary.cidr.family) {
      const message = `Both service networks are IPv${primary.cidr.family}.`;
      problems.push({ ...common, message, fix: 'Give at most one of each family.', place: second.place });
    }
    if (pods[0] && familiesOf(pods) !== familiesOf(services)) {
      const message = `The pod network is ${familiesOf(pods)}, but the service network is ${familiesOf(services)}.`;
      const fix = 'Give both the same families, in the same order.';
      problems.push({ ...common, message, fix, place: primary.place });
    }
    return problems;
  },
};
