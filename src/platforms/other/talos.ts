/** Talos's machine configuration. It adds nothing, and its daemon, containerd, the kubelet and etcd all get the variables. */
import { type Field, fieldAt, fieldsAt, type Inventory, type Manifest, NO_KIND } from '../../core/documents';
import { isMap, mapAt, type Path, valueAt } from '../../core/values';
import { inlineTrust, mergeRoutes, type Platform, type Route, type Topology } from '../../model';
import { apiServerRoutes, mirrorRoutes, networksAt, variablesAt } from '../../model/reading';
import { capAtWarning, endpointRoutes, fieldNear, networksIn, nodeRoutes, runtimeRoutes } from '../shared/hosts';

function readConfig(object: Manifest, inventory: Inventory): Topology | undefined {
  const isDocument = object.kind === 'EnvironmentConfig' && object.apiVersion === 'v1alpha1';
  if (
    !isDocument &&
    !isMap(valueAt(object, ['machine', 'env'])) &&
    !isMap(valueAt(object, ['cluster', 'apiServer', 'env']))
  )
    return undefined;
  const near = (type: string, ...path: Path): Field | undefined => fieldNear(object, type, path, inventory);
  const endpoint = near(NO_KIND, 'cluster', 'controlPlane', 'endpoint') ?? near('KubeClusterConfig', 'endpoint');
  const subnet = (key: string): Field | undefined =>
    near(NO_KIND, 'cluster', 'network', key, 0) ?? near('KubeNetworkConfig', key, 0);
  const place = { object, path: [] };
  // A patch does not show whether the defaults hold.
  const networks = [
    ...networksIn('pods', subnet('podSubnets'), place, endpoint && '10.244.0.0/16'),
    ...networksIn('services', subnet('serviceSubnets'), place, endpoint && '10.96.0.0/12'),
    ...networksAt('machines', object, ['machine', 'kubelet', 'nodeIP', 'validSubnets'], []),
  ];
  const mirrors = Object.keys(mapAt(object, ['machine', 'registries', 'mirrors'])).flatMap((name) =>
    fieldsAt(object, ['machine', 'registries', 'mirrors', name, 'endpoints']),
  );
  const machine = (list: string): Route[] => [
    ...endpointRoutes(endpoint),
    ...nodeRoutes('etcd members', networks, list, 'they never form a cluster'),
    ...runtimeRoutes(networks),
    ...mirrorRoutes(object, mirrors),
  ];
  const settings = [
    ...variablesAt(object, isDocument ? ['variables'] : ['machine', 'env'], machine),
    ...variablesAt(object, ['cluster', 'apiServer', 'env'], () => capAtWarning(apiServerRoutes(networks))),
  ];
  const trust = inventory
    .beside('TrustedRootsConfig', object)
    .flatMap((each) => inlineTrust(fieldAt(each, ['certificates'])));
  const routes = mergeRoutes(settings.flatMap((setting) => setting.routes));
  return {
    role: 'cluster',
    object,
    parts: [],
    networks,
    routes,
    settings,
    trust,
    unreadPaths: [
      ['cluster', 'inlineManifests'],
      ['machine', 'files'],
    ],
  };
}

export const talos: Platform = {
  id: 'talos',
  formats: [
    {
      name: "Talos's machine config",
      judged: "the endpoint, nodes, services and mirrors; the API server's variables; `TrustedRootsConfig`",
      notJudged: 'networks that a patch does not show',
    },
  ],
  readers: { [NO_KIND]: readConfig, EnvironmentConfig: readConfig },
  companions: / +(podSubnets|serviceSubnets|controlPlane):|kind: (TrustedRoots|KubeNetwork|KubeCluster)Config/,
};
