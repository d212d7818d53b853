import type { Field, Problem, Severity } from '../../core/documents';
import { overlaps, parseHost, splitProxyUrl } from '../../core/network';
import { asWarnings, type Rule } from '../rule';
import { isRejected, urlFields } from '../setting';
import { describeNetwork, isVirtual, type Network, networkAround, propsOfNetworks, type Topology } from '../topology';

/** How grave it is when two networks share addresses. Nothing, if they may. */
type Gravity = (a: Network, b: Network) => Severity | undefined;

/** Beside a network of the cluster's own, 0.0.0.0/0 is a way to say "anywhere". */
export const usualGravity: Gravity = (a, b) =>
  (isVirtual(a) || isVirtual(b)) && b.cidr.prefix > 0 ? 'error' : undefined;

export function hiddenAddress(
  what: string,
  host: Field | undefined,
  networks: readonly Network[],
  fix: string,
): Problem[] {
  const network = networkAround(host?.value, networks);
  if (!host || !network) return [];
  const message = `${what} ${parseHost(host.value)} lies in the ${describeNetwork(network)}, so it cannot be reached.`;
  return [{ severity: 'error', message, fix, place: host.place, dependsOn: propsOfNetworks([network]) }];
}

export function overlapsIn({ networks, settings, apiHost }: Topology, gravityOf: Gravity): Problem[] {
  const pairs = networks.flatMap((a, index) =>
    networks.slice(index + 1).flatMap((b): Problem[] => {
      const severity = overlaps(a.cidr, b.cidr) && gravityOf(a, b);
      if (!severity) return [];
      const message = `The ${describeNetwork(a)} overlaps the ${describeNetwork(b)}, so some addresses lead to the wrong place.`;
      const { place } = b.place.path.length > 0 ? b : a;
      return [
        { severity, message, fix: 'Choose ranges that share no address.', place, dependsOn: propsOfNetworks([a, b]) },
      ];
    }),
  );
  const virtual = networks.filter(isVirtual);
  const fix = 'Choose a network that leaves that address out.';
  const [url] = settings.flatMap((setting) => urlFields(setting).filter(({ place }) => !isRejected(setting, place)));
  const proxy = hiddenAddress(
    "The proxy's address",
    url && { ...url, value: splitProxyUrl(url.value).host },
    virtual,
    fix,
  );
  // A proxy may run in the cluster itself, behind a Service address, but not before that cluster has come up.
  const ownProxy = asWarnings(proxy).map((problem) => ({ ...problem, isUnsafe: true }));
  return [...pairs, ...hiddenAddress("The API server's address", apiHost, virtual, fix), ...ownProxy];
}

export const networkOverlap: Rule = {
  id: 'network-overlap',
  summary:
    'Two networks share addresses, or the API server, the proxy or the advertise address lies in one that hides it.',
  remedy: 'Choose pod and service networks that nothing else uses. They cannot be changed later.',
  check: (topology) => (topology.role === 'cluster' ? overlapsIn(topology, usualGravity) : []),
};
