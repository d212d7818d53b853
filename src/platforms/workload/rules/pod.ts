/** Rules on what a proxy breaks around a container: its probes, its NetworkPolicies, and a hook's start. */
import { formatRef, type Manifest, namespaceOf, type Problem, refOf } from '../../../core/documents';
import { isProxyVariable } from '../../../core/environment';
import { parseCidr, portOf, splitProxyUrl } from '../../../core/network';
import { groupBy, remembered, unique, uniqueBy } from '../../../core/values/collections';
import { type Json, listAt, mapAt, numberAt, valueAt } from '../../../core/values/json';
import { hasPlaceholder } from '../../../core/values/text';
import { isOnLoopback, type Rule, urlFields } from '../../../model';
import { type ClientId, CLIENTS } from '../../../model/clients';
import { commaSeparated } from '../../../model/clients/model';
import { firstSet, listVariable } from '../../../model/reading';
import { firstEventOf, isHook } from '../hooks';
import { holdsCertificate } from '../mounts';
import { HANDLERS, inNamespace } from '../pods';
import type { Container, WorkloadTopology } from '../read';

/** The ways in which a script asks for its pod's own address or name. */
const OWN_ADDRESS = /\b(https?):\/\/(?:\$\(hostname\b|`hostname\b|\$[{(]?(?:\w*POD_IP|HOSTNAME)\b)/;

/** What a command sends to the proxy, of that which only its own pod can answer. */
function proxiedTarget(command: string, client: ClientId, { environment }: Container): string | undefined {
  const list = environment.variables.get(listVariable(environment, client) ?? '');
  const isProxied = (scheme: string): unknown =>
    firstSet(environment, CLIENTS[client].variables[scheme === 'https' ? 'https' : 'http']);
  if (list ? list.value === undefined || hasPlaceholder(list.value) : environment.partial) return undefined;
  const text = list?.value ?? '';
  const [, scheme] = OWN_ADDRESS.exec(command) ?? [];
  const isRange = (entry: string): unknown => entry === '*' || (parseCidr(entry) && !entry.startsWith('127.'));
  if (scheme && isProxied(scheme) && !commaSeparated(text).some(isRange)) return "the pod's own address";
  const [, given = 'http', host] = /(?:(https?):\/\/|\s)(localhost|127\.0\.0\.1|0\.0\.0\.0)\b/.exec(command) ?? [];
  if (!host || !isProxied(given)) return undefined;
  return CLIENTS[client].compile(text)({ scheme: given, host }).route === 'proxy' ? host : undefined;
}

const proxiedProbe: Rule<WorkloadTopology> = {
  id: 'proxied-probe',
  summary:
    "A probe or a hook runs curl or wget on its own pod. Unlike an httpGet probe, that command uses the container's proxy.",
  remedy: "Use an httpGet probe, or pass --noproxy '*' to curl and -Y off to wget.",
  check: ({ object, containers }) =>
    containers.flatMap((container) =>
      HANDLERS.flatMap((handler): Problem[] => {
        const path = [...container.path, ...handler, 'exec', 'command'];
        const command = container.settings.length > 0 ? listAt(object, path).join(' ') : '';
        const client = (['curl', 'wget'] as const).find((name) => new RegExp(`(^|[\\s/;&|(])${name} `).test(command));
        if (!client || /--no-?proxy\b|-Y ?off|--unix-socket|_proxy=|\bunset /i.test(command)) return [];
        const target = proxiedTarget(command, client, container);
        const message = `The ${handler.at(-1)} of ${container.label} runs ${client}, which sends its call to ${target} through the proxy, so it fails.`;
        const data = { container: container.name, handler: handler.at(-1) };
        const place = { object, path };
        return target ? [{ id: 'own-pod', data, severity: 'warning', message, fix: proxiedProbe.remedy, place }] : [];
      }),
    ),
};

function hasExpressions({ spec }: Manifest): boolean {
  return valueAt(spec, ['podSelector', 'matchExpressions']) !== undefined;
}

/** The policies that limit the egress of pods with these labels. Each app may have its own, so they are indexed. */
function limiting(policies: readonly Manifest[], labels: Json): Manifest[] {
  const limitsEgress = ({ spec }: Manifest): boolean =>
    listAt(spec, ['policyTypes']).includes('Egress') || listAt(spec, ['egress']).length > 0;
  const labelsOf = ({ spec }: Manifest): Json => mapAt(spec, ['podSelector', 'matchLabels']);
  const keysOf = (policy: Manifest): string[] => Object.keys(labelsOf(policy));
  const selector = (keys: readonly string[], values: Json): string =>
    JSON.stringify(keys.map((key) => [key, values[key]]));
  const { keyLists, bySelector } = remembered(policies, 'by selector', () => {
    const plain = policies.filter((policy) => limitsEgress(policy) && !hasExpressions(policy));
    const bySelector = groupBy(plain, (policy) => selector(keysOf(policy), labelsOf(policy)));
    return { keyLists: uniqueBy(plain.map(keysOf), String), bySelector };
  });
  return keyLists.flatMap((keys) => bySelector.get(selector(keys, labels)) ?? []);
}

/** A port that is given by its name may be any. */
function opens(policy: Manifest, port: number): boolean {
  const covers = (item: unknown): boolean => {
    const first = numberAt(item, ['port']);
    return first === undefined || (first <= port && port <= (numberAt(item, ['endPort']) ?? first));
  };
  const portLists = listAt(policy, ['spec', 'egress']).map((rule) => listAt(rule, ['ports']));
  return portLists.some((ports) => ports.length === 0 || ports.some(covers));
}

const blockedProxy: Rule<WorkloadTopology> = {
  id: 'blocked-proxy',
  summary: "A NetworkPolicy limits a pod's egress, and no policy in the input opens the proxy's port.",
  remedy: "Add an egress rule for the proxy's address and port.",
  check({ object, layout, settings }, { inventory }) {
    const url = settings.flatMap(urlFields).find((each) => !hasPlaceholder(each.value) && !isOnLoopback(each));
    const port = url && portOf(splitProxyUrl(url.value));
    if (!url || !port) return [];
    const policies = inNamespace(inventory.beside('NetworkPolicy.networking.k8s.io', object), namespaceOf(object));
    const own = limiting(policies, mapAt(object, [...(layout.metadata ?? []), 'labels']));
    const isOpen = (policy: Manifest): boolean => opens(policy, port);
    if (!own[0] || own.some(isOpen)) return [];
    // A policy with expressions may select any pod.
    if (remembered(policies, `may open ${port}`, () => policies.filter(hasExpressions).some(isOpen))) return [];
    const message = `${formatRef(refOf(own[0]))} limits the egress of these pods and does not open port ${port}, so calls to the proxy time out.`;
    const fix = blockedProxy.remedy;
    return [{ id: 'closed-port', data: { port }, severity: 'warning', message, fix, place: url.place }];
  },
};

function holdersOf({ environment, mounts }: Container): Manifest[] {
  const urls = [...environment.variables].flatMap(([name, { place }]) => (isProxyVariable(name) ? [place.object] : []));
  const cas = mounts.flatMap(({ files }) => [...files.values()]).filter(holdsCertificate);
  return [...urls, ...cas.flatMap(({ holder }) => (holder ? [holder] : []))];
}

const earlyHook: Rule<WorkloadTopology> = {
  id: 'early-hook',
  summary:
    'A Helm or Argo CD hook takes its proxy or its CA from an object that is created only after the hook has ended.',
  remedy: 'Make that object a hook with a lower weight, or add a copy of it that is such a hook.',
  check({ object, containers }) {
    const event = firstEventOf(object);
    if (!event) return [];
    const holders = unique(containers.filter(({ settings }) => settings.length > 0).flatMap(holdersOf));
    const place = { object, path: ['metadata', 'annotations'] };
    return holders.flatMap((holder): Problem[] => {
      if (isHook(holder)) return [];
      const needs = formatRef(refOf(holder));
      const message = `This ${event} hook needs ${needs}, which is created only after the hook has ended, so a first install hangs.`;
      return [{ id: 'late-object', data: { needs }, severity: 'warning', message, fix: earlyHook.remedy, place }];
    });
  },
};

export const POD_RULES = [proxiedProbe, blockedProxy, earlyHook];
