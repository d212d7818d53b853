/** From 3.13, Python verifies with VERIFY_X509_STRICT, and no variable turns that off: create_default_context in Lib/ssl.py. */
import { type Certificate, lackedForStrict } from '../../core/certificates';
import type { Diagnostic } from '../../core/documents';
import { type Message, quote, series, stringAt } from '../../core/values';
import { isPublicBundle } from '../../model';
import type { ClientId } from '../../model/clients';
import type { ProxyRequest } from '../../model/writing';
import type { Container } from './read';

const isPython = (id: ClientId): boolean => id.startsWith('python-');

/** It runs Python, and its image's name shows no release before 3.13. */
export function runsStrictPython({ object, path, clients }: Container): boolean {
  const image = stringAt(object, [...path, 'image']) ?? '';
  return clients.ids.some(isPython) && !/python[:-]?(2|3\.?(\d|1[0-2]))\b/.test(image);
}

/** Some public roots lack an extension too, and the proxy's own cannot be told from them. */
export function refusedByPython(certificates: readonly Certificate[]): Message[] {
  return (isPublicBundle(certificates) ? [] : certificates).flatMap((certificate) => {
    const lacked = lackedForStrict(certificate);
    if (lacked.length === 0) return [];
    const message = `The CA ${quote(certificate.name)} has no ${series(lacked, 'or')} extension, so Python 3.13 and later trust nothing that it signs.`;
    const fix = `Have it issued again with ${series(lacked)}, or have the program clear ssl.VERIFY_X509_STRICT.`;
    return { id: 'strict-ca', data: { certificate: certificate.name }, message, fix };
  });
}

/** `named` are the user's `clients`. `isShown`: some container runs it. */
export function pythonLimits(
  { certificates }: ProxyRequest,
  named: readonly ClientId[] | undefined,
  isShown = false,
): Diagnostic[] {
  const isKnown = isShown || named?.some(isPython);
  if (named && !isKnown) return [];
  const common = { rule: 'ca-content', severity: isKnown ? 'warning' : 'info', prop: ['proxy', 'trustedCa'] } as const;
  return refusedByPython(certificates).map((message) => ({ ...message, ...common }));
}
