/** The rules on what a provider runs beside the nodes' own services: its boot hook, its cloud provider and its CSI driver. */
import { formatRef, kindOf, type Manifest, type Place, type Problem, refOf } from '../../core/documents';
import { host } from '../../core/network';
import { itemPaths, series, unique, valueAt } from '../../core/values';
import { entriesOf, evaluate, isProxied, type Route, routesTo, type Rule, type Topology } from '../../model';
import { environmentAt, NODES_TO_API, settingFrom } from '../../model/reading';
import { hasGateway, type ProviderFacts } from './infrastructure';
import {
  addOnDials,
  holdersOf,
  parseObjects,
  POD_SPEC_PATH,
  resourceSetsOf,
  serversIn,
  textsOf,
} from './resource-sets';

export const bootFetch: Rule<Topology & { readonly provider?: ProviderFacts }> = {
  id: 'boot-fetch',
  summary:
    "A provider's machines fetch their bootstrap data before the proxy's files are written, so that call cannot use the proxy.",
  remedy:
    'Let the nodes reach that host without the proxy, for example through a VPC endpoint or a NAT gateway. Then acknowledge this rule.',
  check(topology, { generating }) {
    const { row, spec, machineTemplates = [] } = topology.provider ?? {};
    if (!isProxied(topology) || hasGateway(topology)) return [];
    // A machine pool has its bootstrap data in its launch template.
    const machines = machineTemplates.filter((object) => kindOf(object).endsWith('MachineTemplate'));
    const hosts = machines.flatMap((each) => row?.bootFetch?.(valueAt(each, ['spec', 'template', 'spec']), spec) ?? []);
    return unique(hosts).map((name): Problem => {
      const message = `Machines fetch their bootstrap data from ${name} before they have the proxy. Unless they can reach that host directly, they never boot.`;
      const [severity, place] = [generating ? 'warning' : 'info', { object: topology.object, path: [] }] as const;
      return { id: 'before-files', data: { host: name }, severity, message, fix: bootFetch.remedy, place };
    });
  },
};

export const addOnProxy: Rule = {
  id: 'add-on-proxy',
  summary:
    "A ClusterResourceSet's cloud provider or CSI driver lacks the proxy that it needs, or calls the infrastructure's API or the metadata service through the proxy.",
  remedy:
    'Give it the proxy variables, with those hosts in NO_PROXY. ClusterProxy does that whenever it changes the nodes.',
  check(topology, { inventory }) {
    const sets = isProxied(topology) ? resourceSetsOf(topology.object, inventory) : [];
    const holders = unique(sets.flatMap((set) => holdersOf(set, inventory)));
    const servers = serversIn(holders).map((name) => host(name));
    const routes = topology.routes
      .filter(({ purpose }) => ['infrastructure', 'metadata', 'api-service'].includes(purpose))
      .concat(routesTo(servers, NODES_TO_API));
    return holders
      .flatMap(textsOf)
      .flatMap(({ value, place }) =>
        parseObjects(value).flatMap((object) => addOnProblem(object, place, routes) ?? []),
      );
  },
};

function addOnProblem(object: Manifest, place: Place, routes: readonly Route[]): Problem | undefined {
  const [dials, workload] = [addOnDials(object), formatRef(refOf(object))];
  if (!dials || /"envFrom"|cdk8s-noproxy\/skip/.test(JSON.stringify(object))) return undefined;
  const settings = itemPaths(object, [...POD_SPEC_PATH, 'containers']).flatMap((path) =>
    settingFrom(environmentAt(object, [...path, 'env']), ['go'], { id: workload, label: workload, place, routes }),
  );
  const wrong = settings.flatMap((setting) => evaluate(setting)).filter(({ verdict }) => verdict === 'wrong');
  const missed = series(unique(entriesOf(wrong.map(({ route }) => route))));
  const problem = (id: string, what: string, fix: string): Problem => {
    const message = `${workload}, which a ClusterResourceSet applies, ${what}, so nodes or volumes never become ready.`;
    return { id, data: { workload }, severity: 'warning', message, fix, place };
  };
  if (missed)
    return problem('missing-entry', `connects to ${missed} through the proxy`, `Add ${missed} to its NO_PROXY.`);
  const lacks = "has no proxy. Without a direct way to its cloud's API it fails";
  return settings.length === 0 && dials === 'outside' ? problem('no-proxy', lacks, addOnProxy.remedy) : undefined;
}
