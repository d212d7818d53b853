/** What is to be written into a cluster, and the list that follows from it. */
import { unescape } from 'node:querystring';
import { type CaBundle, canonicalCertificates, type Certificate, certificatesOf } from '../../core/certificates';
import { type Diagnostic, invalidProp, notWritten, untilAcknowledged } from '../../core/documents/diagnostic';
import type { Field, Manifest } from '../../core/documents/manifest';
import { destinationOf, originOf, splitProxyUrl, withUserinfo } from '../../core/network';
import { type CorporateProxy, type Credentials, credentialsOf, urlsOf } from '../../core/props/corporate-proxy';
import { sameJson, stringsIn } from '../../core/values';
import { evaluate } from '../evaluate';
import { deriveEntries } from '../no-proxy-list';
import { type Route, routesTo } from '../route';
import { isActive, type ProxySetting } from '../setting';
import { notYetTrusted, type Topology } from '../topology';
import { annotation, LOGIN_REVISION } from '../../core/documents';

/** The CAs that a cluster's nodes are to trust. */
export interface TrustRequest {
  /** The proxy's. */
  readonly certificates: readonly Certificate[];
  /** Those of mirrors and their like, which no pod needs for the proxy. */
  readonly furtherCertificates: readonly Certificate[];
  readonly existingCaName?: string;
  readonly trustedCaName?: string;
  readonly preventPruning: boolean;
}

export interface ProxyRequest extends TrustRequest {
  /** With the login, unless that is in the user's own Secret. */
  readonly httpProxy: string;
  readonly httpsProxy: string;
  readonly credentials?: Credentials;
  /** The user's own entries. */
  readonly ownRoutes: readonly Route[];
  readonly pinnedNoProxy?: string;
}

interface RequestProps {
  readonly additionalNoProxy?: readonly string[];
  readonly pinnedNoProxy?: string | readonly string[];
  readonly trustedCaName?: string;
  readonly preventPruning?: boolean;
  readonly additionalTrustedCa?: CaBundle;
}

export function ownRoutes(from: string, entries: readonly string[], prop: string): Route[] {
  const call = { from, purpose: prop, to: `what ${prop} names`, otherwise: 'it may not be reached' };
  return entries.flatMap((entry) => routesTo([destinationOf(entry)], { entry, severity: 'warning', ...call }));
}

export function trustRequestFor(proxyCa: CaBundle | undefined, props: RequestProps): TrustRequest {
  return {
    certificates: certificatesOf(proxyCa),
    furtherCertificates: certificatesOf(props.additionalTrustedCa),
    existingCaName: proxyCa?.existingName,
    trustedCaName: props.trustedCaName,
    preventPruning: props.preventPruning ?? true,
  };
}

export function requestFor(proxy: CorporateProxy, props: RequestProps, from = 'nodes'): ProxyRequest {
  const { httpProxy, httpsProxy } = urlsOf(proxy);
  return {
    httpProxy,
    httpsProxy,
    credentials: credentialsOf(proxy),
    ownRoutes: [
      ...ownRoutes(from, proxy.noProxy, 'proxy.noProxy'),
      ...ownRoutes(from, props.additionalNoProxy ?? [], 'additionalNoProxy'),
    ],
    pinnedNoProxy: typeof props.pinnedNoProxy === 'object' ? props.pinnedNoProxy.join(',') : props.pinnedNoProxy,
    ...trustRequestFor(proxy.trustedCa, props),
  };
}

export function allCertificates({ certificates, furtherCertificates }: TrustRequest): readonly Certificate[] {
  return furtherCertificates.length === 0
    ? certificates
    : canonicalCertificates([...certificates, ...furtherCertificates]);
}

export function validateCaBundles(proxyCa: CaBundle | undefined, further: CaBundle | undefined): Diagnostic[] {
  if (!further || (further.existingName ?? proxyCa?.existingName) === undefined) return [];
  const message =
    'A CA bundle that refers to an existing object cannot be used here, or be merged with another bundle.';
  const fix = "Give the certificates as files, or put these into the object that the proxy's trustedCa refers to.";
  return [invalidProp(['additionalTrustedCa'], { id: 'bundle-referred-to', message, fix })];
}

/** Two spellings of one login are the same to the proxy. */
function sameProxy(a: string, b: string): boolean {
  const loginOf = (url: string): unknown =>
    splitProxyUrl(url)
      .userinfo?.split(/:(.*)/s, 2)
      .map((part) => unescape(part));
  return originOf(a) === originOf(b) && sameJson(loginOf(a), loginOf(b));
}

/** The URLs to write. One that names the same proxy keeps its spelling, as any changed byte rolls nodes. */
export function urlsFor(existing: ProxySetting | undefined, request: ProxyRequest): [http: string, https: string] {
  const keep = (current: string | undefined, wanted: string): string =>
    current !== undefined && sameProxy(current, wanted) ? current : wanted;
  return [keep(existing?.httpProxy?.value, request.httpProxy), keep(existing?.httpsProxy?.value, request.httpsProxy)];
}

function names(object: Manifest, name: string): boolean {
  return stringsIn(object.spec).some(([, text]) => text === name);
}

/** Whether the URLs that a setting has are those of the request, with its login. */
export function hasUrls(setting: ProxySetting, { httpProxy, httpsProxy, credentials }: ProxyRequest): boolean {
  const isSame = (url: Field | undefined, wanted: string): boolean =>
    !url || sameProxy(credentials?.kind === 'secret' ? withUserinfo(url.value, undefined) : url.value, wanted);
  const hasLogin =
    credentials?.kind === 'secret'
      ? names(setting.place.object, credentials.secretName)
      : !(credentials && setting.hiddenUrls);
  return hasLogin && isSame(setting.httpProxy, httpProxy) && isSame(setting.httpsProxy, httpsProxy);
}

