/** Holds a symptom against the manifests: which way its destination goes, by which list. */
import { formatRef } from '../../core/documents';
import { contains, host, parseIp, portOf, splitProxyUrl, withUserinfo } from '../../core/network';
import { unique, uniqueBy } from '../../core/values';
import {
  evaluate,
  evaluateAll,
  isActive,
  type ListField,
  type PlatformTopology,
  type Route,
  routesTo,
  type Topology,
  urlFields,
} from '../../model';
import { hasOwnCa } from '../flows';
import type { Cause } from './cause';
import { CAUSES_BY_STAGE } from './causes';
import type { Named, Wanted } from './hosts';
import type { Sighting } from './recognize';
import type { Stage } from './symptoms';

export interface Decision {
  readonly owner: PlatformTopology;
  /** The list, in the manifests. */
  readonly list: ListField;
  readonly goes: string;
  readonly entry?: string;
  /** A route of the cluster says that it must go direct. */
  readonly mustGoDirect: boolean;
  /** The cluster reaches its own control plane there, and is meant to do so through the proxy. */
  readonly isTunnel: boolean;
}

/** The proxies that some manifests name. */
export function proxiesOf(topologies: readonly Topology[]): Named[] {
  const urls = unique(
    topologies
      .flatMap(({ settings }) => settings.flatMap(urlFields))
      .map(({ value }) => withUserinfo(value, undefined)),
  );
  return urls.map(splitProxyUrl).map((parts) => ({ host: parts.host.toLowerCase(), port: portOf(parts) }));
}

function leadsTo({ destination }: Route, name: string): boolean {
  const ip = parseIp(name);
  if (destination.kind === 'host') return destination.host === name;
  if (destination.kind === 'network') return ip !== undefined && contains(destination.cidr, ip);
  return destination.kind === 'domain' && name.replace(/\.$/, '').endsWith(destination.suffix);
}

/** If some clusters or workloads are known to dial it, the others are left out. Those that send it to the proxy come first. */
export function decisionsFor({ host: name, port }: Wanted, topologies: readonly PlatformTopology[]): Decision[] {
  const asked = routesTo([host(name, port)], {
    from: '',
    to: '',
    purpose: 'asked',
    way: 'either',
    otherwise: '',
    severity: 'info',
  });
  const all = topologies.flatMap((owner) =>
    owner.settings.filter(isActive).flatMap((setting) => {
      const mustGoDirect = setting.routes.some(
        (route) => route.way === 'direct' && !route.mayBePublic && leadsTo(route, name),
      );
      const isTunnel = setting.routes.some((route) => route.way === 'proxy' && hasOwnCa(route) && leadsTo(route, name));
      const outcomes = evaluate(setting, asked);
      const outcome = outcomes.find(({ goes }) => goes !== 'direct') ?? outcomes[0];
      return outcome
        ? { owner, list: setting.noProxy, goes: outcome.goes, entry: outcome.entry, mustGoDirect, isTunnel }
        : [];
    }),
  );
  const dialling = new Set(
    all.filter(({ mustGoDirect, isTunnel }) => mustGoDirect || isTunnel).map(({ owner }) => owner),
  );
  const kept = all.filter(({ owner }) => dialling.size === 0 || dialling.has(owner));
  return uniqueBy(kept, ({ owner, list, goes }) => `${formatRef(owner.ref)} ${list.text} ${goes}`).sort(
    (a, b) => Number(a.goes === 'direct') - Number(b.goes === 'direct'),
  );
}

const AT_THE_PROXY: readonly Stage[] = [
  'proxy-url',
  'proxy-scheme',
  'proxy-certificate',
  'proxy-dial',
  'login',
  'refused',
  'gateway',
  'proxied',
];

export function goesByTunnel(decisions: readonly Decision[]): boolean {
  return decisions.some(({ goes, isTunnel }) => goes === 'proxy' && isTunnel);
}

/** The line may be of a program that has another list, so what it shows for sure stays. */
export function decidedCauses(
  { symptom: { stage }, causes }: Sighting,
  decisions: readonly Decision[],
): readonly Cause[] {
  if (decisions.length === 0 || ['not-a-proxy', 'direct-dial', 'proxy-url'].includes(stage)) return causes;
  if (decisions.some(({ goes, mustGoDirect }) => goes === 'proxy' && mustGoDirect))
    return unique<Cause>([
      'missing-no-proxy',
      ...causes.filter((cause) => ['proxy-unreachable', 'https-scheme'].includes(cause)),
    ]);
  if (goesByTunnel(decisions)) {
    // The proxy is the right way to it, as to a host on the internet.
    const rest = CAUSES_BY_STAGE[stage].internet.filter((cause) => cause !== 'missing-no-proxy');
    return rest.length > 0 ? rest : ['not-proxy'];
  }
  if (decisions.every(({ goes }) => goes === 'direct')) {
    if (AT_THE_PROXY.includes(stage)) return causes.includes('missing-no-proxy') ? ['missing-no-proxy'] : causes;
    return causes[0] === 'proxy-not-used' ? causes : ['not-proxy'];
  }
  // It goes to the proxy, and nothing says that it should not.
  return decisions.every(({ goes }) => goes === 'proxy') && causes[0] === 'not-proxy' && stage === 'unknown-authority'
    ? [...causes.slice(1), 'not-proxy']
    : causes;
}

/** Whether some list surely sends a call to the proxy that cannot work there. */
export function misroutes(topologies: readonly Topology[]): boolean {
  return topologies
    .flatMap(evaluateAll)
    .some(({ goes, verdict, route }) => goes === 'proxy' && verdict === 'wrong' && route.severity === 'error');
}

/** For a line that names no destination, beside manifests that misroute: a missing entry becomes the likeliest cause. */
export function withMissedFirst(causes: readonly Cause[]): readonly Cause[] {
  return causes.includes('missing-no-proxy') ? unique<Cause>(['missing-no-proxy', ...causes]) : causes;
}
