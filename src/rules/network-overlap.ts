import type { Field, Problem } from '../core/documents';
import { contains, overlaps, parseIp, splitProxyUrl } from '../core/network';
import {
  describeNetwork,
  isInSpec,
  isVirtual,
  type Network,
  propsOfNetworks,
  type Rule,
  type Topology,
  urlFields,
} from '../model';
import { platformTypeOf } from '../platforms/hypershift/endpoints';
import { type HostedTopology, isHosted, NETWORKING } from '../platforms/hypershift/read';

function overlapping(topology: Topology): Problem[] {
  const { networks } = topology;
  // Some network plugins give pods addresses of the nodes' own network. OVN-Kubernetes does not.
  const flat = (a: Network, b: Network): boolean =>
    topology.platform === 'kubeadm' && a.role === 'pods' && b.role === 'machines' && a.cidr.prefix > b.cidr.prefix;
  return networks.flatMap((a, index) =>
    networks.slice(index + 1).flatMap((b): Problem[] => {
      // HyperShift's operator refuses any overlap within the spec. Elsewhere, 0.0.0.0/0 is a way to say "anywhere".
      const refused = isHosted(topology) && isInSpec(a) && isInSpec(b);
      const clash = refused || ((isVirtual(a) || isVirtual(b)) && b.cidr.prefix > 0);
      if (!clash || !overlaps(a.cidr, b.cidr)) return [];
      const message = `The ${describeNetwork(a)} overlaps the ${describeNetwork(b)}, so some addresses lead to the wrong place.`;
      return [
        {
          severity: flat(a, b) ? 'warning' : 'error',
          message,
          fix: 'Choose ranges that share no address.',
          place: b.place.path.length > 0 ? b.place : a.place,
          restsOn: propsOfNetworks([a, b]),
        },
      ];
    }),
  );
}

function hidden(what: string, host: Field | undefined, networks: readonly Network[], fix: string): Problem[] {
  const ip = parseIp(host?.value ?? '');
  const network = ip && networks.find(({ cidr }) => contains(cidr, ip));
  if (!host || !network) return [];
  return [
    {
      severity: 'error',
      message: `${what} ${ip.text} lies in the ${describeNetwork(network)}, so it cannot be reached.`,
      fix,
      place: host.place,
      restsOn: propsOfNetworks([network]),
    },
  ];
}

function advertiseAddress({ object, forwarder, networks }: HostedTopology): Problem[] {
  const field = {
    value: forwarder.advertiseAddress,
    place: { object, path: [...NETWORKING, 'apiServer', 'advertiseAddress'] },
  };
  const own = networks.filter((network) => isVirtual(network) || network.role === 'machines');
  return hidden('The advertise address', field, own, "Set an advertiseAddress outside the cluster's networks.");
}

export const networkOverlap: Rule = {
  id: 'network-overlap',
  summary:
    'Two networks share addresses, or the API server, the proxy or the advertise address lies in one that hides it.',
  remedy: 'Choose pod and service networks that nothing else uses. They cannot be changed later.',
  check(topology, { generating }) {
    if (topology.role !== 'cluster') return [];
    const virtual = topology.networks.filter(isVirtual);
    const fix = 'Choose a network that leaves that address out.';
    const [url] = topology.settings.filter(({ validator }) => validator !== 'installer').flatMap(urlFields);
    const problems = [
      ...overlapping(topology),
      ...hidden("The API server's address", topology.apiHost, virtual, fix),
      // A proxy may run in the cluster itself, behind a Service address.
      ...hidden("The proxy's address", url && { ...url, value: splitProxyUrl(url.value).host }, virtual, fix).map(
        (problem): Problem => ({ ...problem, severity: 'warning' }),
      ),
      ...(isHosted(topology) ? advertiseAddress(topology) : []),
    ];
    // HyperShift makes none of these checks on IBM Cloud, where they may be meant.
    const unchecked = isHosted(topology) && platformTypeOf(topology.object) === 'IBMCloud' && !generating;
    return unchecked ? problems.map((problem) => ({ ...problem, severity: 'warning' })) : problems;
  },
};
