/** One rule for what uses a proxy that re-signs TLS, and is not given its CA. */
import {
  ancestorsOf,
  dataKeys,
  fieldAt,
  formatRef,
  Inventory,
  kindOf,
  type Manifest,
  nameOf,
  namespaceOf,
  type Problem,
  rootOf,
  TEXT_FILE,
} from '../core/documents';
import { hostIn } from '../core/network';
import { remembered, stringAt, stringsIn, valueAt } from '../core/values';
import {
  certificatesIn,
  isPublicBundle,
  type ProxySetting,
  type Rule,
  type RuleContext,
  type Topology,
  type Trust,
  trustIn,
} from '../model';
import { INJECT_LABEL } from './openshift/common';
import { squidConfigs } from './shared/registries';
import { proxiedNear, isInjected } from './shared/rules';
import { productAt } from './workload/controllers';
import { holdsCertificate } from './workload/mounts';
import { isSkipped } from './workload/pods';
import type { Container, WorkloadTopology } from './workload/read';

type Workload = Topology & Partial<WorkloadTopology>;

/** A CA may be a registry's or an internal server's, unless its name, its field or its subject says whose it is. */
export const INTERCEPTORS = 'mitm|zscaler|netskope|forcepoint|fortigate|squid|intercept|inspection';
const OF_PROXY = new RegExp(`(?<!(front|oauth2?|rbac|kube|ha|auth|reverse)-?)proxy|${INTERCEPTORS}`, 'i');

