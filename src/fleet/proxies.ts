/** From a fleet file's `proxy` maps to CorporateProxy values. A thousand clusters share one, and its CA is read once. */
import { resolve } from 'node:path';
import { CaBundle, readCaParts } from '../core/certificates';
import { type Diagnostic, invalidProp, underProp } from '../core/documents';
import { hasPassword, withUserinfo } from '../core/network';
import {
  CorporateProxy,
  type CorporateProxyProps,
  corporateProxySchema,
  setRevision,
} from '../core/props/corporate-proxy';
import { parseProps } from '../core/props/parse-props';
import { isMap, type Json, memoize, stringAt, valueAt, withoutNulls } from '../core/values';
import { fleetProxySchema, pathsSchema } from './schema';

interface ResolvedProxy {
  /** With faults, a fallback, so that the clusters can still be checked. */
  readonly proxy: CorporateProxy;
  /** With paths from `proxy`. */
  readonly faults: readonly Diagnostic[];
}

interface ResolvedBundle {
  readonly bundle?: CaBundle;
  /** Without a prop yet. */
  readonly faults: readonly Diagnostic[];
}

export interface Resolvers {
  readonly resolve: (given: unknown) => ResolvedProxy;
  /** For a CA that the file gives as paths. */
  readonly resolveBundle: (given: unknown) => ResolvedBundle;
}

const FALLBACK_PROXY = { httpProxy: 'http://proxy.invalid:3128' };

function readBundle(given: unknown, folder: string): ResolvedBundle {
  const { props: paths, faults } = parseProps(pathsSchema, given);
  if (paths === undefined) return { faults };
  const files = [paths].flat().map((path) => resolve(folder, path));
  const found = readCaParts(files).flatMap((part) => part.faults.map((message) => invalidProp([], message)));
  return { bundle: found.length > 0 ? undefined : CaBundle.fromFile(files), faults: found };
}

function writtenPasswords(given: Json): Diagnostic[] {
  const urls = ['httpProxy', 'httpsProxy'].filter((key) => hasPassword(stringAt(given, [key]) ?? ''));
  const field = [['credentials', 'password']].filter((path) => valueAt(given, path) !== undefined);
  const message = 'A fleet file must not contain a password.';
  const fix = 'Put it in an environment variable, and name that in credentials: { username, passwordEnv }.';
  return [...urls.map((key) => [key]), ...field].map((prop) => invalidProp(prop, { id: 'password', message, fix }));
}

function fromEnvironment(key: 'passwordEnv' | 'loginEnv', variable: string, faults: Diagnostic[]): string | undefined {
  if (process.env[variable]) return process.env[variable];
  // The value may be the password itself, by mistake.
  const name = /^[A-Z_][A-Z0-9_]*$/.test(variable) ? ` ${variable}` : ' that this names';
  const fix = `Set it to the proxy's ${key === 'loginEnv' ? 'login' : 'password'}.`;
  const message = `The environment variable${name} is not set.`;
  faults.push(invalidProp(['credentials', key], { id: 'unset-variable', message, fix }));
  return undefined;
}

function resolveProxy(given: Json, folder: string): ResolvedProxy {
  const passwords = writtenPasswords(given);
  const parsed = parseProps(fleetProxySchema, given, FALLBACK_PROXY);
  const others = parsed.faults.filter(({ prop }) => passwords.length === 0 || prop?.[0] !== 'credentials');
  const faults = [...passwords, ...others];
  const { trustedCa, credentials, ...rest }: NonNullable<typeof parsed.props> = parsed.props ?? FALLBACK_PROXY;

  let login: CorporateProxyProps['credentials'];
  if (credentials && 'passwordEnv' in credentials) {
    const password = fromEnvironment('passwordEnv', credentials.passwordEnv, faults);
    if (password) login = { username: credentials.username, password, revision: credentials.revision };
  } else if (credentials && 'loginEnv' in credentials) {
    const userinfo = fromEnvironment('loginEnv', credentials.loginEnv, faults);
    rest.httpProxy = withUserinfo(rest.httpProxy, userinfo);
    rest.httpsProxy &&= withUserinfo(rest.httpsProxy, userinfo);
  } else if (credentials) login = credentials;
  const read = trustedCa && !isMap(trustedCa) ? readBundle(trustedCa, folder) : undefined;
  faults.push(...underProp(['trustedCa'], read?.faults ?? []));
  const bundle = isMap(trustedCa) ? CaBundle.existing(trustedCa.existing) : read?.bundle;
  const props = withoutNulls({ ...rest, trustedCa: bundle, credentials: login });
  const last = parseProps(corporateProxySchema, props).faults;
  const proxy = new CorporateProxy(last.length > 0 || passwords.length > 0 ? FALLBACK_PROXY : props);
  if (credentials && !login && credentials.revision !== undefined) setRevision(proxy, credentials.revision);
  return { proxy, faults: [...faults, ...(passwords.length > 0 ? [] : last)] };
}

export function resolversFor(folder: string): Resolvers {
  const proxyOf = memoize((text) => resolveProxy(JSON.parse(text) as Json, folder));
  const bundleOf = memoize((text) => readBundle(JSON.parse(text), folder));
  const fix = 'Write proxy: { httpProxy: ... }, or proxy: false.';
  const faults = [invalidProp([], { id: 'wrong-type', message: 'This is neither a map nor false.', fix })];
  return {
    resolve: (given) =>
      isMap(given) ? proxyOf(JSON.stringify(given)) : { proxy: new CorporateProxy(FALLBACK_PROXY), faults },
    resolveBundle: (given) => (given == null ? { faults: [] } : bundleOf(JSON.stringify(given))),
  };
}
