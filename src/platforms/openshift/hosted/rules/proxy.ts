import { formatRef, type Inventory, type Manifest, type Problem, refOf } from '../../../../core/documents';
import { formatDestination, parseIp } from '../../../../core/network';
import { listAt, quote, stringAt, valueAt } from '../../../../core/values';
import {
  addEntry,
  asWarnings,
  evaluate,
  isProxied,
  placeOfPiece,
  type ProxySetting,
  type Rule,
  type Topology,
} from '../../../../model';
import { bypassedProxy } from '../../../../model/rules';
import { missingProxy } from '../../../shared/rules';
import { hasUrl, INFRA_ENV_TYPE, PROXY_TYPE, unproxiedInfraEnv } from '../../common';
import { API_VIA_ANNOTATION } from '../../hosted-endpoints';
import { ForwarderVerdict, tunnelAddressFault, tunnelUrlFault } from '../forwarder';
import type { HostedTopology } from '../read';
import { wantedVia } from '../routes';

const VIA = ['apiServer', 'via'];

/** Says which operators are meant, unless all are. */
function whichOperators(some: readonly ForwarderVerdict[], { verdicts }: HostedTopology): string {
  if (some.length === verdicts.length) return '';
  return some[0]?.rule === 'substring'
    ? ' with a HyperShift operator up to 4.22'
    : ' with a HyperShift operator from 4.23';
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
  const broken = tunnelUrlFault(setting.httpsProxy?.value ?? '') ?? tunnelAddressFault(topology.forwarder);
  const meantDirect = wantedVia(topology.object) === 'direct' || nodesGoDirect(topology, setting);
  const at = apiHost === undefined || !topology.api[0] ? '' : ` at ${formatDestination(topology.api[0].destination)}`;
  const why =
    tunnels[0]?.rule === 'substring'
      ? `its text holds neither the API's host, ${advertiseAddress}, "kubernetes" nor the exact pod or service CIDR`
      : `it covers neither the API's host nor ${advertiseAddress}`;
  return [
    {
      severity: tunnels.length === topology.verdicts.length && (meantDirect || broken) ? 'error' : 'warning',
      message: `Pods reach the API server${at} through a tunnel in the proxy${whichOperators(tunnels, topology)}, as the operator looks at the list and ${why}.${broken ? ` That fails: ${broken.message}.` : ''}`,
      fix: `Add ${advertiseAddress} to ${setting.noProxy.label}. If the tunnel is meant, annotate the cluster with ${API_VIA_ANNOTATION}: proxy.`,
      place: setting.noProxy.place,
      edits: meantDirect && parseIp(advertiseAddress) ? addEntry(setting.noProxy, advertiseAddress, true) : undefined,
    },
  ];
}

function wantedTunnel(topology: HostedTopology, setting: ProxySetting): Problem[] {
  const problems: Problem[] = [];
  const { noProxy, httpsProxy, place } = setting;
  const direct = topology.verdicts.filter(({ via }) => via === 'direct');
  const trigger = direct[0]?.trigger;
  if (trigger !== undefined) {
    const message = `The entry ${quote(trigger)} makes the nodes' API forwarder go direct${whichOperators(direct, topology)}, though the API is to be reached through the proxy.`;
    const fix = "Take it out or narrow it, or use via: 'direct'.";
    problems.push({ severity: 'error', message, fix, place: placeOfPiece(noProxy, trigger) });
  } else if (direct.length > 0) {
    const message = "The nodes' API forwarder always goes direct in a private cluster, and without an httpsProxy.";
    problems.push({ severity: 'error', message, fix: "Use via: 'direct'.", place, prop: VIA });
  } else if (nodesGoDirect(topology, setting)) {
    const message =
      'Pods reach the API server through the proxy, but kubelets go direct, as what the platform adds to their list covers it.';
    problems.push({ severity: 'warning', message, fix: "If nodes can reach it, use via: 'direct'.", place, prop: VIA });
  }
  for (const [fault, prop] of [
    [tunnelUrlFault(httpsProxy?.value ?? ''), undefined],
    [tunnelAddressFault(topology.forwarder), VIA],
  ] as const) {
    if (!fault) continue;
    const message = `Pods cannot reach the API server through the proxy: ${fault.message}.`;
    const fix = `Use via: 'direct', or ${fault.fix}.`;
    problems.push({ severity: 'error', message, fix, place: httpsProxy?.place ?? place, prop });
  }
  const message =
    "The proxy must allow CONNECT to the API server's port, and must not re-sign TLS to the control plane, which has its own CA and client certificates.";
  return [
    ...problems,
    {
      severity: topology.trust.length > 0 ? 'warning' : 'info',
      message,
      fix: "Exempt the control plane's hosts from inspection.",
      place,
      prop: VIA,
    },
  ];
}

export const apiTunnel: Rule<HostedTopology> = {
  id: 'api-tunnel',
  summary:
    "The API forwarder on a hosted cluster's nodes goes the wrong way, or its tunnel through the proxy cannot work.",
  remedy:
    'For direct, list the advertise address. For the tunnel, list nothing that trips the direct rule, and use a plain http:// proxy without a login.',
  check(topology) {
    const [setting] = topology.settings;
    if (!setting) return [];
    return wantedVia(topology.object) === 'proxy' ? wantedTunnel(topology, setting) : unwantedTunnel(topology, setting);
  },
};

/** Where the API server itself is reached direct, api-tunnel has said so. Nodes may well reach the rest that way. */
export const bypassedBesideTunnel: Rule<HostedTopology> = {
  ...bypassedProxy,
  check(topology, context) {
    const problems = bypassedProxy.check(topology, context);
    return problems.length > 0 && topology.settings.some((setting) => nodesGoDirect(topology, setting))
      ? []
      : asWarnings(problems);
  },
};

function infraEnvsOf({ object }: Topology, inventory: Inventory): readonly Manifest[] {
  const agents = stringAt(object, ['spec', 'platform', 'agent', 'agentNamespace']);
  return agents === undefined ? [] : inventory.where(INFRA_ENV_TYPE, ['metadata', 'namespace'], agents, object, agents);
}

function unproxiedCluster(topology: Topology, inventory: Inventory): Problem[] {
  const { object } = topology;
  const proxy = inventory.find(PROXY_TYPE, 'cluster', object, '');
  const source =
    infraEnvsOf(topology, inventory).find((each) => hasUrl(valueAt(each, ['spec', 'proxy']))) ??
    (hasUrl(proxy?.spec) ? proxy : undefined);
  if (!source) return [];
  const message = `${formatRef(refOf(source))} has a proxy, which this cluster does not inherit. If its nodes are behind it, they cannot pull images and never join.`;
  const fix = 'Set spec.configuration.proxy.';
  return [{ severity: 'warning', message, fix, place: { object, path: ['spec', 'configuration'] } }];
}

/** With a mirror, the hosts may need no proxy. */
function unproxiedHosts(topology: Topology, inventory: Inventory): Problem[] {
  const hasMirror = listAt(topology.object, ['spec', 'imageContentSources']).length > 0;
  return hasMirror
    ? []
    : infraEnvsOf(topology, inventory).flatMap((infraEnv) => unproxiedInfraEnv(infraEnv, topology.object));
}

export const hostedMissingProxy: Rule<HostedTopology> = {
  ...missingProxy,
  findsAbsentProxy: true,
  check: (topology, { inventory }) => (isProxied(topology) ? unproxiedHosts : unproxiedCluster)(topology, inventory),
};