/** Any of these in a container, in values or in a machine's configuration may be how it gets a CA, or does without. */
const GIVES_CA =
  /(?<![a-z])(cas?|crt|pem|pki|ssl)(?![a-z])|(?<!serving-|webhook-|"|-)cert(?!-manager)|-certs?"|"certs?"|trust|insecure|skip.?(tls.?)?verify|REJECT_UNAUTH|curl (\S+ ){0,9}-\w*k/i;

const GIVES_NODES_CA = /BEGIN CERT|ca-certificates|trust|ca_?cert|certs\.d/i;

function givesCa(value: unknown): boolean {
  // A webhook's own certificate is no CA.
  const text = JSON.stringify(value ?? null).replace(/\{[^{}]*serving-certs[^{}]*\}|"image":"[^"]*"/g, '');
  return GIVES_CA.test(text.replace(/([a-z])([A-Z])/g, '$1_$2'));
}

function isOfProxy(trust: Trust): boolean {
  const { place, holder = {}, key = '' } = trust;
  const certificates = certificatesIn([trust]);
  const subjects = isPublicBundle(certificates) ? [] : certificates.map(({ name }) => name);
  const file = stringAt(place.object, [...place.path, 'path']) ?? '';
  return OF_PROXY.test([place.object.kind, ...place.path, file, nameOf(holder), key, ...subjects].join(' '));
}

function hostOf({ httpsProxy }: ProxySetting): string | undefined {
  return hostIn(httpsProxy?.value ?? '');
}

/** A CA in a copy of a machine's trust store. */
export const STORE_FILE = /(share\/ca-certificates|source\/anchors)\/[^/]+\.(crt|pem)$/;

/** One that has a private key is a server's own certificate. */
function holdsProxyCa(holder: Manifest): boolean {
  const [keys, file] = [dataKeys(holder), fieldAt(holder, ['content'])];
  if (file)
    return STORE_FILE.test(String(holder.path)) && isOfProxy({ place: { object: holder, path: [] }, pem: file });
  const all = keys.includes('tls.key') ? [] : keys.map((key) => trustIn(holder, key, { object: holder, path: [] }));
  return all.some((trust) => certificatesIn([trust]).some(({ isCa }) => isCa) && isOfProxy(trust));
}

/** The object which shows that the proxy of a setting re-signs TLS. */
function evidenceFor({ object, role }: Topology, setting: ProxySetting, context: RuleContext): Manifest | undefined {
  const [{ inventory, topologies }, proxy] = [context, hostOf(setting)];
  const uses = ({ settings }: Topology): unknown => proxy && settings.some((each) => hostOf(each) === proxy);
  const trusts = ({ trust }: Topology): boolean => trust.some(isOfProxy);
  const near = proxiedNear(object, 'folder', context);
  const inFolder = remembered(near, `trusts ${proxy}`, () => near.filter(uses).find(trusts));
  // Further away it counts only if every cluster has it, as a proxy may inspect some networks and not others.
  const [cluster] = [proxiedNear(object, 'parent', context), topologies].flatMap((scope) =>
    remembered(scope, `all trust ${proxy}`, () => {
      const clusters = scope.filter((each) => each.role === 'cluster' && uses(each));
      return clusters.every(trusts) ? clusters.slice(0, 1) : [];
    }),
  );
  const find = (): Manifest[] =>
    ['ConfigMap', 'Secret', TEXT_FILE].flatMap((kind) => inventory.ofType(kind).filter(holdsProxyCa));
  const [holders, site] = [remembered(inventory, 'proxy CAs', find), inventory.siteOf(object)];
  // The only one in the input also speaks for its namespace and for the neighbouring folders.
  const isOnly = role !== 'cluster' && holders.length === 1;
  const isAround = (each: Manifest): boolean =>
    inventory.siteOf(each).startsWith(site.replace(/[^/]*\/$/, '')) ||
    namespaceOf(each) === (namespaceOf(object) ?? '');
  const isNear = (each: Manifest): boolean => inventory.siteOf(each) === site || (isOnly && isAround(each));
  const [squid, other] = squidConfigs(inventory);
  const bumps = !other && /^\s*ssl_bump\s+bump\b/m.test(String(squid?.content));
  return (inFolder ?? cluster)?.object ?? holders.find(isNear) ?? (bumps ? squid : undefined);
}

const AMONG_ROOTS = /^\/(etc\/(ssl\/certs|pki\/(ca-)?trust)|usr\/local\/share\/ca-certificates)\b/;

/** A volume of the node's own roots shows nothing about the proxy. */
const hasHostPath = (value: unknown): boolean => JSON.stringify(value).includes('"hostPath"');

/** The first word of an image's name, which the components of one product usually share. */
function familyOf({ object, path }: Container): string | undefined {
  return /([a-z\d]+)[^/]*$/.exec(stringAt(object, [...path, 'image']) ?? '')?.[1];
}

/** The same pod, or another component of the same product, if it uses that proxy and has a CA mounted among its roots. */
function siblingWithCa(topology: Workload, setting: ProxySetting, context: RuleContext): Manifest | undefined {
  const product = productAt(setting, context.inventory)?.product;
  const families = topology.containers?.flatMap((each) => familyOf(each) ?? []) ?? [];
  const isAlike = (each: ProxySetting): boolean =>
    hostOf(each) === hostOf(setting) && productAt(each, context.inventory)?.product === product;
  const hasCa = (each: Container): boolean =>
    each.mounts.some(({ path }) => AMONG_ROOTS.test(path)) &&
    each.settings.some(isAlike) &&
    (!!product || each.object === topology.object || families.includes(familyOf(each) ?? ''));
  const near: readonly Partial<WorkloadTopology>[] = [topology, ...proxiedNear(topology.object, 'folder', context)];
  return near.find((each) => each.containers?.some(hasCa) && !hasHostPath(each.object))?.object;
}

/** In a chart's values, the key of the component whose variables a setting is in, and the map of all components. */
function componentOf({ place }: ProxySetting): { key: string | number; value: unknown } | undefined {
  const around = ancestorsOf(place);
  const at = around.findIndex(({ key }) => /env(Vars)?$/i.test(String(key)));
  return at < 0 || /^(global|common|defaults?)$/.test(String(around[at + 1]?.key)) ? undefined : around[at + 1];
}

/** Whether a chart's values mount a CA for other components with a proxy, and nothing else in them may give one. */
function isLeftOut(setting: ProxySetting, { settings, object }: Topology): boolean {
  const own = componentOf(setting);
  const others = settings
    .flatMap((each) => componentOf(each) ?? [])
    .flatMap(({ key, value }) => (value === own?.value && key !== own?.key ? [valueAt(value, [key])] : []));
  const mounts = stringsIn(others).some(([path, text]) => path.at(-1) === 'mountPath' && AMONG_ROOTS.test(text));
  const withoutOthers = (_: string, value: unknown): unknown => (others.includes(value) ? undefined : value);
  return mounts && !hasHostPath(others) && !givesCa(JSON.parse(JSON.stringify(rootOf(object), withoutOthers)));
}

/** Another patch of the same kustomization may mount the CA. */
function isPatchedIn(object: Manifest, inventory: Inventory): boolean {
  const mountsCa = (each: Manifest): unknown =>
    inventory.mergingOf(each) && givesCa(JSON.stringify(each).match(/mountPath\W+[\w/.-]+/g));
  const sites = (): Set<string> => new Set(inventory.objects.filter(mountsCa).map((each) => inventory.siteOf(each)));
  return !!inventory.mergingOf(object) && remembered(inventory, 'patches in a CA', sites).has(inventory.siteOf(object));
}

function mayHaveCa(container: Container): boolean {
  const { object, path, environment, mounts } = container;
  const isMounted = mounts.some(({ files }) => [...files.values()].some(holdsCertificate));
  const own = [valueAt(object, path), [...environment.variables.keys()], valueAt(object, ['spec', 'patches'])];
  const isBuild = valueAt(object, ['spec', 'mountTrustedCA']) === true;
  return isMounted || isBuild || environment.partial || isSkipped(container) || givesCa(own);
}

/** The settings that have no sign of a CA around them, in groups that would share one. */
function withoutCa(topology: Workload): (readonly ProxySetting[])[] {
  const { object, parts, settings, trust, role, containers } = topology;
  if (containers) return containers.filter((each) => !mayHaveCa(each)).map((each) => each.settings);
  if (trust.length > 0 || ['ConfigMap', 'Secret', TEXT_FILE].includes(kindOf(object))) return [];
  if (role === 'cluster') return GIVES_NODES_CA.test(JSON.stringify([object, ...parts])) ? [] : [settings];
  const ofPods = settings.filter((each) => 'audience' in each && each.audience === 'pods' && !each.isFragment);
  return givesCa(rootOf(object)) ? ofPods.filter((each) => isLeftOut(each, topology)).map((each) => [each]) : [ofPods];
}

/** Where each kind takes the CA. */
const FIXES: Readonly<Record<string, string>> = {
  Proxy: 'Name a ConfigMap with the CA in spec.trustedCA.',
  HostedCluster: 'Name a ConfigMap with the CA in spec.configuration.proxy.trustedCA and spec.additionalTrustBundle.',
  InfraEnv: 'Put the CA into spec.additionalTrustBundle.',
  AgentClusterInstall: 'Put the CA into additionalTrustBundle in its install-config overrides.',
  InstallConfig: 'Put the CA into additionalTrustBundle.',
};

const ON_NODES = "Add the CA to the nodes' trust store before the container runtime starts.";
const IN_POD = 'Mount the CA under /etc/ssl/certs, or name it in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS.';
const ON_OPENSHIFT = `Mount a ConfigMap with the label ${INJECT_LABEL}: "true" at /etc/pki/ca-trust/extracted/pem, as tls-ca-bundle.pem.`;

export const missingCa: Rule = {
  id: 'missing-ca',
  summary:
    "A cluster or a container uses a proxy whose CA is in the input, but is not given that CA. Pods do not inherit their node's CAs.",
  remedy:
    "Give it the proxy's CA. If its image has the CA already, or the proxy does not inspect its traffic, acknowledge this.",
  check(topology, context) {
    const [{ role, object }, { inventory }] = [topology, context];
    const [first, ref] = [topology.settings.find((each) => each.httpsProxy), topology.ref ?? inventory.refTo(object)];
    const proof = first && evidenceFor(topology, first, context);
    const inValues = role === 'settings' && topology.settings.some((each) => isLeftOut(each, topology));
    const sibling = first && role === 'workload' ? siblingWithCa(topology, first, context) : undefined;
    const evidence = proof ?? (inValues ? object : sibling);
    if (
      !first ||
      !evidence ||
      (role !== 'cluster' && (isInjected(/mountPath|SSL_CERT/, context) || isPatchedIn(object, inventory)))
    )
      return [];
    const forPod = ['Proxy', 'HostedCluster'].includes(kindOf(evidence)) ? ON_OPENSHIFT : IN_POD;
    const fix =
      role === 'cluster'
        ? (stringAt(FIXES, [ref.kind]) ?? ON_NODES)
        : `${forPod} If the image has the CA already, acknowledge this.`;
    const shows = proof ? 'shows that the proxy has one' : 'mounts a CA for another container that uses it';
    const settings = withoutCa(topology).flatMap(
      (own) => own.find((each) => each.httpsProxy && hostOf(each) === hostOf(first)) ?? [],
    );
    return settings.map(({ label, place }): Problem => {
      const message = `${role === 'workload' || inValues ? `In ${formatRef(ref)}, ${label}` : formatRef(ref)} uses the proxy, but is not given its CA. ${evidence === object ? 'It' : formatRef(inventory.refTo(evidence))} ${shows}, so TLS connections that the proxy re-signs fail with "certificate signed by unknown authority".`;
      return { id: 'not-given', data: { setting: label }, severity: 'warning', message, fix, place };
    });
  },
};
