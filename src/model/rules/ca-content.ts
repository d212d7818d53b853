import { isHidden, isPublicBundle, type Rule, type Trust } from '..';
import { parsePem } from '../../core/certificates';
import type { Problem } from '../../core/documents';
import { quote } from '../../core/values';

function checkTrust(trust: Trust): Problem[] {
  const { pem, encoding } = trust;
  if (!pem || isHidden(trust)) return [];
  const { place, value } = pem;
  const { certificates, faults, readableByGo } = parsePem(value);
  const problems = faults.map(({ id, message, fix }): Problem => ({
    severity: certificates.length > 0 && id !== 'private-key' ? 'warning' : 'error',
    message: `The CA bundle ${message}`,
    fix: encoding && !value.includes('-----BEGIN') ? `Store the PEM as ${encoding}.` : fix,
    place,
  }));
  if (!readableByGo) {
    const message =
      'The BEGIN and END markers of the CA bundle are not on lines of their own, so Go finds no certificate there.';
    problems.push({ severity: 'error', message, fix: 'Use a literal block (|) and keep the line breaks.', place });
  }
  for (const { name, isCa, hasNegativeSerial } of isPublicBundle(certificates) ? [] : certificates) {
    const message = `The certificate ${quote(name)} is not a CA, so nothing that a proxy signs is trusted through it.`;
    if (!isCa) problems.push({ severity: 'warning', message, fix: 'Use the CA that issued it.', place });
    // x509negativeserial in Go's doc/godebug.md. AppendCertsFromPEM passes over what does not parse.
    if (hasNegativeSerial)
      problems.push({
        severity: 'error',
        message: `The certificate ${quote(name)} has a negative serial number, so programs built with Go 1.23 or later, such as containerd, do not trust it.`,
        fix: 'Have the CA issued again with a positive serial number, or set GODEBUG=x509negativeserial=1 for every Go program and acknowledge this.',
        place,
      });
  }
  return problems;
}

export const caContent: Rule = {
  id: 'ca-content',
  summary:
    'A CA bundle does not decode, is encoded too often or too seldom, or holds a private key or a certificate that is no CA.',
  remedy: "Store the proxy's CA certificates as PEM, in the encoding that the platform expects.",
  judgesParts: true,
  check: ({ trust }) => trust.flatMap(checkTrust),
};
