/** The audit that follows the proxy step, in a cluster construct and in `ClusterProxy` alike. */
import { createInventory, type Manifest, refOf } from '../core/documents';
import { isProxied, lazyList, type NoProxyList, type Topology } from '../model';
import { type ClusterKind, type CommonProps, type Notice, type ProxyRequest, refusal } from '../writing';
import { diagnose } from './check';
import { explainEntries } from './explain';
import { fromDiagnoses, fromNotices, passwordReport, type Report } from './report';

/** No rule can miss what is not there, so this is held against the props. */
function lostSettings(topology: Topology, request: ProxyRequest): Notice[] {
  const fix = 'Remove the patch or override that takes it out.';
  if (!isProxied(topology))
    return [refusal(['proxy'], 'The final manifests hold no proxy, so the nodes cannot pull images.', fix)];
  const wantsCa = request.certificates.length > 0 || request.existingCaName !== undefined;
  return wantsCa && topology.trust.length === 0
    ? [refusal(['proxy', 'trustedCa'], "The final manifests do not trust the proxy's CA.", fix)]
    : [];
}

/** The user's own entries stand in no manifest, but a pinned or patched list has to cover them too. */
function withOwnRoutes(topology: Topology, { ownRoutes }: ProxyRequest): Topology {
  return {
    ...topology,
    settings: topology.settings.map((setting) => ({ ...setting, routes: [...setting.routes, ...ownRoutes] })),
  };
}

interface Audit {
  readonly topologies: readonly Topology[];
  readonly reports: Report[];
}

/** Runs the rules on finished objects. `input` are the props as the user wrote them, for their paths. */
export function auditClusters(
  kind: ClusterKind,
  objects: readonly Manifest[],
  props: CommonProps,
  request: ProxyRequest | undefined,
  input: unknown = props,
): Audit {
  const inventory = createInventory(objects);
  const topologies = kind.platform.read(inventory, {});
  const checked = request ? topologies.map((topology) => withOwnRoutes(topology, request)) : topologies;
  const own = topologies.flatMap((topology) => {
    const ref = refOf(topology.object);
    return request
      ? [
          ...passwordReport(request, ref, props.acknowledge),
          ...fromNotices(lostSettings(topology, request), ref, undefined),
        ]
      : [];
  });
  const diagnoses = diagnose(checked, inventory, { generating: true });
  return {
    topologies,
    reports: [...own, ...fromDiagnoses(diagnoses, { ...props, network: (input as CommonProps).network }, kind)],
  };
}

export function explainedListOf(topology: Topology | undefined, request: ProxyRequest | undefined): NoProxyList {
  const text = topology?.settings[0]?.noProxy.text ?? '';
  return lazyList(text, () =>
    explainEntries(text, [...(topology?.routes ?? []), ...(request?.ownRoutes ?? [])], topology),
  );
}
