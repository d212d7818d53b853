/** The rules on the way that a hosted cluster's traffic takes: the API tunnel, and a proxy that is not inherited. */
import { formatRef, type Problem, refOf } from '../../../../core/documents';
import { formatDestination, parseIp, showUrl } from '../../../../core/network';
import { listAt, type Message, type Path, quote, stringAt, valueAt } from '../../../../core/values';
import { evaluate } from '../../../../model/evaluate';
import { addEntry } from '../../../../model/no-proxy-list';
import { asWarnings, type Rule, type RuleContext } from '../../../../model/platform';
import { bypassedProxy } from '../../../../model/rules';
import { placeOfPiece, type ProxySetting } from '../../../../model/setting';
import { isProxied, type Topology } from '../../../../model/topology';
import { missingProxy } from '../../../shared/rules';
import { AGENT_NAMESPACE, CONTENT_SOURCES, hasUrl, INFRA_ENV_TYPE, PROXY_TYPE, unproxiedInfraEnv } from '../../common';
import { API_VIA_ANNOTATION, validateTunnelAddresses, validateTunnelUrl, wantedVia } from '../forwarder';
import type { HostedTopology } from '../read';

const VIA = ['apiServer', 'via'];

/** Says which operators are meant, unless all are. */
function whichOperators(some: HostedTopology['verdicts'], { verdicts }: HostedTopology): string {
  const versions = some[0]?.rule === 'substring' ? 'up to 4.22' : 'from 4.23';
  return some.length === verdicts.length ? '' : ` with a HyperShift operator ${versions}`;
}

function nodesGoDirect({ api }: HostedTopology, setting: ProxySetting): boolean {
  // The nodes' list, unlike the guest's, also has `.local`.
  const outcomes = evaluate({ ...setting, platformEntries: [...setting.platformEntries, '.local'] }, api);
  return outcomes.some(({ goes }) => goes === 'direct');
}

function unwantedTunnel(topology: HostedTopology, setting: ProxySetting): Problem[] {
  const tunnels = topology.verdicts.filter(({ via }) => via === 'proxy');
  if (tunnels.length === 0) return [];
  const { apiHost, advertiseAddress } = topology.forwarder;
  const broken = validateTunnelUrl(setting.httpsProxy?.value ?? '') ?? validateTunnelAddresses(topology.forwarder);
  const meantDirect = wantedVia(topology.object) === 'direct' || nodesGoDirect(topology, setting);
  const at = apiHost === undefined || !topology.api[0] ? '' : ` at ${formatDestination(topology.api[0].destination)}`;
  const why =
    tunnels[0]?.rule === 'substring'
      ? `its text contains neither the API's host, ${advertiseAddress}, "kubernetes" nor the exact pod or service CIDR`
      : `it covers neither the API's host nor ${advertiseAddress}`;
  const severity = tunnels.length === topology.verdicts.length && (meantDirect || broken) ? 'error' : 'warning';
  const message = `Pods reach the API server${at} through a tunnel in the proxy${whichOperators(tunnels, topology)}, because the operator decides by noProxy, and ${why}.${broken ? ` That fails: ${broken.message}.` : ''}`;
  const fix = `Add ${advertiseAddress} to ${setting.noProxy.label}. If you want the tunnel, annotate the cluster with ${API_VIA_ANNOTATION}: proxy.`;
  const edits =
    meantDirect && parseIp(advertiseAddress) ? addEntry(setting.noProxy, advertiseAddress, true) : undefined;
  return [{ id: 'unwanted-tunnel', severity, message, fix, place: setting.noProxy.place, edits }];
}

