/** One rule for what uses a proxy that re-signs TLS, and is not given its CA. */
import { dataKeys, formatRef, type Manifest, nameOf, namespaceOf, type Problem, rootOf } from '../core/documents';
import { hostIn } from '../core/network';
import { remembered, stringAt, valueAt } from '../core/values';
import {
  certificatesIn,
  isPublicBundle,
  isProxied,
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
import { isSkipped } from './workload/pods';
import type { WorkloadTopology } from './workload/read';

/** A CA may be a registry's or an internal server's, unless its name, its field or its subject says whose it is. */
export const INTERCEPTORS = 'mitm|zscaler|netskope|forcepoint|fortigate|squid|intercept|inspection';
const OF_PROXY = new RegExp(`(?<!(front|oauth2?|rbac|kube|ha|auth|reverse)-?)proxy|${INTERCEPTORS}`, 'i');

/** Any of these in a container, in values or in a machine's configuration may be how it gets a CA, or does without. */
const GIVES_CA =
  /(?<![a-z])(cas?|crt|pem|pki|ssl)(?![a-z])|(?<!serving-|webhook-|"|-)cert(?!-manager)|-certs?"|"certs?"|trust|insecure|skip.?(tls.?)?verify|REJECT_UNAUTH|curl (\S+ )*-\w*k/i;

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

/** What shows that the proxy of a setting re-signs TLS. */
function evidenceFor({ object, role }: Topology, setting: ProxySetting, context: RuleContext): Manifest | undefined {
  const { inventory, topologies } = context;
  const proxy = hostOf(setting);
  const sharesProxy = ({ settings }: Topology): boolean =>
    proxy !== undefined && settings.some((each) => hostOf(each) === proxy);
  const trustsProxy = (each: Topology): boolean => each.trust.some(isOfProxy);
  const near = proxiedNear(object, 'folder', context);
  const inFolder = remembered(near, `trusts ${proxy}`, () =>
    near.find((each) => sharesProxy(each) && trustsProxy(each)),
  );
  if (inFolder) return inFolder.object;
  // Further away it counts only if no cluster does without, as a proxy may inspect some networks and not others.
  const [ofClusters] = [proxiedNear(object, 'parent', context), topologies].flatMap((scope) =>
    remembered(scope, `all trust ${proxy}`, () => {
      const clusters = scope.filter((each) => each.role === 'cluster' && sharesProxy(each));
      return clusters.every(trustsProxy) ? clusters.slice(0, 1).map((each) => each.object) : [];
    }),
  );
  const holders = remembered(inventory, 'proxy CAs', () =>
    ['ConfigMap', 'Secret']
      .flatMap((kind) => inventory.ofType(kind))
      .filter((holder) =>
        dataKeys(holder).some((key) => {
          const trust = trustIn(holder, key, { object: holder, path: [] });
          return (
            certificatesIn([trust]).some(({ isCa }) => isCa) &&
            isOfProxy(trust) &&
            !dataKeys(holder).includes('tls.key')
          );
        }),
      ),
  );
  const isNear = (holder: Manifest): boolean =>
    inventory.siteOf(holder) === inventory.siteOf(object) ||
    (role !== 'cluster' &&
      holders.length === 1 &&
      namespaceOf(holder) !== undefined &&
      namespaceOf(holder) === namespaceOf(object));
  const squids = squidConfigs(inventory);
  const bumping =
    squids.length === 1 ? squids.find((each) => /^\s*ssl_bump\s+bump\b/m.test(String(each.content))) : undefined;
  return ofClusters ?? holders.find(isNear) ?? bumping;
}

/** The settings for HTTPS that have no sign of a CA around them, and what to call each. */
function withoutCa(
  topology: Topology & Partial<WorkloadTopology>,
  { inventory }: RuleContext,
): [ProxySetting, string][] {
  const { object, parts, settings, trust, role, containers } = topology;
  const overHttps = (all: readonly ProxySetting[]): ProxySetting[] => all.filter((each) => each.httpsProxy).slice(0, 1);
  const name = formatRef(inventory.refTo(object));
  // Another patch of the same kustomization may mount it.
  const merged = inventory.mergingOf(object)
    ? inventory.objects.filter(
        (each) =>
          inventory.siteOf(each) === inventory.siteOf(object) && (inventory.mergingOf(each) ?? each === rootOf(object)),
      )
    : [];
  if (
    merged.some(
      (each) => /mountPath/.test(JSON.stringify(each)) && givesCa(JSON.stringify(each).match(/mountPath\W+[\w/.-]+/g)),
    )
  )
    return [];
  if (containers)
    return containers
      .filter(
        (each) =>
          !each.environment.partial &&
          !isSkipped(each) &&
          !each.mounts.some(({ files }) => certificatesIn([...files.values()]).length > 0),
      )
      .filter(
        (each) =>
          !givesCa([
            valueAt(each.object, each.path),
            [...each.environment.variables.keys()],
            valueAt(object, ['spec', 'mountTrustedCA']) && 'trust',
            valueAt(object, ['spec', 'patches']),
          ]),
      )
      .flatMap((each) =>
        overHttps(each.settings).map((setting): [ProxySetting, string] => [setting, `In ${name}, ${each.label}`]),
      );
  const own =
    role === 'cluster'
      ? settings
      : settings.filter((each) => 'audience' in each && each.audience === 'pods' && !each.isFragment);
  const isData = ['ConfigMap', 'Secret', 'TextFile'].includes(String(object.kind));
  const hasSign =
    role === 'cluster'
      ? /BEGIN CERT|ca-(certificates|trust)|trust|ca_?cert|certs\.d/i.test(JSON.stringify([object, ...parts]))
      : givesCa(rootOf(object));
  return trust.length > 0 || isData || hasSign ? [] : overHttps(own).map((setting) => [setting, name]);
}

/** Where each kind takes the CA. */
const FIXES: Readonly<Record<string, string>> = {
  Proxy: 'Name a ConfigMap with the CA in spec.trustedCA.',
  HostedCluster: 'Name a ConfigMap with the CA in spec.configuration.proxy.trustedCA and spec.additionalTrustBundle.',
  InfraEnv: 'Put the CA into spec.additionalTrustBundle.',
  AgentClusterInstall: 'Put the CA into additionalTrustBundle in its install-config overrides.',
  InstallConfig: 'Put the CA into additionalTrustBundle.',
};

export const missingCa: Rule = {
  id: 'missing-ca',
  summary:
    "A cluster or a container uses a proxy whose CA is in the input, but is not given that CA. Pods do not inherit their node's CAs.",
  remedy:
    "Give it the proxy's CA. If its image has the CA already, or the proxy does not inspect its traffic, acknowledge this.",
  check(topology, context) {
    const { role, object } = topology;
    if (!isProxied(topology) || (role !== 'cluster' && isInjected(/mountPath|SSL_CERT/, context))) return [];
    return topology.settings
      .slice(0, 1)
      .flatMap(() => withoutCa(topology, context))
      .flatMap(([setting, who]): Problem[] => {
        const evidence = evidenceFor(topology, setting, context);
        if (!evidence) return [];
        const message = `${who} uses the proxy, but is not given its CA. ${formatRef(context.inventory.refTo(evidence))} shows that the proxy has one, so TLS connections that it re-signs fail with "certificate signed by unknown authority".`;
        const onOpenShift = `Mount a ConfigMap with the label ${INJECT_LABEL}: "true" at /etc/pki/ca-trust/extracted/pem, as tls-ca-bundle.pem.`;
        const forPod = ['Proxy', 'HostedCluster'].includes(String(evidence.kind))
          ? onOpenShift
          : 'Mount the CA under /etc/ssl/certs, or name it in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS.';
        const forCluster =
          stringAt(FIXES, [String(topology.ref?.kind)]) ??
          "Add the CA to the nodes' trust store before the container runtime starts.";
        const fix = role === 'cluster' ? forCluster : `${forPod} If the image has the CA already, acknowledge this.`;
        return [
          {
            id: 'not-given',
            data: { setting: setting.label },
            severity: 'warning',
            message,
            fix,
            place: setting.place,
          },
        ];
      });
  },
};
