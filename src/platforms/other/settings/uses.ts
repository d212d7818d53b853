/** What is dialled under a setting that no platform's field holds. */
import { ancestorsOf, type Inventory, isInSecret, kindOf, placesAround, rootOf } from '../../../core/documents';
import { isLoopback } from '../../../core/network';
import { words, stringAt, valueAt, mapAt } from '../../../core/values';
import {
  type Consumer,
  type DetectedSetting,
  isActive,
  isOnLoopback,
  type Route,
  urlFields,
  type Use,
} from '../../../model';
import { annotatedNetworks, DEFAULT_SERVICE_DOMAIN, failing } from '../../../model/reading';
import { capAtWarning, servicesBeside } from '../../shared/hosts';
import {
  agentRoutes,
  byEvidence,
  isClusterName,
  OWN_ADDRESS_KEY,
  mentionedRoute,
  mentionsIn,
  namesController,
  OWN_POD,
  sidecarRoutes,
} from '../../shared/pod-routes';
import { withKnownCalls } from '../../workload/controllers';

/** Where a release, an application or a patch names what it installs or changes. */
const PROGRAM_NAMES =
  'metadata.name spec.chart spec.chart.spec.chart spec.chartRef.name spec.source.chart chart name target.name target.labelSelector image image.repository';

/** Whether the names around a setting, or a role that its chart makes, show that its pods call the Kubernetes API. */
function isForController({ place, commands }: DetectedSetting, inventory: Inventory): boolean {
  const root = rootOf(place.object);
  const around = ancestorsOf(place);
  const maps = around.map(({ value }) => value);
  const file = !['', 'Kustomization'].includes(kindOf(root))
    ? []
    : (inventory.sourceOf(root).file ?? '').split(/[/\\]/).slice(-2);
  const names = maps.flatMap((map) => words(PROGRAM_NAMES).map((path) => stringAt(map, path.split('.'))));
  const installs = commands.map((line) => line.replace(/^\S+|\S*(=|:\/\/)\S*/g, ''));
  const makesRole = maps.some((map) => ['create', 'enabled'].some((key) => valueAt(map, ['rbac', key]) === true));
  // Deeper below a controller's key are the settings of the pods that it starts.
  const keys = around.slice(1).flatMap(({ key }) => (typeof key === 'string' ? key : []));
  return makesRole || namesController([...file, ...names, ...installs, ...keys.slice(0, 3)].join(' '));
}

/** Neither the program nor what its chart adds is known, so only the API server is asked for, and nothing is certain. */
function usualUse(setting: DetectedSetting, inventory: Inventory): Use {
  const { audience, place, httpsProxy, hiddenUrls, noProxy } = setting;
  if (audience === 'containers')
    return { loopback: { is: 'the container itself, and not the machine that it runs on', severity: 'warning' } };
  if (audience !== 'pods') return {};
  const annotated = placesAround(place).flatMap(({ object }) => annotatedNetworks(object, 'services'));
  const networks = annotated.length > 0 ? annotated : servicesBeside(place, inventory);
  const callsApi = !(httpsProxy ?? hiddenUrls) ? 'never' : isForController(setting, inventory) ? 'surely' : 'maybe';
  const otherwise = 'every call to Kubernetes fails, unless the chart or the operator adds it to NO_PROXY';
  const all = failing(capAtWarning(agentRoutes(networks, callsApi)), otherwise);
  // Whoever wrote a list has thought of the Services that the program calls.
  const asked = all.filter(({ purpose }) => purpose === 'api-service' || noProxy.text === '');
  const routes = byEvidence(asked, callsApi);
  const loopback = { ...OWN_POD, is: 'the pod itself, so nothing answers unless a sidecar is the proxy' };
  return { routes: urlFields(setting).some(isOnLoopback) ? [] : routes, loopback };
}

/** To the private addresses and the Services that a script's commands, or the variables beside the proxy, name. */
function namedRoutes(setting: DetectedSetting, inventory: Inventory): Route[] {
  const { audience, commands, variables, noProxy, place, httpProxy, httpsProxy } = setting;
  if (!['pods', 'shell'].includes(audience) || isInSecret(place)) return [];
  // The variables of a map hold only the proxy's own keys.
  const siblings = place.text ? [] : Object.entries(mapAt(place.object, place.path.slice(0, -1)));
  const isVariable = ([name]: [string, unknown]): boolean => /^[A-Z][A-Z\d_]*$/.test(name) || variables.has(name);
  const settings = [...variables, ...siblings.filter(isVariable)].flatMap(([name, value]) =>
    typeof value === 'string' && !/proxy/i.test(name) && !OWN_ADDRESS_KEY.test(name) ? [[name, value] as const] : [],
  );
  const values = settings.map(([, value]) => value);
  const texts = audience === 'pods' ? values : commands.filter((line) => !/prox|\s-x\s|^(ssh|kubeadm) /i.test(line));
  const local = audience === 'pods' && httpProxy && !isOnLoopback(httpProxy) ? sidecarRoutes(settings) : [];
  const named = mentionsIn(texts).flatMap((target) => {
    if (local.length > 0 && isLoopback(target.host)) return [];
    const inCluster = audience === 'pods' && isClusterName(target, DEFAULT_SERVICE_DOMAIN, place.object, inventory);
    const isProxied = !target.bare && (target.scheme === 'https' ? httpsProxy : httpProxy);
    const names = {
      from: audience === 'pods' ? 'pods' : 'commands',
      to: 'a host that is named next to the proxy setting',
    };
    const routes = isProxied ? mentionedRoute(target, inCluster, noProxy.text, 'warning') : [];
    return routes.map((route) => ({ ...route, ...names }));
  });
  return [...local, ...named];
}

/** Of several consumers that know the setting, the first counts. */
export function withUse(setting: DetectedSetting, consumers: Consumer[], inventory: Inventory): DetectedSetting {
  if (!isActive(setting)) return setting;
  const known = consumers.reduce<Use | undefined>((found, each) => found ?? each(setting, inventory), undefined);
  const use = known?.routes ? known : usualUse(setting, inventory);
  const routes = [...(use.routes ?? []), ...namedRoutes(setting, inventory)];
  const diagnostics = [...(setting.diagnostics ?? []), ...(use.diagnostics ?? [])];
  return withKnownCalls({ ...setting, ...use, routes, diagnostics }, inventory);
}