/** Whether a list covers all that `check` would give an error or a warning for, and all that the user has named. */
function suffices(setting: ProxySetting, routes: readonly Route[], { ownRoutes }: ProxyRequest): boolean {
  const needed = routes.filter(
    ({ way, severity, mayBePublic }) => way === 'direct' && severity !== 'info' && !mayBePublic,
  );
  return (
    isActive(setting) &&
    evaluate(setting, needed).every(({ verdict }) => verdict !== 'wrong') &&
    evaluate(setting, ownRoutes).every(({ goes }) => goes === 'direct')
  );
}

/**
 * The list to write. One that is there and suffices stays as it is; one that does not is added to at its end.
 * `literal` are entries that must be there as they are written, whatever else covers them.
 */
export function listFor(
  existing: ProxySetting | undefined,
  routes: readonly Route[],
  request: ProxyRequest,
  literal: readonly string[] = [],
): string {
  if (request.pinnedNoProxy !== undefined) return request.pinnedNoProxy;
  const wanted = [...routes, ...request.ownRoutes].filter(
    ({ way, destination }) => way === 'direct' && destination.kind !== 'unknown',
  );
  const text = existing?.noProxy.text ?? '';
  if (!existing) return deriveEntries(wanted, literal).join(',');
  const known = routes.filter(({ destination }) => destination.kind !== 'unknown');
  const isWhole = !existing.noProxy.incomplete || evaluate(existing, known).every(({ goes }) => goes === 'direct');
  if (isWhole && literal.length === 0 && suffices(existing, known, request)) return text;
  // A list that changes anyway also gets what the platform would add.
  const missing = evaluate({ ...existing, platformEntries: [] }, wanted).flatMap(({ route, entry }) =>
    entry === undefined ? route : [],
  );
  return [text, ...deriveEntries(missing, literal)].filter(Boolean).join(',');
}

/** For the platforms whose URLs can only stand in the cluster object. */
export function validateInlineLogin(request: ProxyRequest, platform: string): Diagnostic[] {
  if (request.credentials?.kind !== 'secret') return [];
  const fix = 'Use { placeholder } with a tool that fills it in, or { username, password }.';
  const message = `${platform} cannot take the proxy's login from a Secret.`;
  return [invalidProp(['proxy', 'credentials'], { id: 'secret-not-supported', data: { platform }, message, fix })];
}

export function caNotInInput(what: string): Diagnostic {
  const message = `The cluster trusts ${what}, which is not among the objects, so the proxy's CA cannot be added to it.`;
  const fix = 'Include that object, or set trustedCaName to have the CA written under that name.';
  return notWritten(['proxy', 'trustedCa'], { id: 'ca-not-in-input', data: { what }, message, fix });
}

/** A server's own certificate does for a mirror, but a proxy signs a new one for each host. */
export function validateProxyCa({ certificates }: TrustRequest): Diagnostic[] {
  if (certificates.length === 0 || certificates.some(({ isCa }) => isCa)) return [];
  const message = 'None of the certificates is a CA, so nothing that the proxy signs is trusted.';
  const fix = 'Use the CA that issued them.';
  const prop = ['proxy', 'trustedCa'];
  return [untilAcknowledged({ rule: 'ca-content', id: 'no-ca', severity: 'error', prop, message, fix })];
}

/** The output goes into Git, where a Secret hides no more than any other object. */
export const WRITTEN_PASSWORD: Diagnostic = {
  rule: 'exposed-credentials',
  id: 'password',
  severity: 'error',
  isUnsafe: true,
  message: "The proxy's password would be written into the output, which usually goes into Git.",
  fix: "Use { placeholder }, or { secretName } where the platform takes one. If the output is encrypted or never stored, set acknowledge: { 'exposed-credentials': 'the reason' }.",
  prop: ['proxy', 'credentials'],
};

export function validateNoPassword({ credentials }: ProxyRequest): Diagnostic[] {
  return credentials?.kind === 'password' ? [WRITTEN_PASSWORD] : [];
}

/**
 * Whether each setting of a cluster has this proxy, its CA, and every entry that something is known to need. Writing it
 * again could only add what is not worth a rollout, such as a precaution or the URL for plain HTTP.
 */
export function isAlreadyConfigured({ settings, trust, object }: Topology, request: ProxyRequest): boolean {
  const hasAll = (setting: ProxySetting): boolean => {
    const ownTrust = trust.filter(({ place }) => place.object === setting.place.object);
    return (
      (request.pinnedNoProxy === undefined
        ? suffices(setting, setting.routes, request)
        : request.pinnedNoProxy === setting.noProxy.text) &&
      hasUrls(setting, request) &&
      notYetTrusted(allCertificates(request), ownTrust).length === 0
    );
  };
  const active = settings.filter(isActive);
  const caName = request.existingCaName ?? request.trustedCaName;
  const namesCa = caName === undefined || active.every(({ place }) => names(place.object, caName));
  const revision = request.credentials?.revision;
  // Where a Secret hides the URLs, only what is written for the revision tells that they have moved.
  const isRevised = revision === annotation(object, LOGIN_REVISION)?.value && !active.some((each) => each.hiddenUrls);
  const hasRevision = revision === undefined || isRevised;
  return active.length > 0 && active.every(hasAll) && namesCa && hasRevision;
}
