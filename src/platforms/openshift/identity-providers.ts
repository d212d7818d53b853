/** The identity providers that OpenShift's OAuth server dials. */
import { fieldAt, type Manifest } from '../../core/documents';
import { itemPaths, type Path, stringAt } from '../../core/values';
import { type Egress, outsideCalls, type Route, routesTo } from '../../model';
import { dotted, hostsIn } from '../../model/reading';

export const HOSTED_PROVIDERS: Path = ['spec', 'configuration', 'oauth', 'identityProviders'];

/** Where each type of provider has its URL. LDAP is no HTTP, and a request header's provider is dialled by browsers. */
const PROVIDER_URLS = ['openID.issuer', 'gitlab.url', 'github.hostname', 'keystone.url', 'basicAuth.url'].map(dotted);
const PUBLIC_PROVIDERS: Readonly<Record<string, string>> = { GitHub: 'github.com', Google: 'accounts.google.com' };

/** A hosted cluster's OAuth server dials them through its konnectivity sidecar, which has the cluster's proxy and list. */
export function identityProviderRoutes(object: Manifest, list: Path): Route[] {
  const urls = itemPaths(object, list).flatMap((path) => {
    const own = PROVIDER_URLS.flatMap((field) => fieldAt(object, [...path, ...field]) ?? []);
    const type = fieldAt(object, [...path, 'type']);
    const value = PUBLIC_PROVIDERS[type?.value ?? ''];
    return own.length === 0 && type && typeof value === 'string' ? { ...type, value } : own;
  });
  const call = { from: 'OAuth servers', purpose: 'identity-provider', to: 'an identity provider' };
  return routesTo(hostsIn(urls), { way: 'either', otherwise: 'logins fail', severity: 'info', ...call });
}

/** Where the OAuth server asks a public provider who the user is: its github.go and google.go. */
const USER_APIS: Readonly<Record<string, string>> = { GitHub: 'api.github.com', Google: 'www.googleapis.com' };

/** What logins need beyond `identityProviderRoutes`. */
export function identityProviderOutside(object: Manifest, list: Path): Required<Pick<Egress, 'calls' | 'gaps'>> {
  const types = itemPaths(object, list)
    .filter((path) => !stringAt(object, [...path, 'github', 'hostname']))
    .flatMap((path) => stringAt(object, [...path, 'type']) ?? []);
  const hosts = Object.entries(USER_APIS).flatMap(([type, name]) => (types.includes(type) ? name : []));
  return {
    calls: outsideCalls('OAuth servers', 'an identity provider', hosts, true),
    gaps: types.includes('LDAP')
      ? ['An LDAP provider is never dialled through a proxy, and is not listed. The firewall must allow it.']
      : [],
  };
}
