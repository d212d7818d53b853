/** The rules on what a provider runs beside the nodes' own services: its boot hook, its cloud provider and its CSI driver. */
import { formatRef, kindOf, type Problem, refOf } from '../../core/documents';
import { host } from '../../core/network';
import { itemPaths, series, stringAt, unique, valueAt } from '../../core/values';
import { entriesOf, evaluate, isProxied, type Rule, routesTo, type Topology } from '../../model';
import { environmentAt, NODES_TO_API, settingFrom } from '../../model/reading';
import { hasGateway, type ProviderFacts } from './infrastructure';
import { addOnOf, holdersOf, objectsOf, POD_SPEC_PATH, resourceSetsOf, serversIn, textsOf } from './resource-sets';

export const bootFetch: Rule<Topology & { readonly provider?: ProviderFacts }> = {
  id: 'boot-fetch',
  summary: "A provider's machines fetch their bootstrap data before any file is written, and so without the proxy.",
  remedy: 'Let the nodes reach that host without the proxy, as through a VPC endpoint, and acknowledge this.',
  check: (topology, { generating }) =>
    (isProxied(topology) && !hasGateway(topology) ? (topology.provider?.machineTemplates ?? []) : []).flatMap(
      (object): Problem[] => {
        const { row, spec } = topology.provider ?? {};
        const machine = valueAt(object, ['spec', 'template', 'spec']);
        // A machine pool has its bootstrap data in its launch template.
        const fetched = kindOf(object).endsWith('MachineTemplate') && row?.bootFetch?.(machine, spec);
        if (!fetched) return [];
        const [name, what, without] = fetched;
        const message = `Machines fetch their bootstrap data from ${what} at ${name} before any file is written, so without the proxy. With no other way there, they never boot.`;
        const fix = `Give the VPC an endpoint for it or a NAT gateway, and acknowledge this. Or set ${without} in each ${kindOf(object)}, which leaves the cluster's keys readable in the user data.`;
        const [severity, place] = [generating ? 'warning' : 'info', { object: topology.object, path: [] }] as const;
        return [{ id: 'before-files', data: { host: name }, severity, message, fix, place }];
      },
    ),
};

export const addOnProxy: Rule = {
  id: 'add-on-proxy',
  summary:
    "A ClusterResourceSet's cloud provider or CSI driver lacks the proxy that it needs, or sends the infrastructure's API or the metadata service to it.",
  remedy: 'Give it the variables, with those hosts in NO_PROXY. ClusterProxy does that whenever it changes the nodes.',
  check(topology, { inventory }) {
    const sets = isProxied(topology) ? resourceSetsOf(topology.object, inventory) : [];
    const holders = unique(sets.flatMap((set) => holdersOf(set, inventory)));
    const routes = [
      ...topology.routes.filter(({ purpose }) => ['infrastructure', 'metadata', 'api-service'].includes(purpose)),
      ...routesTo(
        serversIn(holders).map((name) => host(name)),
        NODES_TO_API,
      ),
    ];
    return holders.flatMap(textsOf).flatMap((text) =>
      objectsOf(text).flatMap((object): Problem[] => {
        const [addOn, workload, { place }] = [addOnOf(object), formatRef(refOf(object)), text];
        const containers = addOn ? itemPaths(object, [...POD_SPEC_PATH, 'containers']) : [];
        const isSkipped = JSON.stringify([object.metadata, valueAt(object, ['spec', 'template', 'metadata'])]).includes(
          'cdk8s-noproxy/skip',
        );
        if (!addOn || isSkipped || containers.some((path) => valueAt(object, [...path, 'envFrom']))) return [];
        const settings = containers.flatMap((path) => {
          const label = stringAt(object, [...path, 'name']) ?? '';
          return settingFrom(environmentAt(object, [...path, 'env']), ['go'], { id: label, label, place, routes });
        });
        const wrong = settings.flatMap((setting) => evaluate(setting)).filter(({ verdict }) => verdict === 'wrong');
        const missed = series(unique(entriesOf(wrong.map(({ route }) => route))));
        const about = { severity: 'warning', data: { workload }, place } as const;
        const outcome = 'so nodes or volumes never become ready';
        if (missed) {
          const message = `${workload}, which a ClusterResourceSet applies, dials ${missed} through the proxy, ${outcome}.`;
          return [{ ...about, id: 'missing-entry', message, fix: `Add ${missed} to its NO_PROXY.` }];
        }
        if (settings.length > 0 || addOn.dials !== 'outside') return [];
        const message = `${workload}, which a ClusterResourceSet applies, has no proxy. Unless its cloud's API is reached without one, that fails, ${outcome}.`;
        return [{ ...about, id: 'no-proxy', message, fix: addOnProxy.remedy }];
      }),
    );
  },
};
