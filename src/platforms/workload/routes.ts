import { parseTarget } from '../../clients';
import { go } from '../../clients/go';
import type { Target } from '../../clients/model';
import { isLoopback, isPrivate, parseIp } from '../../core/address';
import { ANNOTATIONS } from '../../core/annotations';
import type { Severity } from '../../core/finding';
import { isName } from '../../core/host';
import type { Inventory } from '../../core/inventory';
import { type Manifest, namespaceOf } from '../../core/manifest';
import { replacePlaceholders } from '../../core/placeholder';
import { direct, host, type Route } from '../../core/route';
import { uniqueBy } from '../../core/text';
import type { Network } from '../subject';
import {
  apiServiceRoutes,
  hostDestinations,
  loopbackRoutes,
  networkRoutes,
  serviceNameRoutes,
  withRole,
} from '../topology';

const NO_API = 'every call to Kubernetes fails';

interface PodTopology {
  readonly networks: readonly Network[];
  readonly serviceDomain: string;
  readonly apiHost?: string;
  /** An operator is sure to call the API. */
  readonly isOperator?: boolean;
}

/** What any pod may dial. */
export function podRoutes({ networks, serviceDomain, apiHost, isOperator }: PodTopology): Route[] {
  const unknownService = {
    kind: 'unknown',
    annotation: ANNOTATIONS.services,
    props: [['network', 'services']],
    isAddress: true,
  } as const;
  // Names are matched before the resolver's search domains apply, so the short ones match no suffix.
  const shortNames = ['kubernetes', 'kubernetes.default', 'kubernetes.default.svc'];
  const known = withRole(networks, 'services').length > 0;
  return [
    ...(known
      ? apiServiceRoutes('pods', networks, NO_API)
      : [direct('pods', "the API server's Service", unknownService, NO_API, isOperator ? 'error' : 'warning')]),
    ...(known ? shortNames : []).map((name) =>
      direct('pods', 'the API server by name', host(name, 443), NO_API, 'warning'),
    ),
    ...hostDestinations(apiHost ?? '').map((destination) =>
      direct('pods', 'the API server', destination, NO_API, 'warning'),
    ),
    ...serviceNameRoutes('pods', serviceDomain, 'warning'),
    ...(['services', 'pods', 'machines', 'loadBalancers'] as const).flatMap((role) =>
      networkRoutes('pods', networks, role, 'warning'),
    ),
    ...loopbackRoutes('pods', [], known ? 'warning' : 'info'),
  ];
}

/** The HTTP URLs in a container's command, arguments and variables. */
export function urlsIn(texts: readonly string[]): Target[] {
  const urls = texts.flatMap(
    (text) => replacePlaceholders(text, '\0').match(/\bhttps?:\/\/[^\s"'`<>(),;|\\]{1,300}/gi) ?? [],
  );
  const targets = urls
    .flatMap((url) => parseTarget(url) ?? [])
    .filter((target) => parseIp(target.host) ?? isName(target.host.replace(/\.$/, '')));
  return uniqueBy(targets, ({ scheme, host: name, port }) => `${scheme} ${name} ${port}`);
}

/** Whether a name can only be resolved within the cluster. */
export function isClusterName(name: string, serviceDomain: string, workload: Manifest, inventory: Inventory): boolean {
  const labels = name.replace(/\.$/, '').split('.');
  if (parseIp(name)) return false;
  if (labels.length === 1 || /\.svc(\.|$)/.test(name) || labels.join('.').endsWith(`.${serviceDomain}`)) return true;
  const [service, namespace] = labels.slice(-2);
  const knownNamespace = [namespaceOf(workload), 'default', 'kube-system'].includes(namespace);
  return (
    labels.length === 2 && (knownNamespace || inventory.find('Service', service, workload, namespace) !== undefined)
  );
}

/** Whether the author of a list meant it to cover a host, however they spelled it. */
function isMeant(name: string, noProxy: string): boolean {
  const generous = noProxy
    .replace(/[\s;|]+/g, ',')
    .replace(/(^|,)(https?:\/\/|\*?\.|\*)/g, '$1')
    .replace(/(?<=[a-z])\.(?=,|$)/gi, '');
  return go.compile(generous)({ scheme: 'http', host: name.replace(/\.$/, '') }).route === 'direct';
}

/** A route for a URL that must not go to the proxy. Nothing, if it may be a public one. */
export function mentionedRoute(target: Target, inCluster: boolean, noProxy: string, severity: Severity): Route[] {
  const ip = parseIp(target.host);
  const sure = inCluster || isLoopback(target.host) || isMeant(target.host, noProxy);
  if (target.host === '0.0.0.0' || (!sure && !(ip && isPrivate(ip)))) return [];
  const route = direct(
    'pods',
    'a host that the container names',
    host(target.host, target.port),
    'those calls fail',
    sure ? severity : 'warning',
  );
  // Whoever dials one Service by its absolute name dials the others that way too.
  const entry = /\.svc(\.[a-z.]+\.)$/.exec(target.host)?.[1];
  return [{ ...route, entry, mayBePublic: !sure }];
}
