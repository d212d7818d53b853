import { type Inventory, type Manifest, namespaceOf, type Severity } from '../../core/documents';
import { host, isLoopback, isName, isPrivate, parseIp } from '../../core/network';
import { memoize, replacePlaceholders, uniqueBy, words } from '../../core/values';
import { type Call, type Network, type Route, routesTo, withRole } from '../../model';
import { parseTarget } from '../../model/clients';
import { go } from '../../model/clients/go';
import type { Target } from '../../model/clients/model';
import {
  API_SERVICE,
  apiServiceOf,
  asGeneric,
  DEFAULT_SERVICE_DOMAIN,
  hostDestinations,
  loopbackRoutes,
  networkRoutes,
  NODES_TO_API,
  precautions,
  serviceNameRoutes,
  unknownAddress,
} from '../../model/reading';

export type ApiUse = 'surely' | 'maybe' | 'never';

interface PodAddresses {
  readonly networks: readonly Network[];
  readonly serviceDomain: string;
  readonly apiHost?: string;
  readonly apiServiceAddress?: string;
  /** `surely` for an operator or a controller, and `never` for a pod without a token. */
  readonly callsApi?: ApiUse;
}

/** What any pod may dial. */
export function podRoutes({ networks, serviceDomain, apiHost, apiServiceAddress, callsApi }: PodAddresses): Route[] {
  const known = withRole(networks, 'services').length > 0;
  const [address = unknownAddress('services')] = hostDestinations(apiServiceAddress ?? '', 443);
  const service = apiServiceOf(networks, [address]);
  // Names are matched before the resolver's search domains apply, so the short ones match no suffix.
  const shortNames = ['kubernetes', 'kubernetes.default', 'kubernetes.default.svc'].map((name) => host(name, 443));
  const otherwise = 'every call to Kubernetes fails';
  const toApi: Call = { ...NODES_TO_API, from: 'pods', otherwise, severity: 'warning' };
  const api = [
    ...routesTo(service, { ...toApi, ...API_SERVICE, severity: known || callsApi === 'surely' ? 'error' : 'warning' }),
    ...routesTo(known ? shortNames : [], { ...toApi, purpose: 'api-name', to: 'the API server by name' }),
    ...routesTo(hostDestinations(apiHost ?? ''), toApi),
  ];
  return asGeneric([
    ...(callsApi === 'never' ? [] : api),
    ...serviceNameRoutes('pods', serviceDomain, 'warning'),
    ...(['services', 'pods', 'machines', 'loadBalancers'] as const).flatMap((role) =>
      networkRoutes('pods', networks, role, 'warning'),
    ),
    ...loopbackRoutes('pods', [], known ? 'warning' : 'info'),
  ]);
}

/** Of what any pod may dial, only the API call of a pod that surely makes it is more than a precaution. */
export function byEvidence(routes: readonly Route[], callsApi: ApiUse): Route[] {
  return routes.flatMap((route) => {
    if (route.purpose === 'api-service' && callsApi === 'surely') return route;
    const isUnsafe = route.severity === 'error';
    return precautions([{ ...route, isUnsafe }], 'nothing in the input shows that these pods make such a call');
  });
}

/** Those of a pod whose cluster is not known. */
export const usualPodRoutes = memoize((callsApi: ApiUse) =>
  byEvidence(podRoutes({ networks: [], serviceDomain: DEFAULT_SERVICE_DOMAIN, callsApi }), callsApi),
);

/** Programs that cannot work without the Kubernetes API. Each one's own chart gives it a role. */
const CONTROLLERS = words(
  'controller operator cert-manager external-dns external-secrets cluster-autoscaler karpenter kube-state-metrics metrics-server ingress-nginx argo-?cd flux2? velero kyverno gatekeeper crossplane keda rancher k8s-sidecar kubectl csi-(provisioner|attacher|resizer|snapshotter)',
);
const CONTROLLER = new RegExp(`\\b(${CONTROLLERS.join('|')})\\b`, 'i');

/** `names` are those of a workload, its image or its chart. Argo CD's repository server has no role. */
export function namesController(names: string): boolean {
  return CONTROLLER.test(names) && !/repo-?server|jenkins/i.test(names);
}

/** In the keys, flags and variables that tell a server its own address, which others call and it does not. */
export const OWN_ADDRESS_KEY =
  /advertis|listen|redirect|callback|origins|(?:public|external|root|bind|self)[_.-]?(?:addr|ur[li]|host|endpoint)/i;

/** To the sidecars that an unknown program's variables name. Only Go, Java and Ruby exempt loopback by themselves. */
export function sidecarRoutes(variables: readonly (readonly [name: string, value: string])[]): Route[] {
  const destinations = variables.flatMap(([key, value]) => {
    const [, scheme, name, port] = /^(http:\/\/)?(localhost|127\.0\.0\.1)(?::(\d+))?(?:\/|$)/.exec(value) ?? [];
    const isHttp = scheme ?? (port && /(^|_)(es|\w*search|http|api|grpc)_(host|endpoint|url)/i.test(key));
    return name && isHttp ? host(name, port ? Number(port) : undefined) : [];
  });
  const otherwise = 'those calls fail, unless the program is written in Go, Java or Ruby';
  const call = { from: 'pods', purpose: 'named-host', to: 'a sidecar', otherwise, severity: 'warning' } as const;
  return routesTo(destinations, call).map((route) => ({ ...route, client: 'curl' }));
}

