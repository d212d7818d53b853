import { localityOf } from '../../core/network';
import { series } from '../../core/values';
import type { Cause } from '../log/cause';

/** Who signed a certificate. */
export interface Issuer {
  readonly issuer: string;
  /** SHA-256, of the last certificate that was presented. */
  readonly fingerprint: string;
  /** Whose that one is: the issuer's own, or the host's if the issuer's was not sent. */
  readonly fingerprintOf: string;
}

interface Circumstances {
  readonly presented?: Issuer;
  /** It would meet a request for any host. */
  readonly isOfProxy?: boolean;
  readonly isSilence?: boolean;
  /** What to do, where the usual step for its cause would be wrong. */
  readonly next?: string;
}

/** Ends one request. Its message is a whole sentence, and holds nothing that the other side chose but a name or a number. */
export class Failure extends Error {
  constructor(
    readonly reason: Cause,
    message: string,
    readonly more: Circumstances = {},
  ) {
    super(message);
  }
}

export function codeOf(error: unknown): string {
  const { code, name } = error as NodeJS.ErrnoException;
  return typeof code === 'string' ? code : name;
}

const OTHER_LOGINS = ['Negotiate', 'Kerberos', 'NTLM', 'Digest'];

/** `offered` is the header Proxy-Authenticate. */
function loginRefusal(status: number, sentLogin: boolean, offered: string): Failure {
  const others = OTHER_LOGINS.filter((scheme) => new RegExp(`(^|,)\\s*${scheme}\\b`, 'i').test(offered));
  if (others.length > 0 && !/(^|,)\s*basic\b/i.test(offered))
    return new Failure('login-needed', `The proxy offers only logins by ${series(others)}, with status ${status}.`, {
      isOfProxy: sentLogin,
      next: 'Nodes can send only a Basic login. Ask for that, or for their addresses to need no login.',
    });
  return sentLogin
    ? new Failure('login-needed', `The proxy refused the login, with status ${status}.`, {
        isOfProxy: true,
        next: 'Check the user name and the password, and that the account is not locked.',
      })
    : new Failure('login-needed', `The proxy asks for a login, with status ${status}, and none was given.`);
}

/** What a proxy means by a status of its own. */
export function refusalOf(
  status: number,
  { host, port }: { host: string; port: number },
  sentLogin: boolean,
  offered: string,
): Failure {
  if (status === 407 || status === 401) return loginRefusal(status, sentLogin, offered);
  if (status < 500) return new Failure('denied-by-proxy', `The proxy refused it, with status ${status}.`);
  return localityOf(host, port) === 'internet'
    ? new Failure('not-proxy', `The proxy did not refuse it, but could not reach it: status ${status}.`)
    : new Failure(
        'missing-no-proxy',
        `The proxy could not reach it, with status ${status}. It looks like a host of the site, which should go direct.`,
      );
}
