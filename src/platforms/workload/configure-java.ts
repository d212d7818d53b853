/** Gives Java its proxy, its list and its trust store, which it takes only from system properties. */
import { type Diagnostic, formatRef, leftAlone, refOf } from '../../core/documents';
import { entriesOf, type PlatformTopology, type Route } from '../../model';
import { JAVA_VARIABLE, javaProxyProperties, toNonProxyHosts } from '../../model/clients/java';
import { apiUseOf } from './api-use';
import { extendJavaList, missingInJavaList } from './java-list';
import type { WorkloadProps } from './props';
import type { Container, WorkloadTopology } from './read';

export interface JavaSettings {
  /** For JAVA_TOOL_OPTIONS. */
  readonly properties: Readonly<Record<string, string>>;
  /** What was added to the container's own list. */
  readonly patterns: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** The entries without which a container is sure to fail. */
function vitalEntries(
  { object, layout, inventory }: PlatformTopology<WorkloadTopology>,
  container: Container,
  routes: readonly Route[],
): string[] {
  const { command, environment, clients, clusterHosts } = container;
  const callsApi =
    apiUseOf(object, layout, container, command, inventory) !== 'never' &&
    !environment.variables.has('KUBERNETES_SERVICE_HOST');
  return [
    ...(callsApi ? entriesOf(routes.filter(({ severity }) => severity === 'error')) : []),
    ...(['annotation', 'command'].includes(clients.from) ? clusterHosts : []),
  ];
}

/** Extends the container's own list in place, so it comes before any edit that moves a variable. */
export function configureJava(
  topology: PlatformTopology<WorkloadTopology>,
  container: Container,
  { props: { proxy }, routes }: { readonly props: WorkloadProps; readonly routes: readonly Route[] },
  entries: readonly string[],
): JavaSettings {
  const { object } = topology;
  const properties = javaProxyProperties(proxy.httpProxy, proxy.httpsProxy, entries);
  const missing = missingInJavaList(object, container, entries);
  const patterns = missing.length > 0 ? extendJavaList(object, container, missing) : [];
  const isHeldBack =
    !patterns && missingInJavaList(object, container, vitalEntries(topology, container, routes)).length > 0;
  if (!isHeldBack) return { properties, patterns: patterns ?? [], diagnostics: [] };
  const diagnostic = leftAlone(['proxy', 'noProxy'], {
    message: `In ${formatRef(refOf(object))}, ${container.label} has its own -Dhttp.nonProxyHosts, which cannot be extended where it stands. Calls within the cluster would go to the proxy, so Java is not given one.`,
    fix: `Move that property into the value of ${JAVA_VARIABLE}, or add ${toNonProxyHosts(missing).join('|')} to it.`,
  });
  return { properties: {}, patterns: [], diagnostics: [diagnostic] };
}
