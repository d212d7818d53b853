/** The rules of `check`, run on what a recipe is given and on what it has made. */
import { type Analysis, analyze, analyzeTopologies, type CheckOptions, diagnosticsIn } from '../audit/analyze';
import { createInventory, type Inventory } from '../core/documents';
import { atMost, type Diagnostic, invalidProp, untilAcknowledged } from '../core/documents/diagnostic';
import { isSameField, isSamePlace, type Manifest, type Place } from '../core/documents/manifest';
import { parseEntries, parseRange } from '../core/network';
import { listAt, type Path, startsWith, unique, valueAt, words } from '../core/values';
import { isProxied, type Topology } from '../model';
import { type Platform, type PlatformTopology, type ReadOptions, readPlatform } from '../model/platform';
import { type ClusterKind, isAlreadyConfigured, type ProxyRequest } from '../model/writing';

export interface AuditPlan {
  /** Whose rules apply. Without them, the objects are judged just as `check` would. */
  readonly platforms?: readonly Platform[];
  /** What was read before the proxy was written, if nothing else in the objects has changed since. */
  readonly topologies?: readonly PlatformTopology[];
  /** What was to be written into every topology. */
  readonly request?: ProxyRequest;
  /** The objects of the clusters that had a proxy already. */
  readonly running?: ReadonlySet<Manifest>;
  /** Nothing in those is new, so they may leave an address unknown. */
  readonly judgesRunningAsCheck?: boolean;
  readonly propsByField?: ClusterKind['propsByField'];
  /** The part of a topology that was configured, if any. */
  select?(this: void, topology: Topology): Topology | undefined;
}

/** From a place in generated manifests back to the prop that it came from. `props` are as the user wrote them. */
function propAt(place: Place, topology: Topology, props: unknown, { propsByField = [] }: AuditPlan): Path {
  const network = topology.networks.find((each) => isSamePlace(place, each.place));
  if (network) {
    const given = listAt(props, ['network', network.role]);
    const index = given.findIndex((cidr) => parseRange(String(cidr))?.text === network.cidr.text);
    return ['network', network.role, ...(index < 0 ? [] : [index])];
  }
  if (isSameField(place, topology.apiHost?.place)) return ['apiServer', 'host'];
  if (topology.trust.some(({ pem }) => isSameField(place, pem?.place))) {
    const isFurther = valueAt(props, ['additionalTrustedCa']) && !valueAt(props, ['proxy', 'trustedCa']);
    return isFurther ? ['additionalTrustedCa'] : ['proxy', 'trustedCa'];
  }
  for (const { httpProxy, httpsProxy, noProxy } of topology.settings) {
    if (isSameField(place, httpProxy?.place)) return ['proxy', 'httpProxy'];
    if (isSameField(place, httpsProxy?.place)) return ['proxy', 'httpsProxy'];
    if (place.object !== noProxy.place.object || !startsWith(place.path, noProxy.place.path)) continue;
    if (valueAt(props, ['pinnedNoProxy']) !== undefined) return ['pinnedNoProxy'];
    const additional = parseEntries([valueAt(props, ['additionalNoProxy']) ?? []].flat().map(String));
    return additional.includes(place.text ?? '') ? ['additionalNoProxy'] : ['proxy', 'noProxy'];
  }
  return propsByField.find(([field]) => startsWith(place.path.map(String), field.split('.')))?.[1] ?? [];
}

/** The user's own entries stand in no manifest, but a pinned or patched list has to cover them too. */
function withOwnRoutes(topology: Topology, { ownRoutes }: ProxyRequest): Topology {
  const settings = topology.settings.map((setting) => ({ ...setting, routes: [...setting.routes, ...ownRoutes] }));
  return { ...topology, settings };
}

/** The routes that the list was derived from are not derived again, where a platform can read the rest alone. */
function readFinal(inventory: Inventory, plan: AuditPlan, options: ReadOptions): PlatformTopology[] {
  const { platforms = [], topologies } = plan;
  // The options are for the rules alone, so the first reading was without them.
  const isSameReading = options.loadBalancers === undefined && options.operatorVersion === undefined;
  return isSameReading && topologies?.every(({ platform }) => platform.reread !== undefined)
    ? topologies.map((each) => ({ ...each, ...each.platform.reread?.(each, inventory), inventory }))
    : platforms.flatMap((platform) => readPlatform(platform, inventory, options));
}

export function audit(
  objects: readonly Manifest[],
  plan: AuditPlan,
  props: unknown,
  { neighbours = [], ...options }: CheckOptions & { neighbours?: readonly Manifest[] },
): Analysis {
  const { platforms, request, running } = plan;
  if (!platforms) return analyze(createInventory(objects), options);
  const foreign = new Set(neighbours);
  const topologies = readFinal(createInventory([...objects, ...neighbours]), plan, options);
  const own = topologies.filter(({ object }) => !foreign.has(object));
  return analyzeTopologies(own, options, {
    audited: plan.select ?? ((topology) => (request ? withOwnRoutes(topology, request) : topology)),
    isRunning: ({ object }) => plan.judgesRunningAsCheck === true && running?.has(object) === true,
    propAt: (place, topology) => propAt(place, topology, props, plan),
  });
}

/** What is unsafe stops a generator, unless a running cluster has it already. */
export function gated(diagnostic: Diagnostic, { platforms, running }: AuditPlan, isUnchanged: boolean): Diagnostic {
  const { rule, place, severity, isUnsafe, cannotBeAcknowledged } = diagnostic;
  const isRunning = !platforms || (place !== undefined && running?.has(place.object) === true);
  // A cluster that has a list already may well cover the hosts that no manifest shows.
  if (isRunning && rule === 'unknown-destination' && !cannotBeAcknowledged)
    return { ...diagnostic, severity: atMost(severity, 'warning') };
  return isUnsafe && severity !== 'error' && !(isRunning && isUnchanged) ? untilAcknowledged(diagnostic) : diagnostic;
}

/** No rule can miss what is not there, so the patched objects are compared with the generated ones. */
export function lostSettings(before: readonly Topology[], after: readonly Topology[]): Diagnostic[] {
  const fix = 'Remove the patch or override that deletes it.';
  const isLost = (amountIn: (topology: Topology) => number): boolean =>
    after.some((each, index) => amountIn(each) < amountIn(before[index] ?? each));
  if (isLost((topology) => Number(isProxied(topology)))) {
    const message = 'The final manifests hold no proxy, so nothing outside the site can be reached.';
    return [invalidProp(['proxy'], { id: 'proxy-removed', message, fix })];
  }
  const message = "The final manifests do not trust the proxy's CA.";
  return isLost(({ trust }) => unique(trust.map(({ place }) => place.object)).length)
    ? [invalidProp(['proxy', 'trustedCa'], { id: 'ca-removed', message, fix })]
    : [];
}

/** These say that some part of a cluster goes without the proxy or its CA, which writing them puts right. */
const UNFINISHED = words('incomplete-proxy unproxied-pool missing-restart unused-ca unproxied-download api-tunnel');

export function unfinishedIn(topology: PlatformTopology): Diagnostic[] {
  return diagnosticsIn(topology, {}).filter(({ rule, severity }) => severity !== 'info' && UNFINISHED.includes(rule));
}

/** Whether a running cluster has what is declared. It is then left byte for byte, as a change would replace its nodes. */
export function isComplete(topology: PlatformTopology, request: ProxyRequest): boolean {
  return isAlreadyConfigured(topology, request) && unfinishedIn(topology).length === 0;
}
