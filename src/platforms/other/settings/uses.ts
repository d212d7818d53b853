/** What is dialled under a setting that no platform's field holds. */
import { type Inventory, isInSecret, placesAround } from '../../../core/documents';
import {
  type Consumer,
  type DetectedSetting,
  isActive,
  isOnLoopback,
  type Route,
  urlFields,
  type Use,
} from '../../../model';
import { annotatedNetworks, DEFAULT_SERVICE_DOMAIN } from '../../../model/reading';
import { servicesBeside } from '../../shared/hosts';
import { agentRoutes, isClusterName, mentionedRoute, mentionsIn, OWN_POD } from '../../shared/pod-routes';

/** Neither the program nor what its chart adds is known, so only the API server is asked for, and nothing is certain. */
function usualUse(setting: DetectedSetting, inventory: Inventory): Use {
  const { audience, place, httpsProxy, hiddenUrls, noProxy } = setting;
  if (audience === 'containers')
    return { loopback: { is: 'the container itself, and not the machine that it runs on', severity: 'warning' } };
  if (audience !== 'pods') return {};
  const annotated = placesAround(place).flatMap(({ object }) => annotatedNetworks(object, 'services'));
  const networks = annotated.length > 0 ? annotated : servicesBeside(place, inventory);
  const all = agentRoutes(networks, (httpsProxy ?? hiddenUrls) ? 'maybe' : 'never');
  const otherwise = 'every call to Kubernetes fails, unless the chart or the operator adds to the list';
  const routes = all.map((route): Route =>
    route.purpose === 'api-service'
      ? { ...route, severity: 'warning', otherwise }
      : { ...route, severity: noProxy.text === '' ? 'warning' : 'info' },
  );
  const loopback = { ...OWN_POD, is: 'the pod itself, so nothing answers unless a sidecar is the proxy' };
  return { routes: urlFields(setting).some(isOnLoopback) ? [] : routes, loopback };
}

/** To the private addresses and the Services that a script's commands, or the variables beside the proxy, name. */
function namedRoutes(setting: DetectedSetting, inventory: Inventory): Route[] {
  const { audience, commands, variables, noProxy, place, httpProxy, httpsProxy } = setting;
  if (!['pods', 'shell'].includes(audience) || isInSecret(place)) return [];
  const values = [...variables].flatMap(([name, value]) => (/proxy/i.test(name) ? [] : (value ?? [])));
  const texts = audience === 'pods' ? values : commands.filter((line) => !/prox|\s-x\s|^(ssh|kubeadm) /i.test(line));
  return mentionsIn(texts).flatMap((target) => {
    const inCluster = audience === 'pods' && isClusterName(target, DEFAULT_SERVICE_DOMAIN, place.object, inventory);
    const isProxied = !target.bare && (target.scheme === 'https' ? httpsProxy : httpProxy);
    const names = { from: audience === 'pods' ? 'pods' : 'commands', to: 'a host that is named beside the proxy' };
    const routes = isProxied ? mentionedRoute(target, inCluster, noProxy.text, 'warning') : [];
    return routes.map((route) => ({ ...route, ...names }));
  });
}

/** Of several consumers that know the setting, the first counts. */
export function withUse(setting: DetectedSetting, consumers: Consumer[], inventory: Inventory): DetectedSetting {
  if (!isActive(setting)) return setting;
  const known = consumers.reduce<Use | undefined>((found, each) => found ?? each(setting, inventory), undefined);
  const use = known?.routes ? known : usualUse(setting, inventory);
  const routes = [...(use.routes ?? []), ...(known?.alsoDials ?? []), ...namedRoutes(setting, inventory)];
  return { ...setting, ...use, routes, diagnostics: [...(setting.diagnostics ?? []), ...(use.diagnostics ?? [])] };
}
