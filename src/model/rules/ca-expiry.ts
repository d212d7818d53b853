import { certificatesIn, isHidden, isPublicBundle, type Rule } from '..';
import { type Certificate, day, parsePem } from '../../core/certificates';
import type { Problem, Severity } from '../../core/documents';
import { count, type Message, quote } from '../../core/values';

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
