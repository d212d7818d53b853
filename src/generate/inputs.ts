/** Props that no manifest has a field for travel as annotations, so that `check` sees the same routes as the construct. */
import { createInventory, type Diagnostic, leftAlone, type Manifest, nameOf } from '../core/documents';
import { acknowledge, annotate, annotationItems, ANNOTATIONS, isAcknowledged } from '../core/documents/annotations';
import { hostIn, parseRange, splitEntries } from '../core/network';
import { clone, hasPlaceholder, InputError, quote, unique } from '../core/values';
import { type Addresses, isInSpec, type NetworkRole, readPlatform, type Topology, withRole } from '../model';
import type { AnnotatedProp, ClusterKind, CommonProps } from '../model/writing';

const ROLES: readonly NetworkRole[] = ['pods', 'services', 'machines', 'loadBalancers', 'supervisor'];

export function mirrorHostsOf({ registryMirrors = [] }: Pick<CommonProps, 'registryMirrors'>): AnnotatedProp {
  const hosts = unique(registryMirrors.flatMap(({ mirror }) => hostIn(mirror) ?? []));
  return [ANNOTATIONS.registryMirrors, ['registryMirrors'], hosts];
}

/** The annotation of each input that the manifests do not show, and the prop that it comes from. */
function inputsOf({ networks, serviceDomain, apiHost }: Addresses, props: CommonProps): AnnotatedProp[] {
  const { network = {}, apiServer = {} } = props;
  const unseen = ROLES.filter((role) => {
    const shown = withRole(networks, role).flatMap((each) => (isInSpec(each) ? each.cidr.text : []));
    return network[role]?.some((cidr) => !shown.includes(parseRange(cidr)?.text ?? cidr));
  });
  const showsDomain = serviceDomain?.value === network.serviceDomain;
  const showsApiHost = apiHost !== undefined && isInSpec(apiHost) && !hasPlaceholder(apiHost.value);
  // The first service network holds the API server's address, so its order stays.
  const given = { ...network, services: network.services?.join(',') };
  return [
    ...unseen.map((role): AnnotatedProp => [ANNOTATIONS[role], ['network', role], given[role]]),
    [ANNOTATIONS.serviceDomain, ['network', 'serviceDomain'], showsDomain ? undefined : network.serviceDomain],
    [ANNOTATIONS.apiHost, ['apiServer', 'host'], showsApiHost ? undefined : apiServer.host],
    mirrorHostsOf(props),
  ];
}

/** Writes down a construct's inputs that its manifests do not show, for the readers to take up. */
export function recordInputs(kind: ClusterKind, object: Manifest, addresses: Addresses, props: CommonProps): void {
  for (const [key, , value] of [...inputsOf(addresses, props), ...(kind.annotatedProps?.(props, true) ?? [])]) {
    if (key !== ANNOTATIONS.apiHost || !addresses.apiHost) annotate(object, key, value);
  }
  acknowledge(object, props.acknowledge);
}

/** The same for a user's cluster, which knows itself better than props that serve a whole site: its lists are added to, and its single values stay. */
export function mergeInputAnnotations(kind: ClusterKind, topology: Topology, props: CommonProps): Diagnostic[] {
  const inputs = [...inputsOf(topology, props), ...(kind.annotatedProps?.(props, false) ?? [])];
  return recordBeside(topology.object, inputs, props.acknowledge);
}

export function recordBeside(
  object: Manifest,
  inputs: readonly AnnotatedProp[],
  reasons: CommonProps['acknowledge'] = {},
): Diagnostic[] {
  acknowledge(object, Object.fromEntries(Object.entries(reasons).filter(([rule]) => !isAcknowledged(object, rule))));
  return inputs.flatMap(([key, prop, value = []]) => {
    const own = annotationItems(object, key).map((item) => item.value);
    const given = splitEntries(value);
    if (given.every((item) => own.includes(item))) return [];
    if (own.length === 0 || typeof value !== 'string') {
      annotate(object, key, typeof value === 'string' ? value : unique([...own, ...value]));
      return [];
    }
    const message = `Its annotation ${key} says ${quote(own.join(','))}, so the prop's value ${quote(value)} is ignored.`;
    const fix = 'Remove the annotation if the prop is right, or else acknowledge left-alone.';
    return leftAlone(prop, { id: 'annotation-kept', data: { key }, message, fix });
  });
}

/** The topology of a construct's own objects. A cluster without a proxy has not had its inputs written down. */
export function readAlone(kind: ClusterKind, [own = {}, ...others]: readonly Manifest[], props: CommonProps): Topology {
  const cluster = clone(own);
  const inventory = createInventory([cluster, ...others]);
  if (!props.proxy) recordInputs(kind, cluster, kind.addresses(cluster, inventory), props);
  const [topology] = readPlatform(kind.platform, inventory);
  if (!topology)
    throw new InputError(
      `The overrides or the patches of ${nameOf(cluster)} turn it into something other than a cluster.`,
    );
  return topology;
}
