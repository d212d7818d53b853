/** The audit that follows the proxy step, in a cluster construct and in `ClusterProxy` alike. */
import { type Analysis, analyze, type CheckOptions, diagnosticsIn } from '../audit/analyze';
import { explainEntries } from '../audit/entry-reasons';
import {
  withObject,
  createInventory,
  type Diagnostic,
  errorsIn,
  type Manifest,
  invalidProp,
  untilAcknowledged,
} from '../core/documents';
import { isProxied, lazyList, type NoProxyList, type PlatformTopology, type Topology } from '../model';
import {
  type ClusterKind,
  type CommonProps,
  isAlreadyConfigured,
  passwordRefusal,
  type ProxyRequest,
  withoutCaRefusal,
} from '../model/writing';
import { propAt } from './blame';

/** No rule can miss what is not there, so this is held against the props. */
function lostSettings(topology: Topology, request: ProxyRequest): Diagnostic[] {
  const fix = 'Remove the patch or override that takes it out.';
  if (!isProxied(topology))
    return [
      invalidProp(['proxy'], { message: 'The final manifests hold no proxy, so the nodes cannot pull images.', fix }),
    ];
  const wantsCa = request.certificates.length > 0 || request.existingCaName !== undefined;
  return wantsCa && topology.trust.length === 0
    ? [invalidProp(['proxy', 'trustedCa'], { message: "The final manifests do not trust the proxy's CA.", fix })]
    : [];
}

/** What is unsafe stops a generator, unless a running cluster has it already. */
export function refuseUnsafe(
  diagnostics: readonly Diagnostic[],
  isInherited: (diagnostic: Diagnostic) => boolean = () => false,
): Diagnostic[] {
  return diagnostics.map((each) =>
    each.isUnsafe && each.severity !== 'error' && !isInherited(each) ? untilAcknowledged(each) : each,
  );
}

/** The user's own entries stand in no manifest, but a pinned or patched list has to cover them too. */
function withOwnRoutes(topology: Topology, { ownRoutes }: ProxyRequest): Topology {
  return {
    ...topology,
    settings: topology.settings.map((setting) => ({ ...setting, routes: [...setting.routes, ...ownRoutes] })),
  };
}

/**
 * Runs the rules on finished objects. `earlier` is what was said while they were made, and the networks of `props` are
 * as the user wrote them, for their paths.
 */
export function auditClusters(
  kind: Pick<ClusterKind, 'platform' | 'propsByField'>,
  objects: readonly Manifest[],
  props: CommonProps,
  request: ProxyRequest | undefined,
  earlier: readonly Diagnostic[],
  options: CheckOptions = {},
  isRunning?: (topology: PlatformTopology) => boolean,
): Analysis {
  const analysis = analyze(createInventory(objects), options, {
    platform: kind.platform,
    isRunning,
    audited: (topology) => (request ? withOwnRoutes(topology, request) : topology),
    propAt: (place, topology) => propAt(place, topology, props, kind),
  });
  // After a refusal it is no news that the proxy was not written.
  const refused = errorsIn(earlier).length > 0;
  const own = analysis.topologies.flatMap((topology) => {
    const found = request
      ? [...passwordRefusal(request), ...withoutCaRefusal(request), ...(refused ? [] : lostSettings(topology, request))]
      : [];
    return withObject(topology.ref, found, props.acknowledge);
  });
  return { ...analysis, diagnostics: [...own, ...analysis.diagnostics] };
}

export function explainedListOf(topology: Topology | undefined, request: ProxyRequest | undefined): NoProxyList {
  const text = topology?.settings[0]?.noProxy.text ?? '';
  return lazyList(text, () =>
    explainEntries(text, [...(topology?.routes ?? []), ...(request?.ownRoutes ?? [])], topology),
  );
}

/** These say that some part of a cluster goes without the proxy or its CA, which writing them puts right. */
const UNFINISHED = ['incomplete-proxy', 'unproxied-pool', 'missing-restart', 'unused-ca', 'api-tunnel'];

export function unfinishedIn(topology: PlatformTopology): Diagnostic[] {
  return diagnosticsIn(topology, {}).filter(({ rule, severity }) => severity !== 'info' && UNFINISHED.includes(rule));
}

/** Such a cluster is left byte for byte, as any change would replace its nodes for nothing. */
export function isComplete(topology: PlatformTopology, request: ProxyRequest): boolean {
  return isAlreadyConfigured(topology, request) && unfinishedIn(topology).length === 0;
}