function bypassedTunnel(topology: HostedTopology, setting: ProxySetting): Problem[] {
  const direct = topology.verdicts.filter(({ via }) => via === 'direct');
  const entry = direct[0]?.trigger;
  if (entry !== undefined) {
    const message = `The entry ${quote(entry)} makes the nodes' API forwarder go direct${whichOperators(direct, topology)}, though the API is to be reached through the proxy.`;
    const [fix, place] = ["Remove or narrow the entry, or use via: 'direct'.", placeOfPiece(setting.noProxy, entry)];
    return [{ id: 'entry-bypasses-tunnel', data: { entry: showUrl(entry) }, severity: 'error', message, fix, place }];
  }
  const at = { place: setting.place, prop: VIA };
  if (direct.length > 0) {
    const message = "The nodes' API forwarder always goes direct in a private cluster, and without an httpsProxy.";
    return [{ id: 'always-direct', severity: 'error', message, fix: "Use via: 'direct'.", ...at }];
  }
  if (!nodesGoDirect(topology, setting)) return [];
  const message =
    'Pods reach the API server through the proxy, but kubelets go direct, because an entry that HyperShift adds to their noProxy covers it.';
  const fix = "If nodes can reach the API server directly, use via: 'direct'.";
  return [{ id: 'kubelets-go-direct', severity: 'warning', message, fix, ...at }];
}

function wantedTunnel(topology: HostedTopology, setting: ProxySetting): Problem[] {
  const { httpsProxy, place } = setting;
  const broken = (cause: Message | undefined, prop?: Path): Problem[] => {
    if (!cause) return [];
    const message = `Pods cannot reach the API server through the proxy: ${cause.message}.`;
    const fix = `Use via: 'direct', or ${cause.fix}.`;
    return [{ ...cause, severity: 'error', message, fix, place: httpsProxy?.place ?? place, prop }];
  };
  const message =
    "The proxy must allow CONNECT to the API server's port, and must not re-sign TLS to the control plane, which has its own CA and client certificates.";
  const fix = "Exempt the control plane's hosts from the proxy's TLS inspection.";
  const severity = topology.trust.length > 0 ? 'warning' : 'info';
  return [
    ...bypassedTunnel(topology, setting),
    ...broken(validateTunnelUrl(httpsProxy?.value ?? '')),
    ...broken(validateTunnelAddresses(topology.forwarder), VIA),
    { id: 'tunnel-requirements', severity, message, fix, place, prop: VIA },
  ];
}

const apiTunnel: Rule<HostedTopology> = {
  id: 'api-tunnel',
  summary:
    "The API forwarder on a hosted cluster's nodes uses the proxy when it should not, or the reverse, or its tunnel through the proxy cannot work.",
  remedy:
    'To go direct, add the advertise address to noProxy. To use the tunnel, remove the entries that the finding names, and use a plain http:// proxy without a login.',
  check(topology) {
    const check = wantedVia(topology.object) === 'proxy' ? wantedTunnel : unwantedTunnel;
    return topology.settings.flatMap((setting) => check(topology, setting));
  },
};

/** Where the API server itself is reached direct, api-tunnel has said so. Nodes may well reach the rest that way. */
const bypassedBesideTunnel: Rule<HostedTopology> = {
  ...bypassedProxy,
  check(topology, context) {
    const problems = bypassedProxy.check(topology, context);
    const isSaid = problems.length > 0 && topology.settings.some((setting) => nodesGoDirect(topology, setting));
    return isSaid ? [] : asWarnings(problems);
  },
};

function withoutProxy(topology: Topology, { inventory }: RuleContext): Problem[] {
  const { object } = topology;
  const agents = stringAt(object, AGENT_NAMESPACE);
  const infraEnvs = agents ? inventory.where(INFRA_ENV_TYPE, ['metadata', 'namespace'], agents, object, agents) : [];
  // With a mirror, the hosts may need no proxy.
  if (isProxied(topology))
    return listAt(object, CONTENT_SOURCES).length > 0 ? [] : infraEnvs.flatMap((env) => unproxiedInfraEnv(env, object));
  const hub = inventory.find(PROXY_TYPE, 'cluster', object, '');
  const source = infraEnvs.find((env) => hasUrl(valueAt(env, ['spec', 'proxy']))) ?? (hasUrl(hub?.spec) && hub);
  if (!source) return [];
  const message = `${formatRef(refOf(source))} has a proxy, which this cluster does not inherit. If its nodes are behind it, they cannot pull images and never join.`;
  const place = { object, path: ['spec', 'configuration'] };
  return [{ id: 'cluster-without-proxy', severity: 'warning', message, fix: 'Set spec.configuration.proxy.', place }];
}

export const PROXY_RULES: readonly Rule<HostedTopology>[] = [
  apiTunnel,
  bypassedBesideTunnel,
  { ...missingProxy, findsAbsentProxy: true, check: withoutProxy },
];
