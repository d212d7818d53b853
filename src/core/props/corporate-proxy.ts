import { unescape } from 'node:querystring';
import * as z from 'zod';
import { CaBundle } from '../certificates';
import {
  asciiName,
  hasPassword,
  originOf,
  percentEncode,
  showUrl,
  sortEntries,
  splitProxyUrl,
  validateProxyUrl,
  withUserinfo,
} from '../network';
import { hasPlaceholder, InputError, isMap, type Message, quote, unique } from '../values';
import { parsePropsOrThrow } from './parse-props';
import { reference } from './objects';
import { entries, parsed, type PropsOf, report, spelledLike } from './schema';

function parseProxyUrl(url: string): string | Message {
  const { scheme, userinfo, host, rest } = splitProxyUrl(url);
  const shown = showUrl(url);
  const because = (id: string, why: string, fix: string): Message => ({ id, message: `${quote(shown)} ${why}.`, fix });
  if (!scheme) return because('url-no-scheme', 'has no scheme', `Write ${quote(`http://${shown}`)}.`);
  if (scheme !== 'http' && scheme !== 'https')
    return because('url-not-http', 'is not an HTTP proxy', 'Use a URL that starts with http://.');
  const fault = validateProxyUrl(url);
  if (fault) return fault;
  if (rest !== '' && rest !== '/') return because('url-path', 'has a path', 'Remove everything after the port.');
  const bare = withUserinfo(url, undefined);
  return withUserinfo(/^[ -~]*$/.test(host) ? bare : bare.replace(host, asciiName(host)), userinfo);
}

/** Beside the forms that `hasPlaceholder` knows: a name in brackets, after a `$`, or in capitals. */
const OTHER_PLACEHOLDER = /:([({].+[)}]|\$[a-z_]+|[A-Z_]*PASS[A-Z_]*)$/;

function parsePlaceholder(text: string): string | Message {
  const fix = 'Write what your secret tool replaces, on one line, such as <path:secret/data/proxy#login>.';
  if (!/^[^\p{Cc}]+$/u.test(text)) return { id: 'not-a-placeholder', message: 'This is not a placeholder.', fix };
  if (!hasPassword(`${text}@proxy`) || OTHER_PLACEHOLDER.test(text)) return text;
  return { id: 'login-as-placeholder', message: 'This is a real login, and not a placeholder for one.', fix };
}

export const proxyUrl = parsed(parseProxyUrl);

export const caBundle = z.custom<CaBundle>((value) => value instanceof CaBundle, {
  message: 'This is not a CaBundle.',
  params: { id: 'wrong-type', fix: 'Use CaBundle.fromFile(path), CaBundle.fromPem(text) or CaBundle.existing(name).' },
});

const revisionLabel = spelledLike('2027-01, with letters, digits, dots and hyphens', 'a revision', /^\w[\w.-]{0,62}$/);

export const revisionShape = {
  /**
   * Any label for the current password, such as `2027-01`. Changing it replaces the nodes and pods that hold the login.
   * @default none, so a new password in a Secret reaches only the nodes and pods that start later
   */
  revision: z.union([revisionLabel, z.int().min(0)]).optional(),
};

export const secretCredentials = z.strictObject({
  /** Your own Secret. Its keys `HTTP_PROXY` and `HTTPS_PROXY` (for kubeadm, `proxy.env`) hold the URLs with the login. */
  secretName: reference,
  /**
   * Hosted clusters and hubs cannot refer to a Secret. This wraps each in an ACM Policy, which fills in the login from the Secret's key `login`.
   * @default none, so hosted clusters and hubs refuse `secretName`
   */
  // eslint-disable-next-line no-restricted-syntax -- a value that users type
  deliver: z.literal('acm-policy').optional(),
  ...revisionShape,
});

export const placeholderCredentials = z.strictObject({
  /** Text that is written into the URL instead of `user:password`, for a tool such as Vault to replace. */
  placeholder: parsed(parsePlaceholder),
  ...revisionShape,
});

export const passwordCredentials = z.strictObject({
  /** The user name in plain text. It is percent-encoded for you. */
  username: z.string().min(1),
  /** The password in plain text. It is written into the output, so you must acknowledge `exposed-credentials`. */
  password: z.string().min(1),
  ...revisionShape,
});

export const corporateProxyShape = {
  /** The proxy for plain HTTP, such as `http://proxy.example.com:8080`. */
  httpProxy: proxyUrl,
  /**
   * The proxy for HTTPS. The scheme says how to talk to the proxy, so it is nearly always `http://`.
   * @default httpProxy
   */
  httpsProxy: proxyUrl.optional(),
  /**
   * The site's own domains, hosts and CIDRs. The entries that a cluster needs are added for you. A comma-separated string works too.
   * @default none
   */
  noProxy: entries.optional(),
  /**
   * The CA of a proxy that re-signs TLS.
   * @default the proxy passes TLS through
   */
  trustedCa: caBundle.optional(),
  /**
   * The proxy's login.
   * @default none
   */
  credentials: z.union([passwordCredentials, secretCredentials, placeholderCredentials]).optional(),
};

export const corporateProxySchema = z.strictObject(corporateProxyShape).superRefine((props, context) => {
  const logins = [props.httpProxy, props.httpsProxy ?? props.httpProxy].map((url) => splitProxyUrl(url).userinfo);
  if (logins[0] !== logins[1] || (props.credentials && logins[0] !== undefined)) {
    const fix = 'Take the login out of the URLs, and give it once, in credentials.';
    report(context, { id: 'several-logins', message: 'The proxy has more than one login.', fix }, ['credentials']);
  }
});

/** Props of `CorporateProxy`. */
export interface CorporateProxyProps extends PropsOf<typeof corporateProxySchema> {}

/** `userinfo` is ready to stand before the `@` of a URL. */
export type Credentials = { readonly revision?: string } & (
  | { readonly kind: 'secret'; readonly secretName: string; readonly byPolicy?: boolean }
  | { readonly kind: 'placeholder' | 'password'; readonly userinfo: string }
);

// Kept beside the value and not in it, so that logging or serialising a proxy gives no password away.
const logins = new WeakMap<CorporateProxy, Credentials>();

/** A spread copies this key, and so can be told from props. */
const INSTANCE = Symbol('CorporateProxy');

function toCredentials({ credentials, httpProxy }: z.output<typeof corporateProxySchema>): Credentials | undefined {
  if (!credentials) {
    const { userinfo } = splitProxyUrl(httpProxy);
    if (!userinfo) return undefined;
    if (hasPlaceholder(userinfo)) return { kind: hasPassword(httpProxy) ? 'password' : 'placeholder', userinfo };
    const parts = /^([^:]*):(.*)$/s.exec(userinfo)?.slice(1) ?? [userinfo];
    return { kind: 'password', userinfo: parts.map((part) => percentEncode(unescape(part))).join(':') };
  }
  if ('secretName' in credentials)
    return { kind: 'secret', secretName: credentials.secretName, byPolicy: credentials.deliver !== undefined };
  if ('placeholder' in credentials) return { kind: 'placeholder', userinfo: credentials.placeholder };
  return { kind: 'password', userinfo: [credentials.username, credentials.password].map(percentEncode).join(':') };
}

/** A site's proxy: validated, immutable, and shared between clusters and workloads. */
export class CorporateProxy {
  /** As typed, less any login. */
  readonly httpProxy: string;
  /** As typed, less any login. */
  readonly httpsProxy: string;
  /** The site's own entries, normalised and in the canonical order. */
  readonly noProxy: readonly string[];
  readonly trustedCa: CaBundle | undefined;

  constructor(props: CorporateProxyProps) {
    if (isMap(props) && INSTANCE in props)
      throw new InputError(
        'A CorporateProxy cannot be copied with a spread, which would lose its login. Use proxy.with({ ... }) instead.',
      );
    const parsedProps = parsePropsOrThrow('CorporateProxy', corporateProxySchema, props);
    this.httpProxy = withUserinfo(parsedProps.httpProxy, undefined);
    this.httpsProxy = withUserinfo(parsedProps.httpsProxy ?? parsedProps.httpProxy, undefined);
    this.noProxy = Object.freeze(sortEntries(unique(parsedProps.noProxy ?? [])));
    this.trustedCa = parsedProps.trustedCa;
    const credentials = toCredentials(parsedProps);
    const revision = parsedProps.credentials?.revision?.toString();
    if (credentials) logins.set(this, { ...credentials, revision });
    Object.freeze(Object.assign(this, { [INSTANCE]: true }));
  }

  /**
   * A copy with some props replaced, and without those that are given as `undefined`. With another proxy's URL it keeps
   * the entries and the CA, but neither `httpsProxy` nor the login.
   */
  with(changes: Partial<CorporateProxyProps>): CorporateProxy {
    const { httpProxy = this.httpProxy } = changes;
    const hasMoved = typeof httpProxy !== 'string' || originOf(httpProxy) !== originOf(this.httpProxy);
    const httpsProxy = hasMoved || this.httpsProxy === this.httpProxy ? undefined : this.httpsProxy;
    const { noProxy, trustedCa } = this;
    const copy = new CorporateProxy({ httpsProxy, noProxy, trustedCa, ...changes, httpProxy });
    const known = [this.httpProxy, this.httpsProxy].map(originOf);
    const isSame = [copy.httpProxy, copy.httpsProxy].every((url) => known.includes(originOf(url)));
    const login = logins.get(this);
    if (login && isSame && !('credentials' in changes) && !logins.has(copy)) logins.set(copy, login);
    return copy;
  }
}

export const corporateProxy = z.custom<CorporateProxy>((value) => value instanceof CorporateProxy, {
  message: 'This is not a CorporateProxy.',
  params: { id: 'wrong-type', fix: "Pass new CorporateProxy({ httpProxy: 'http://proxy.example.com:8080' })." },
});

export function credentialsOf(proxy: CorporateProxy): Credentials | undefined {
  return logins.get(proxy);
}

/** For a login that stands in the URLs, and so has no `credentials` to say it. */
export function setRevision(proxy: CorporateProxy, revision: string | number): void {
  const login = logins.get(proxy);
  if (login) logins.set(proxy, { ...login, revision: String(revision) });
}

/** The two URLs as a client needs them: with the login, unless that is in the user's own Secret. */
export function urlsOf(proxy: CorporateProxy): { httpProxy: string; httpsProxy: string } {
  const credentials = logins.get(proxy);
  const userinfo = credentials?.kind === 'secret' ? undefined : credentials?.userinfo;
  return { httpProxy: withUserinfo(proxy.httpProxy, userinfo), httpsProxy: withUserinfo(proxy.httpsProxy, userinfo) };
}
