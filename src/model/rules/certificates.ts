import { certificatesIn, isHidden, isPublicBundle, type Rule, type Trust } from '..';
import { type Certificate, day, parsePem } from '../../core/certificates';
import { dataKeys, dataOf, formatRef, type Problem, refOf, type Severity } from '../../core/documents';
import { count, type Message, quote, series, valueAt } from '../../core/values';

function missingKey({ holder, key = '', pem, keyIsFixed, isFilledLater }: Trust): Problem[] {
  if (!holder || pem || isFilledLater) return [];
  const keys = dataKeys(holder);
  const [only] = keys;
  const holdsCa =
    only !== undefined && keys.length === 1 && parsePem(dataOf(holder, only)?.value ?? '').certificates.length > 0;
  const place = { object: holder, path: holdsCa && valueAt(holder, ['data', only]) ? ['data', only] : ['data'] };
  return [
    {
      severity: 'error',
      message: `${formatRef(refOf(holder))} has nothing under the key ${quote(key)}${keys.length > 0 ? `, only ${series(keys.slice(0, 5).map(quote))}` : ''}, so the CA is never trusted.`,
      fix: `Put the certificates under ${key}.`,
      place,
      edits: keyIsFixed && place.path.length === 2 ? [{ kind: 'rename-key', place, key }] : undefined,
    },
  ];
}

export const caKey: Rule = {
  id: 'ca-key',
  summary: "A CA's ConfigMap or Secret is in the input, but has nothing under the key that is read.",
  remedy: 'Use the key that the finding names. ',
  check: ({ trust }) => trust.flatMap(missingKey),
};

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

/** Time enough to roll a fleet twice: once to add the new CA, and once to drop the old. */
const WARNING_DAYS = 90;
const DAY = 24 * 60 * 60 * 1000;

function verdictOn(
  { name, notAfter, notBefore }: Certificate,
  now: Date,
  noneLeft: boolean,
): (Message & { severity: Severity }) | undefined {
  const days = Math.ceil((notAfter.getTime() - now.getTime()) / DAY);
  const what = `The certificate ${quote(name)}`;
  if (notAfter < now) {
    return noneLeft
      ? {
          severity: 'error',
          message: `${what} expired on ${day(notAfter)}, and no valid one is left, so nothing that the proxy signs is trusted.`,
          fix: "Use the proxy's current CA.",
        }
      : { severity: 'warning', message: `${what} expired on ${day(notAfter)}.`, fix: 'Take it out of the bundle.' };
  }
  if (notBefore > now) {
    const message = `${what} is not valid before ${day(notBefore)}.`;
    return { severity: 'warning', message, fix: 'Keep the current CA in the bundle until then.' };
  }
  if (!(days <= WARNING_DAYS)) return undefined;
  const message = `${what} expires on ${day(notAfter)}, in ${count(days, 'day')}.`;
  const fix = 'Add its successor beside it now, and take it out once the proxy has switched.';
  return { severity: 'warning', message, fix };
}

export const caExpiry: Rule = {
  id: 'ca-expiry',
  summary: `A trusted certificate has expired, is not valid yet, or expires within ${WARNING_DAYS} days.`,
  remedy: 'Rotate: trust both the old CA and the new one, switch the proxy, then drop the old.',
  judgesParts: true,
  check({ trust }, { now }) {
    const noneLeft = !trust.some(isHidden) && certificatesIn(trust).every(({ notAfter }) => notAfter < now);
    return trust.flatMap(({ pem }) => {
      const certificates = pem ? parsePem(pem.value).certificates : [];
      return certificates.flatMap((certificate): Problem[] => {
        const verdict = verdictOn(certificate, now, noneLeft);
        // Among the public roots some are always about to expire, and the proxy's own cannot be told from them.
        return pem && verdict
          ? [{ ...verdict, severity: isPublicBundle(certificates) ? 'info' : verdict.severity, place: pem.place }]
          : [];
      });
    });
  },
};
