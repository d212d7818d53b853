/** All that follows from the props alone: above all the list that pods get, spelled for their clients. */
import { type Diagnostic, invalidProp } from '../../core/documents';
import { type Cidr, parseCidr, parseIp, parseRange, sizeOf, sortEntries } from '../../core/network';
import { series, unique } from '../../core/values';
import { entriesOf, entryOf, type Route } from '../../model';
import type { ClientId } from '../../model/clients';
import {
  crashesOn,
  domainForms,
  isMisledBy,
  MAX_ADDRESSES,
  MAX_ADDRESSES_PER_CIDR,
  PORTABLE_CLIENTS,
  readsCidrs,
  readsIpv6,
  readsList,
  spell,
  writtenOut,
} from '../../model/clients/spelling';
import { DEFAULT_SERVICE_DOMAIN, networksOf } from '../../model/reading';
import { clientLimit, type ProxyRequest, requestFor } from '../../model/writing';
import { podRoutes } from '../shared/pod-routes';
import type { WorkloadProps } from './props';
import { planTrust, type TrustPlan } from './trust';

export const NETWORK_ROLES = ['pods', 'services', 'machines', 'loadBalancers'] as const;

interface PodList {
  /** Canonical entries, before any spelling. Java's patterns are made from these. */
  readonly plain: readonly string[];
  readonly entries: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

export interface WorkloadPlan {
  readonly props: WorkloadProps;
  readonly prefix: string;
  readonly request: ProxyRequest;
  readonly routes: readonly Route[];
  readonly list: PodList;
  /** For workloads without Java, and with it. */
  readonly trust: readonly [TrustPlan | undefined, TrustPlan | undefined];
  /** What Cluster API's controllers dial in the rest of the fleet or the app. It is asked only if there is one. */
  managed?(): readonly Route[];
}

function cidrsToExpand(cidrs: readonly Cidr[], { expandCidrs: wanted }: WorkloadProps): [Cidr[], Diagnostic[]] {
  const fits = (cidr: Cidr): boolean => sizeOf(cidr) <= MAX_ADDRESSES_PER_CIDR;
  const chosen =
    typeof wanted === 'object' ? wanted.flatMap((text) => parseRange(text) ?? []) : wanted ? cidrs.filter(fits) : [];
  const total = chosen.filter(fits).reduce((sum, cidr) => sum + Number(sizeOf(cidr)), 0);
  const fix = 'Name smaller CIDRs, or list the addresses that matter in additionalNoProxy.';
  const diagnostics = chosen.flatMap((cidr) => {
    if (fits(cidr)) return [];
    const message = `${cidr.text} has ${sizeOf(cidr)} addresses, and the limit is ${MAX_ADDRESSES_PER_CIDR}.`;
    return invalidProp(['expandCidrs'], { id: 'large-cidr', data: { cidr: cidr.text }, message, fix });
  });
  const message = `The CIDRs have ${total} addresses in all, and the limit is ${MAX_ADDRESSES}.`;
  if (total > MAX_ADDRESSES) diagnostics.push(invalidProp(['expandCidrs'], { id: 'too-many-addresses', message, fix }));
  return [diagnostics.length > 0 ? [] : chosen, diagnostics];
}

function limitsOf(plain: readonly string[], ranges: readonly Cidr[], named: WorkloadProps['clients']): Diagnostic[] {
  const all = named ?? PORTABLE_CLIENTS;
  // Java gets patterns of its own.
  const clients = all.filter((id) => id !== 'java' && readsList(id));
  const rangesOf = (family: number): string[] => ranges.flatMap((cidr) => (cidr.family === family ? cidr.text : []));
  const [ipv4, ipv6] = [rangesOf(4), rangesOf(6)];
  const addresses = plain.filter((entry) => parseIp(entry)?.family === 6);
  const withoutList = all.filter((id) => !readsList(id));
  const withoutCidrs = clients.filter((id) => !readsCidrs(id));
  const crashing = clients.filter((id) => ipv6.some((cidr) => crashesOn(id, cidr)));
  const withoutIpv6Cidrs = all.filter((id) => readsList(id) && !crashing.includes(id) && !readsCidrs(id, 6));
  const withoutIpv6 = clients.filter((id) => !readsIpv6(id));
  const misled = clients.filter((id) => addresses.some((entry) => isMisledBy(id, entry)));
  const neverReads = 'never reads NO_PROXY, and sends every request to the proxy.';
  const blind =
    'cannot match CIDRs, so calls to addresses in % go to the proxy, unless NO_PROXY lists the address itself.';
  const fails = 'would fail on every request if NO_PROXY held an IPv6 CIDR, so it leaves out %.';
  const suffix = 'matches the last group of % against the end of IPv4 addresses, which then bypass the proxy.';
  const byName = 'Connect to those destinations by name';
  const rows: [id: string, entries: readonly string[], affected: ClientId[], problem: string, fix?: string][] = [
    ['no-list', plain, withoutList, neverReads, 'Use another client, or wget -Y off.'],
    ['no-cidrs', ipv4, withoutCidrs, blind, `${byName}, or write small CIDRs out with expandCidrs.`],
    ['fails-on-ipv6-cidr', ipv6, crashing, fails, `${byName}, or leave that client out of clients.`],
    ['no-ipv6-cidrs', ipv6, withoutIpv6Cidrs, 'cannot match IPv6 CIDRs such as %.'],
    ['no-ipv6', addresses, withoutIpv6, 'cannot match IPv6 addresses such as %.'],
    ['ipv6-as-suffix', addresses, misled, suffix],
  ];
  return rows.flatMap(([id, entries, affected, problem, fix = `${byName}.`]) =>
    entries.length > 0 ? clientLimit(named, affected, { id, message: problem.replace('%', series(entries)), fix }) : [],
  );
}

/** `routes` are the cluster's, and `ownRoutes` those of the user's entries. */
export function podList(routes: readonly Route[], ownRoutes: readonly Route[], props: WorkloadProps): PodList {
  const clients = (props.clients ?? PORTABLE_CLIENTS).filter((id) => id !== 'java');
  const plain = sortEntries(unique(entriesOf([...routes, ...ownRoutes])));
  const cidrs = plain.flatMap((entry) => parseCidr(entry) ?? []);
  const [expanded, diagnostics] = cidrsToExpand(cidrs, props);
  const spelled = routes.flatMap((route) => {
    const entry = entryOf(route) ?? '';
    // A client that is given an absolute name keeps its final dot.
    if (route.destination.kind === 'domain')
      return [...domainForms(entry, clients), ...(entry === '.svc' ? [] : [`${entry}.`])];
    return route.destination.kind === 'host' ? entry : spell(entry, clients);
  });
  const own = ownRoutes.flatMap((route) => spell(entryOf(route) ?? '', clients));
  const ranges = cidrs.filter((cidr) => !expanded.some(({ text }) => text === cidr.text));
  const entries = sortEntries(unique([...spelled, ...own, ...expanded.flatMap(writtenOut)].filter(Boolean)));
  return { plain, entries, diagnostics: [...diagnostics, ...limitsOf(plain, ranges, props.clients)] };
}

/** `prefix` starts the names of the generated objects. */
export function planWorkloads(props: WorkloadProps, prefix = ''): WorkloadPlan {
  const { serviceDomain = DEFAULT_SERVICE_DOMAIN, ...cidrs } = props.network;
  const { proxy, credentials } = props;
  const request = requestFor(credentials ? proxy.with({ credentials }) : proxy, props, 'pods');
  const networks = NETWORK_ROLES.flatMap((role) => {
    const fields = (cidrs[role] ?? []).map((value) => ({ value, place: { object: {}, path: [] } }));
    return networksOf(role, fields, 'prop');
  });
  const routes = podRoutes({ networks, serviceDomain, apiHost: props.apiServer?.host });
  const trust = [planTrust(props, request, prefix, false), planTrust(props, request, prefix, true)] as const;
  return { props, prefix, request, routes, trust, list: podList(routes, request.ownRoutes, props) };
}
