/** From a fleet file's `proxy` maps to CorporateProxy values. A thousand clusters share one, and its CA is read once. */
import { resolve } from 'node:path';
import { CaBundle, readCaParts } from '../core/certificates';
import { type Diagnostic, invalidProp } from '../core/documents';
import { hasPassword, withUserinfo } from '../core/network';
import {
  CorporateProxy,
  type CorporateProxyProps,
  corporateProxySchema,
  setRevision,
} from '../core/props/corporate-proxy';
import { parseProps } from '../core/props/parse-props';
import { isMap, type Json, memoize, type Path, stringAt, valueAt, withoutNulls } from '../core/values';
import { fleetProxySchema, pathsSchema } from './schema';

interface ResolvedProxy {
  /** With faults, a fallback, so that the clusters can still be checked. */
  readonly proxy: CorporateProxy;
  /** With paths from `proxy`. */
  readonly faults: readonly Diagnostic[];
}

const FALLBACK_PROXY = { httpProxy: 'http://proxy.invalid:3128' };

export function readCaFiles(
  paths: string | readonly string[],
  folder: string,
  prop: Path,
  faults: Diagnostic[],
): CaBundle | undefined {
  const files = [paths].flat().map((path) => resolve(folder, path));
  const found = readCaParts(files).flatMap((part) => part.faults);
  faults.push(...found.map((message) => invalidProp(prop, message)));
  return found.length > 0 ? undefined : CaBundle.fromFile(files);
}

function writtenPasswords(given: Json): Diagnostic[] {
  const urls = ['httpProxy', 'httpsProxy'].filter((key) => hasPassword(stringAt(given, [key]) ?? ''));
  const field = [['credentials', 'password']].filter((path) => valueAt(given, path) !== undefined);
  const message = 'A fleet file must not contain a password.';
  const fix = 'Put it in an environment variable, and name that in credentials: { username, passwordEnv }.';
  return [...urls.map((key) => [key]), ...field].map((prop) => invalidProp(prop, { id: 'password', message, fix }));
}

function fromEnvironment<Key extends string>(
  credentials: Record<Key, string>,
  key: Key,
  faults: Diagnostic[],
): string | undefined {
  const value = process.env[credentials[key]];
  if (value) return value;
  // What stands there may be the password itself, by mistake.
  const name = /^[A-Z_][A-Z0-9_]*$/.test(credentials[key]) ? ` ${credentials[key]}` : ' that this names';
  const fix = `Set it to the proxy's ${key === 'loginEnv' ? 'login' : 'password'}.`;
  const message = `The environment variable${name} is not set.`;
  faults.push(invalidProp(['credentials', key], { id: 'unset-variable', message, fix }));
  return undefined;
}

function resolveProxy(given: Json, folder: string): ResolvedProxy {
  const passwords = writtenPasswords(given);
  const parsed = parseProps(fleetProxySchema, given, FALLBACK_PROXY);
  const faults = [
    ...passwords,
    ...parsed.faults.filter(({ prop }) => passwords.length === 0 || prop?.[0] !== 'credentials'),
  ];
  const { trustedCa, credentials, ...rest } = parsed.props ?? {
    ...FALLBACK_PROXY,
    trustedCa: undefined,
    credentials: undefined,
  };

  let login: CorporateProxyProps['credentials'];
  if (credentials && 'passwordEnv' in credentials) {
    const password = fromEnvironment(credentials, 'passwordEnv', faults);
    if (password) login = { username: credentials.username, password, revision: credentials.revision };
  } else if (credentials && 'loginEnv' in credentials) {
    const userinfo = fromEnvironment(credentials, 'loginEnv', faults);
    rest.httpProxy = withUserinfo(rest.httpProxy, userinfo);
    if ('httpsProxy' in rest && rest.httpsProxy) rest.httpsProxy = withUserinfo(rest.httpsProxy, userinfo);
  } else if (credentials) {
    login = credentials;
  }
  const bundle = !trustedCa
    ? undefined
    : isMap(trustedCa)
      ? CaBundle.existing(trustedCa.existing)
      : readCaFiles(trustedCa, folder, ['trustedCa'], faults);
  const props = withoutNulls({ ...rest, trustedCa: bundle, credentials: login });
  const last = parseProps(corporateProxySchema, props).faults;
  const proxy = new CorporateProxy(last.length > 0 || passwords.length > 0 ? FALLBACK_PROXY : props);
  if (credentials && !login && credentials.revision !== undefined) setRevision(proxy, credentials.revision);
  return { proxy, faults: [...faults, ...(passwords.length > 0 ? [] : last)] };
}

export function proxyResolver(folder: string): (given: unknown) => ResolvedProxy {
  const byText = memoize((text) => resolveProxy(JSON.parse(text) as Json, folder));
  const fault = invalidProp([], {
    id: 'wrong-type',
    message: 'This is neither a map nor false.',
    fix: 'Write proxy: { httpProxy: ... }, or proxy: false.',
  });
  return (given) =>
    isMap(given) ? byText(JSON.stringify(given)) : { proxy: new CorporateProxy(FALLBACK_PROXY), faults: [fault] };
}

interface ResolvedBundle {
  readonly bundle?: CaBundle;
  readonly faults: readonly Diagnostic[];
}

/** For a CA that a file gives as paths, such as a cluster's `additionalTrustedCa`. Its faults have no prop yet. */
export function bundleResolver(folder: string): (given: unknown) => ResolvedBundle {
  const byText = memoize((text): ResolvedBundle => {
    const parsed = parseProps(pathsSchema, JSON.parse(text));
    const faults = [...parsed.faults];
    return { bundle: parsed.props === undefined ? undefined : readCaFiles(parsed.props, folder, [], faults), faults };
  });
  return (given) => (given == null ? { faults: [] } : byText(JSON.stringify(given)));
}