export const OWN_POD = {
  is: 'the pod itself, and no other container is there to be the proxy',
  severity: 'warning',
} as const;

/** `bare`: given as `host:port`, so it may be gRPC, which goes through a proxy, or a protocol that does not. */
interface Mention extends Target {
  readonly bare?: boolean;
  /** It was put together from a variable, so it may not be the very host, and no list is given it. */
  readonly isGuessed?: boolean;
  /** The entry for it, where that is not the host. */
  readonly entry?: string;
}

/** Mail, LDAP, databases, caches and brokers, whose clients use no HTTP proxy. */
export const NOT_HTTP = [
  389, 465, 587, 636, 1433, 1521, 2181, 3306, 4222, 5432, 5671, 5672, 6379, 8125, 9042, 9092, 9093, 11211, 26379, 27017,
];

function literalMentions(texts: readonly string[]): Mention[] {
  const urls = texts.flatMap(
    (text) => replacePlaceholders(text, '\0').match(/\bhttps?:\/\/[^\s"'`<>(),;|\\]{1,300}/gi) ?? [],
  );
  const bare = texts.flatMap((text): Mention | [] => {
    const [, name, digits] = /^(?:--?[\w.-]+=)?([a-z][a-z0-9.-]{2,252}):(\d{2,5})$/.exec(text) ?? [];
    const port = Number(digits);
    if (!name || name === 'localhost' || port < 80 || NOT_HTTP.includes(port)) return [];
    return { scheme: 'https', host: name, port, bare: true };
  });
  const mentions = [...urls.flatMap((url) => parseTarget(url) ?? []), ...bare];
  return mentions.filter(({ host: name }) => parseIp(name) ?? isName(name.replace(/\.$/, '')));
}

/** The hosts in a container's command, arguments and variables. `valueOf` gives the value behind a `$(NAME)`. */
export function mentionsIn(texts: readonly string[], valueOf?: (name: string) => string | undefined): Mention[] {
  const literal = literalMentions(texts);
  const filled = texts
    .filter((text) => text.includes('$'))
    .map((text) => text.replace(/\$\((\w+)\)/g, (whole, name: string) => valueOf?.(name)?.slice(0, 300) ?? whole))
    // A Service's name is matched by its fixed end.
    .map((text) => replacePlaceholders(text, '\0').replace(/\0(?=[\w.\0-]{0,200}\.svc\b)/g, 'name'));
  const guessed = literalMentions(filled).map((mention) => ({ ...mention, isGuessed: true }));
  return uniqueBy([...literal, ...guessed], ({ scheme, host: name, port }) => `${scheme} ${name} ${port}`);
}

/** Whether a name can only be resolved within the cluster. */
export function isClusterName(target: Target, serviceDomain: string, pod: Manifest, inventory: Inventory): boolean {
  if (parseIp(target.host)) return false;
  const name = target.host.replace(/\.$/, '');
  const [service, namespace, more] = name.split('.');
  if (namespace === undefined || /\.svc(\.|$)/.test(name) || name.endsWith(`.${serviceDomain}`)) return true;
  if (more !== undefined) return false;
  // A namespace such as `dev` or `shop` is a top-level domain too, and a public site there speaks plain HTTPS.
  const own = target.scheme === 'https' && target.port === undefined ? [] : [namespaceOf(pod)];
  return [...own, 'default', 'kube-system'].includes(namespace) || !!inventory.find('Service', service, pod, namespace);
}

/** Whether the author of a list meant it to cover a host, however they spelled it. */
function isMeant(name: string, noProxy: string): boolean {
  const generous = noProxy
    .replace(/[\s;|]+/g, ',')
    .replace(/(^|,)(https?:\/\/|\*?\.|\*)/g, '$1')
    .replace(/(^|,)([^,:]+):\d+(?=,|$)/g, '$1$2')
    .replace(/(?<=[a-z])\.(?=,|$)/gi, '');
  return go.compile(generous)({ scheme: 'http', host: name.replace(/\.$/, '') }).route === 'direct';
}

/** A route for a URL that must not go to the proxy. Nothing, if it may be a public one. */
export function mentionedRoute(target: Mention, inCluster: boolean, noProxy: string, severity: Severity): Route[] {
  const ip = parseIp(target.host);
  const sure = inCluster || isLoopback(target.host) || isMeant(target.host, noProxy);
  if (target.host === '0.0.0.0' || (!sure && !(ip && isPrivate(ip)))) return [];
  // Whoever dials one Service by its absolute name dials the others that way too.
  const entry = target.entry ?? /\.svc(\.[a-z.]+\.)$/.exec(target.host)?.[1];
  const call = { from: 'pods', purpose: 'named-host', to: 'a host that the container names', entry };
  const mayBePublic = !sure || target.bare;
  const isUncertain = mayBePublic || target.isGuessed;
  const loss = { otherwise: 'those calls fail', severity: isUncertain ? 'warning' : severity, mayBePublic };
  return routesTo([host(target.host, target.port)], { ...call, ...loss });
}

/** What an agent dials that runs as a pod, and whose list is taken as it is written. */
export function agentRoutes(networks: readonly Network[], callsApi: ApiUse): Route[] {
  const routes = podRoutes({ networks, serviceDomain: DEFAULT_SERVICE_DOMAIN, callsApi });
  return routes.filter(({ purpose }) => ['api-service', 'service-names'].includes(purpose));
}
