/** The faults of a hosted cluster's two CA fields. */
import { parsePem } from '../../../../core/certificates';
import { fieldAt, type Problem } from '../../../../core/documents';
import { stringAt } from '../../../../core/values';
import {
  certificatesIn,
  extend,
  isHidden,
  isProxied,
  notYetTrusted,
  type Rule,
  type Topology,
} from '../../../../model';
import { caContent } from '../../../../model/rules';
import { unusedCa } from '../../../shared/rules';
import { ADDITIONAL_CA, trustAt, TRUSTED_CA } from '../read';

function lacksProxyCa(topology: Topology): Problem[] {
  const bundle = trustAt(topology, ADDITIONAL_CA);
  const [seen] = bundle.filter((trust) => trust.pem && !isHidden(trust));
  const wanted = certificatesIn(trustAt(topology, TRUSTED_CA));
  if (!seen || !isProxied(topology) || wanted.length === 0 || notYetTrusted(wanted, bundle).length < wanted.length)
    return [];
  const message =
    "additionalTrustBundle has none of trustedCA's certificates, and openshift-apiserver is given only that bundle, so image imports through a proxy that re-signs TLS fail.";
  const fix = "Name a ConfigMap there that holds the proxy's CA too. That rolls the nodes.";
  return [{ severity: 'warning', message, fix, place: seen.place }];
}

/** The bundle may be only a registry's, and then all is well. */
function inOneField(topology: Topology): Problem[] {
  const additional = fieldAt(topology.object, ADDITIONAL_CA);
  if (!additional || !isProxied(topology) || stringAt(topology.object, TRUSTED_CA)) return [];
  const names = [additional.value, ...certificatesIn(topology.trust).map(({ name }) => name)];
  return [
    {
      severity: names.some((name) => /proxy/i.test(name)) ? 'warning' : 'info',
      message:
        "additionalTrustBundle does not reach the guest's injected bundles, so its operators do not trust a proxy that re-signs TLS.",
      fix: 'Name the ConfigMap in spec.configuration.proxy.trustedCA too.',
      place: additional.place,
    },
  ];
}

/** Builds get their further roots from the proxy's trustedCA, even where it has no URL. */
function forRegistryOnly({ object }: Topology): Problem[] {
  const name = fieldAt(object, ['spec', 'configuration', 'image', 'additionalTrustedCA', 'name']);
  if (!name || stringAt(object, TRUSTED_CA)) return [];
  const message =
    "image.additionalTrustedCA does not reach the guest's injected bundles, so builds and operators may not trust that registry.";
  const fix = 'Name a ConfigMap with the CA in spec.configuration.proxy.trustedCA too. It needs no proxy URL.';
  return [{ severity: 'warning', message, fix, place: name.place }];
}

function seams({ object, trust }: Topology): Problem[] {
  if (![TRUSTED_CA, ADDITIONAL_CA].every((path) => stringAt(object, path))) return [];
  return trust.flatMap(({ pem }): Problem[] => {
    if (!pem || pem.value.endsWith('\n') || parsePem(pem.value).certificates.length === 0) return [];
    const message =
      'The CA bundle does not end in a newline. HyperShift joins its two bundles without one, which destroys the certificates at the seam.';
    return [{ severity: 'warning', message, fix: 'End it with a newline: write | and not |-.', place: pem.place }];
  });
}

export const TRUST_RULES: readonly Rule[] = [
  extend(caContent, seams),
  {
    ...unusedCa,
    findsAbsentProxy: true,
    check: (topology) => [...inOneField(topology), ...lacksProxyCa(topology), ...forRegistryOnly(topology)],
  },
];
