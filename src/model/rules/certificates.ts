/** The rules on the CAs that a cluster or a workload is told to trust. */
import { certificatesIn, isHidden, isPublicBundle, type Rule, type Trust } from '..';
import { type Certificate, day, parsePem } from '../../core/certificates';
import { dataKeys, dataOf, formatRef, type Problem, refOf } from '../../core/documents';
import { count, type Message, quote, series, valueAt } from '../../core/values';

function missingKey({ holder, key = '', pem, keyIsFixed, isFilledLater }: Trust): Problem[] {
  if (!holder || pem || isFilledLater) return [];
  const keys = dataKeys(holder);
  const [only] = keys;
  const holdsCa =
    only !== undefined && keys.length === 1 && parsePem(dataOf(holder, only)?.value ?? '').certificates.length > 0;
  const place = { object: holder, path: holdsCa && valueAt(holder, ['data', only]) ? ['data', only] : ['data'] };
  const others = keys.length > 0 ? `, only ${series(keys.slice(0, 5).map(quote))}` : '';
  const message = `${formatRef(refOf(holder))} has nothing under the key ${quote(key)}${others}, so the CA is never trusted.`;
  const fix = `Put the certificates under ${key}.`;
  const edits = keyIsFixed && place.path.length === 2 ? [{ kind: 'rename-key', place, key } as const] : undefined;
  return [{ id: 'missing-key', data: { key }, severity: 'error', message, fix, place, edits }];
}

export const caKey: Rule = {
  id: 'ca-key',
  summary: "A CA's ConfigMap or Secret is in the input, but has nothing under the key that is read.",
  remedy: 'Use the key that the finding names.',
  check: ({ trust }) => trust.flatMap(missingKey),
};

function validateBundle(trust: Trust): Problem[] {
  const { pem, encoding } = trust;
  if (!pem || isHidden(trust)) return [];
  const { place, value } = pem;
  const { certificates, faults, readableByGo } = parsePem(value);
  const problems = faults.map((error): Problem => ({
    ...error,
    severity: certificates.length > 0 && error.id !== 'private-key' ? 'warning' : 'error',
    message: `The CA bundle ${error.message}`,
    fix: encoding && !value.includes('-----BEGIN') ? `Store the PEM as ${encoding}.` : error.fix,
    place,
  }));
  if (!readableByGo) {
    const message =
      'The BEGIN and END markers of the CA bundle are not on lines of their own, so Go finds no certificate there.';
    const fix = 'Use a literal block (|) and keep the line breaks.';
    problems.push({ id: 'lost-line-breaks', severity: 'error', message, fix, place });
  }
  for (const { name, isCa, hasNegativeSerial } of isPublicBundle(certificates) ? [] : certificates) {
    const common = { data: { certificate: name }, place };
    if (!isCa) {
      const message = `The certificate ${quote(name)} is not a CA, so nothing that a proxy signs is trusted through it.`;
      problems.push({ ...common, id: 'not-a-ca', severity: 'warning', message, fix: 'Use the CA that issued it.' });
    }
    // x509negativeserial in Go's doc/godebug.md. AppendCertsFromPEM passes over what does not parse.
    if (hasNegativeSerial) {
      const message = `The certificate ${quote(name)} has a negative serial number, so programs built with Go 1.23 or later, such as containerd, do not trust it.`;
      const fix =
        'Have the CA issued again with a positive serial number, or set GODEBUG=x509negativeserial=1 for every Go program and acknowledge this.';
      problems.push({ ...common, id: 'negative-serial', severity: 'error', message, fix });
    }
  }
  return problems;
}

export const caContent: Rule = {
  id: 'ca-content',
  summary:
    'A CA bundle does not decode, has the wrong number of base64 encodings, or holds a private key, a certificate that is not a CA, or one that Go or Python refuses.',
  remedy: "Store the proxy's CA certificates as PEM, in the encoding that the platform expects.",
  checksPatches: true,
  check: ({ trust }) => trust.flatMap(validateBundle),
};

/** Time enough to roll a fleet twice: once to add the new CA, and once to drop the old. */
const WARNING_DAYS = 90;
const DAY = 24 * 60 * 60 * 1000;

/** The message continues a sentence whose subject is the certificate. */
function validateDates({ notAfter, notBefore }: Certificate, now: Date, noneLeft: boolean): Message | undefined {
  if (notAfter < now) {
    const consequence = noneLeft ? ', and no valid one is left, so nothing that the proxy signs is trusted' : '';
    const fix = noneLeft ? "Use the proxy's current CA." : 'Remove it from the bundle.';
    return { id: 'expired', message: `expired on ${day(notAfter)}${consequence}.`, fix };
  }
  if (notBefore > now) {
    const fix = 'Keep the current CA in the bundle until then.';
    return { id: 'not-yet-valid', message: `is not valid before ${day(notBefore)}.`, fix };
  }
  const days = Math.ceil((notAfter.getTime() - now.getTime()) / DAY);
  if (!(days <= WARNING_DAYS)) return undefined;
  const fix = 'Make sure that the bundle also has the new CA. Remove this one once the proxy has switched to it.';
  return { id: 'expires-soon', message: `expires on ${day(notAfter)}, in ${count(days, 'day')}.`, fix };
}

const caExpiry: Rule = {
  id: 'ca-expiry',
  summary: `A trusted certificate has expired, is not valid yet, or expires within ${WARNING_DAYS} days.`,
  remedy: 'Trust both the old CA and the new one, switch the proxy to the new one, and then remove the old one.',
  checksPatches: true,
  check({ trust }, { now }) {
    const noneLeft = !trust.some(isHidden) && certificatesIn(trust).every(({ notAfter }) => notAfter < now);
    return trust.flatMap(({ pem }) => {
      const certificates = pem ? parsePem(pem.value).certificates : [];
      return certificates.flatMap((certificate): Problem[] => {
        const invalid = validateDates(certificate, now, noneLeft);
        if (!pem || !invalid) return [];
        const data = { certificate: certificate.name, fingerprint: certificate.fingerprint };
        // Among the public roots some are always about to expire, and the proxy's own cannot be told from them.
        const severity = isPublicBundle(certificates) ? 'info' : noneLeft ? 'error' : 'warning';
        const message = `The certificate ${quote(certificate.name)} ${invalid.message}`;
        return [{ ...invalid, data, severity, message, place: pem.place }];
      });
    });
  },
};

export const CERTIFICATE_RULES = [caKey, caContent, caExpiry];
