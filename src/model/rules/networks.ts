/** The rules on a cluster's networks. */
import type { Field, Problem, Severity } from '../../core/documents';
import { overlaps, parseCidr, parseHost, splitProxyUrl } from '../../core/network';
import { unique } from '../../core/values';
import { asWarnings, type Rule } from '../platform';
import { isRejected, urlFields } from '../setting';
import {
  describeNetwork,
  isVirtual,
  type Network,
  networkAround,
  propsOfNetworks,
  type Topology,
  withRole,
} from '../topology';

/** How grave it is when two networks share addresses. Nothing, if they may. */
export function usualSeverity(a: Network, b: Network): Severity | undefined {
  // Beside a network of the cluster's own, 0.0.0.0/0 is a way to say "anywhere".
  return (isVirtual(a) || isVirtual(b)) && b.cidr.prefix > 0 ? 'error' : undefined;
}

export function hiddenAddress(what: string, host: Field | undefined, networks: Network[], fix: string): Problem[] {
  const network = networkAround(host?.value, networks);
  if (!host || !network) return [];
  const message = `${what} ${parseHost(host.value)} lies in the ${describeNetwork(network)}, so it cannot be reached.`;
  const [data, dependsOn] = [{ address: parseHost(host.value), role: network.role }, propsOfNetworks([network])];
  return [{ id: 'hidden-address', data, severity: 'error', message, fix, place: host.place, dependsOn }];
}

export function overlapsIn({ networks, settings, apiHost }: Topology, severityOf = usualSeverity): Problem[] {
  const pairs = networks.flatMap((a, index) =>
    networks.slice(index + 1).flatMap((b): Problem[] => {
      const severity = overlaps(a.cidr, b.cidr) && severityOf(a, b);
      if (!severity) return [];
      const message = `The ${describeNetwork(a)} overlaps the ${describeNetwork(b)}, so some addresses lead to the wrong place.`;
      const { place } = b.place.path.length > 0 ? b : a;
      const data = { role: a.role, range: a.cidr.text, otherRole: b.role, otherRange: b.cidr.text };
      const fix = 'Choose ranges that share no address.';
      return [{ id: 'overlap', data, severity, message, fix, place, dependsOn: propsOfNetworks([a, b]) }];
    }),
  );
  const virtual = networks.filter(isVirtual);
  const fix = 'Choose a network that leaves that address out.';
  const [url] = settings.flatMap((setting) => urlFields(setting).filter(({ place }) => !isRejected(setting, place)));
  const proxyHost = url && { ...url, value: splitProxyUrl(url.value).host };
  const proxy = hiddenAddress("The proxy's address", proxyHost, virtual, fix);
  // A proxy may run in the cluster itself, behind a Service address, but not before that cluster has come up.
  const ownProxy = asWarnings(proxy).map((problem) => ({ ...problem, isUnsafe: true }));
  return [...pairs, ...hiddenAddress("The API server's address", apiHost, virtual, fix), ...ownProxy];
}

export const networkOverlap: Rule = {
  id: 'network-overlap',
  summary:
    'Two networks share addresses, or the address of the API server or the proxy, or the advertise address, is inside the pod or service network.',
  remedy: 'Choose pod and service networks that nothing else uses. They cannot be changed later.',
  check: (topology) => (topology.role === 'cluster' ? overlapsIn(topology) : []),
};

export type Reservation = readonly [ranges: readonly string[], holder: string, severity: Severity];

const SPECIAL: Reservation = [
  ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/4', '::/127', 'fe80::/10', 'ff00::/8'],
  'is reserved for loopback, link-local or multicast',
  'error',
];

/** `further` are the platform's own reservations. Only the first that a network overlaps is reported. */
export function inReservedRanges(networks: readonly Network[], further: readonly Reservation[] = []): Problem[] {
  const own = networks.filter((each) => isVirtual(each) || (each.role === 'machines' && each.cidr.prefix > 0));
  return own.flatMap((network): Problem[] => {
    for (const [ranges, holder, severity] of [SPECIAL, ...further]) {
      const range = ranges.map(parseCidr).find((cidr) => cidr && overlaps(cidr, network.cidr));
      if (!range) continue;
      const message = `The ${describeNetwork(network)} overlaps ${range.text}, which ${holder}.`;
      const data = { role: network.role, range: network.cidr.text, reserved: range.text };
      return [{ id: 'reserved-range', data, severity, message, fix: 'Choose another range.', place: network.place }];
    }
    return [];
  });
}

export const reservedNetwork: Rule = {
  id: 'reserved-network',
  summary: "A network overlaps a range that the internet protocols or the platform's network plugin have reserved.",
  remedy: 'Choose another range.',
  check: ({ role, networks }) => (role === 'cluster' ? inReservedRanges(networks) : []),
};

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
      const fix = 'Give at most one of each family.';
      problems.push({ ...common, id: 'repeated-family', message, fix, place: second.place });
    }
    if (pods[0] && familiesOf(pods) !== familiesOf(services)) {
      const message = `The pod network is ${familiesOf(pods)}, but the service network is ${familiesOf(services)}.`;
      const fix = 'Give both the same families, in the same order.';
      problems.push({ ...common, id: 'different-families', message, fix, place: primary.place });
    }
    return problems;
  },
};

export const NETWORK_RULES = [networkOverlap, reservedNetwork, addressFamily];
