import { parsePem } from '../core/certificates';
import type { Problem } from '../core/documents';
import { quote, stringAt } from '../core/values';
import { isHidden, isPublicBundle, type Rule, type Topology, type Trust } from '../model';
import { ADDITIONAL_CA, isHosted, TRUSTED_CA } from '../platforms/hypershift/read';

function checkTrust(trust: Trust, topology: Topology): Problem[] {
  const { pem, encoding } = trust;
  if (!pem || isHidden(trust)) return [];
  const { place, value } = pem;
  const { certificates, faults, readableByGo } = parsePem(value);
  const problems = faults.map(({ code, message, fix }): Problem => ({
    severity: certificates.length > 0 && code !== 'private-key' ? 'warning' : 'error',
    message: `The CA bundle ${message}`,
    fix: encoding && !value.includes('-----BEGIN') ? `Store the PEM as ${encoding}.` : fix,
    place,
  }));
  if (!readableByGo) {
    const message =
      'The BEGIN and END markers of the CA bundle are not on lines of their own, so Go finds no certificate there.';
    problems.push({ severity: 'error', message, fix: 'Use a literal block (|) and keep the line breaks.', place });
  }
  const joined = isHosted(topology) && [TRUSTED_CA, ADDITIONAL_CA].every((path) => stringAt(topology.object, path));
  if (joined && certificates.length > 0 && !value.endsWith('\n')) {
    const message =
      'The CA bundle does not end in a newline. HyperShift joins its two bundles without one, which destroys the certificates at the seam.';
    problems.push({ severity: 'warning', message, fix: 'End it with a newline: write | and not |-.', place });
  }
  const leaves = isPublicBundle(certificates) ? [] : certificates.filter(({ isCa }) => !isCa);
  return [
    ...problems,
    ...leaves.map(({ name }): Problem => ({
      severity: 'warning',
      message: `The certificate ${quote(name)} is not a CA, so nothing that a proxy signs is trusted through it.`,
      fix: 'Use the CA that issued it.',
      place,
    })),
  ];
}

export const caContent: Rule = {
  id: 'ca-content',
  summary:
    'A CA bundle does not decode, is encoded too often or too seldom, or holds a private key or a certificate that is no CA.',
  remedy: "Store the proxy's CA certificates as PEM, in the encoding that the platform expects.",
  check: (topology) => topology.trust.flatMap((trust) => checkTrust(trust, topology)),
};
