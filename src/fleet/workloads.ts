/** The cluster that `--cluster` names in a fleet file, and what it means for the pods that run in it. */
import { kindOf, nameOf } from '../core/documents';
import { parseEntries } from '../core/network';
import { CorporateProxy } from '../core/props/corporate-proxy';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { count, InputError, mapAt, quote, stringAt, suggest } from '../core/values';
import { OWN_CLUSTER } from '../generate/recipes';
import { entriesOf, type NetworkRole, type PlatformTopology, type Topology, withRole } from '../model';
import { planWorkloads, type WorkloadPlan, workloadProxySchema } from '../platforms/generators';
import type { FleetCluster } from './cluster';
import { generateEntry } from './generate';
import { refuseErrors } from './loaded';
import { type FleetFile, parseFleet, readFleetDocument } from './read';

/** `wanted` is a name, or `namespace/name`. */
function findCluster({ clusters, document }: FleetFile, wanted: string): FleetCluster {
  const full = ({ namespace, name }: FleetCluster): string => `${namespace ?? ''}/${name}`;
  const found = clusters.filter((cluster) => cluster.name === wanted || full(cluster) === wanted);
  if (found[0] && found.length === 1) return found[0];
  const names = clusters.map(({ name }) => name);
  const problem =
    found.length > 1
      ? `has ${count(found.length, 'cluster')} named ${quote(wanted)}. Use one of ${found.map(full).join(', ')}.`
      : `has no cluster ${quote(wanted)}. ${names.length > 0 ? suggest(wanted, names).slice(0, 300) : 'Add it.'}`;
  throw new InputError(`${document.source.name} ${problem}`);
}

export interface ChosenCluster {
  readonly fleet: FleetFile;
  readonly cluster: FleetCluster;
  readonly topology: PlatformTopology;
  readonly proxy?: CorporateProxy;
}

/** The other clusters may have mistakes, or passwords that are not set here. */
export function chooseCluster(path: string, name: string): ChosenCluster {
  const fleet = parseFleet(readFleetDocument(path));
  // What is wrong with the file as a whole, such as a leftover example, would reach the pods too.
  refuseErrors(
    fleet,
    fleet.diagnostics.map((each) => ({ ...each, isUnsafe: false })),
  );
  const cluster = findCluster(fleet, name);
  const generated = generateEntry(fleet, cluster);
  refuseErrors(fleet, generated.diagnostics);
  // Manifests may hold several clusters, and templates or blocks beside them.
  const rank = ({ object }: Topology): number =>
    Number(nameOf(object) === cluster.name) + 2 * Number(kindOf(object).endsWith('Cluster'));
  const [topology] = generated.topologies.filter(({ role }) => role === 'cluster').sort((a, b) => rank(b) - rank(a));
  if (!topology) throw new InputError(`The overrides or the manifests of ${name} make no cluster.`);
  return { fleet, cluster, topology, proxy: cluster.props.proxy };
}

export function planFor(
  { fleet, cluster, topology, proxy }: ChosenCluster,
  clients: readonly string[] | undefined,
  prefix: string,
  isForGit: boolean,
): WorkloadPlan {
  const cidrs = (role: NetworkRole): string[] | undefined => {
    const found = withRole(topology.networks, role).map(({ cidr }) => cidr.text);
    return found.length > 0 ? found : undefined;
  };
  // Pods need what the nodes do: the ingress, mirrors and the cluster's own entries. Their own list has the rest.
  const tunnelled = topology.routes.some(({ purpose, way }) => purpose === 'api-server' && way === 'proxy');
  const podsHave = (entry: string): boolean =>
    ['localhost', '::1', '.svc'].includes(entry) || proxy?.noProxy.includes(entry) === true;
  const nodes = parseEntries([
    topology.settings[0]?.noProxy.text ?? '',
    ...entriesOf(topology.routes.filter(({ way }) => way === 'direct')),
  ]);
  const { props: workloads, diagnostics } = cluster.workloads();
  refuseErrors(fleet, diagnostics);
  const props = {
    ...workloads,
    ...(clients && { clients }),
    network: {
      pods: cidrs('pods'),
      services: cidrs('services'),
      machines: cidrs('machines'),
      serviceDomain:
        stringAt(cluster.props, ['network', 'serviceDomain']) ??
        (cluster.kind === OWN_CLUSTER ? topology.serviceDomain?.value : undefined),
    },
    apiServer: { host: tunnelled ? undefined : topology.apiHost?.value },
    additionalNoProxy: [
      ...nodes.filter((entry) => !podsHave(entry) && entry !== topology.apiHost?.value),
      ...parseEntries(workloads.additionalNoProxy as string[] | undefined),
    ],
    acknowledge: { ...(isForGit ? {} : pickPassword(cluster.props)), ...mapAt(workloads, ['acknowledge']) },
  };
  return planWorkloads(parsePropsOrThrow('inject', workloadProxySchema, props), prefix);
}

/** A cluster that may write the password may write it for its workloads too, but not into what exists only to be committed. */
function pickPassword(props: unknown): Record<string, string> {
  const reason = stringAt(props, ['acknowledge', 'exposed-credentials']);
  return reason ? { 'exposed-credentials': reason } : {};
}
