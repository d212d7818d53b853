/** What a fleet's cluster means for the pods that run in it. */
import { parseEntries } from '../core/network';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { mapAt, stringAt } from '../core/values';
import { OWN_CLUSTER } from '../generate/recipes';
import { entriesOf, type NetworkRole, withRole } from '../model';
import { planWorkloads, type WorkloadPlan, workloadProxySchema } from '../platforms/generators';
import { type ChosenCluster, refuseErrors } from './loaded';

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
