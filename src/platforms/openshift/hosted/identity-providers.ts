/** A hosted cluster's identity providers: their props, and what is written for them. */
import * as z from 'zod';
import { type Manifest, manifest, nameOf } from '../../../core/documents';
import { caBundle } from '../../../core/props/corporate-proxy';
import { reference } from '../../../core/props/objects';
import * as s from '../../../core/props/schema';
import { type Json, shortHash, uniqueBy, withoutNulls } from '../../../core/values';
import { preventPruning } from '../../../model/writing';

const url = (scheme: RegExp, example: string): z.ZodType<string, string> =>
  s.matching((text) => scheme.test(text) && URL.canParse(text), 'a usable URL', `Write it as ${example}.`);
const httpsUrl = url(/^https:\/\/[^\s@?#]+$/, 'https://sso.example.com/path, without a query');
const names = z.array(s.text).min(1).optional();

const common = {
  /** The name on the login page. It is part of each user's identity, so it must not change. */
  name: s.matching((text) => /^[^/%:,]+$/.test(text), 'a usable name', 'Leave out / % : and commas.'),
  /** @default 'claim' */
  mappingMethod: z.enum(['claim', 'lookup', 'add']).optional(),
};

const trust = {
  /**
   * The provider's CA. It replaces the system's roots, so include the proxy's CA if the proxy re-signs these calls. An existing ConfigMap needs the key `ca.crt`. In a fleet file, give one path or a list.
   * @default the system's roots
   */
  ca: caBundle.optional(),
};

const client = {
  ...common,
  clientId: s.text,
  /** A Secret with the key `clientSecret`. */
  clientSecret: reference,
  /**
   * Adds the provider's host to `noProxy`, which rolls every pool.
   * @default direct only if `noProxy` already covers the host
   */
  direct: z.boolean().optional(),
};

const provider = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('OpenID'),
    ...client,
    ...trust,
    issuer: httpsUrl,
    /** @default the claims preferred_username, name and email */
    claims: z.strictObject({ preferredUsername: names, name: names, email: names, groups: names }).optional(),
    extraScopes: names,
  }),
  z.strictObject({ type: z.literal('GitLab'), ...client, ...trust, url: httpsUrl }),
  z.strictObject({
    type: z.literal('GitHub'),
    ...client,
    ...trust,
    /** @default github.com */
    hostname: s.host.optional(),
    organizations: names,
    /** Each as `organization/team`. */
    teams: names,
  }),
  z.strictObject({ type: z.literal('Google'), ...client, hostedDomain: s.domainName }),
  z.strictObject({
    /** LDAP connections never use the proxy. */
    type: z.literal('LDAP'),
    ...common,
    ...trust,
    url: url(/^ldaps?:\/\/[^/]/, 'ldaps://ldap.example.com/ou=users,dc=example,dc=com?uid'),
    bindDN: s.text.optional(),
    /** A Secret with the key `bindPassword`. */
    bindPassword: reference.optional(),
    /** @default the attributes dn, uid, cn and mail */
    attributes: z.strictObject({ id: names, preferredUsername: names, name: names, email: names }).optional(),
  }),
  z.strictObject({
    type: z.literal('HTPasswd'),
    ...common,
    /** A Secret with the key `htpasswd`. */
    fileData: reference,
  }),
]);

type Provider = z.output<typeof provider>;

const admitsAnyone = (own: Provider): boolean =>
  own.type === 'GitHub' && !(own.hostname ?? own.organizations ?? own.teams) && own.mappingMethod !== 'lookup';
const [message, fix] = ['Anyone with an account at GitHub could log in.', 'Give organizations or teams.'];

export const identityProviders = z
  .array(provider.superRefine(s.refusing(admitsAnyone, { id: 'open-to-all', message, fix })))
  .superRefine(s.distinctBy('name'));

/** What is written unless the props say otherwise. Without claims, each user would be named by an opaque id. */
const DEFAULTS = {
  claims: { preferredUsername: ['preferred_username'], name: ['name'], email: ['email'] },
  attributes: { id: ['dn'], preferredUsername: ['uid'], name: ['cn'], email: ['mail'] },
};

function blockOf(own: Provider, caName: string | undefined): Json {
  const { type, name, mappingMethod, ca, direct, clientId, ...block } = own as Json;
  for (const key of ['clientSecret', 'bindPassword', 'fileData']) block[key] &&= { name: block[key] };
  if (own.type === 'OpenID') block.claims = { ...DEFAULTS.claims, ...withoutNulls(own.claims) };
  if (own.type === 'LDAP') block.attributes = { ...DEFAULTS.attributes, ...withoutNulls(own.attributes) };
  return { ...block, clientID: clientId, ca: caName && { name: caName } };
}

/** The items of `spec.configuration.oauth.identityProviders`, and the ConfigMaps with their CAs. */
export function buildIdentityProviders(
  providers: readonly Provider[],
  cluster: { name: string; namespace?: string; preventPruning?: boolean },
): { items: Json[]; objects: Manifest[] } {
  const objects: Manifest[] = [];
  const items = providers.map((own) => {
    const { pem, existingName } = ('ca' in own && own.ca) || {};
    const caName = pem ? `${cluster.name}-idp-ca-${shortHash(pem)}` : existingName;
    if (pem && caName)
      objects.push(manifest('v1', 'ConfigMap', caName, cluster.namespace, { data: { 'ca.crt': pem } }));
    const { name, type, mappingMethod = 'claim' } = own;
    return { name, type, mappingMethod, [type === 'OpenID' ? 'openID' : type.toLowerCase()]: blockOf(own, caName) };
  });
  for (const object of cluster.preventPruning === false ? [] : objects) preventPruning(object, true);
  return { items, objects: uniqueBy(objects, nameOf) };
}
