/** From the flags and the manifests to what `probe` tries, and with which login. */
import { unescape } from 'node:querystring';
import { canonicalCertificates, type Certificate, toPem } from '../../core/certificates';
import { authorityIn, host, type Image, parseHost, showUrl, splitProxyUrl } from '../../core/network';
import { groupBy, hasPlaceholder, InputError, quote, sameJson, series, unique, uniqueBy } from '../../core/values';
import { certificatesIn, isActive, isHidden, outsideCalls, type PlatformTopology, urlFields } from '../../model';
import { type Allowed, allowedIn } from '../allowlist';
import { goesDirect } from '../flows';
import { registryOf } from '../pulls';
import { type Behind, canonicalProxy, type SiteEgress, proxyOf, UNKNOWN_PROXY } from '../sites';
import type { Plan } from '.';
import { type Endpoint, endpointOf } from './proxy';

export interface Targets {
  readonly urls: readonly URL[];
  readonly images: readonly Image[];
  readonly bundle?: readonly Certificate[];
}

export interface Plans {
  readonly plans: readonly Plan[];
  /** What they leave untried. */
  readonly notes: readonly string[];
}

const VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];
/** The images of one registry mostly share their hosts, and some registries count pulls. */
const PULLS_OF_A_REGISTRY = 2;

export function proxyInEnvironment(): string | undefined {
  return VARIABLES.map((name) => process.env[name]).find(Boolean);
}

/** The logins of some URLs, as far as those are of this proxy. */
function loginsIn(url: string, written: readonly (string | undefined)[]): string[] {
  const isSame = (other: string): boolean => sameJson(authorityIn(canonicalProxy(other)), authorityIn(url));
  return written.flatMap((each) => (each && isSame(each) ? (splitProxyUrl(each).userinfo ?? []) : []));
}

/** The first login that is whole. The environment's counts only for the proxy that it is set for. */
function loginFor(url: string, written: readonly string[]): { login?: string; notes: string[] } {
  const own = loginsIn(url, written);
  const whole = (logins: string[]): string[] =>
    unique(logins.filter((each) => !hasPlaceholder(each)).map((each) => unescape(each)));
  const all = [
    ...own,
    ...loginsIn(
      url,
      VARIABLES.map((name) => process.env[name]),
    ),
  ];
  const [login] = whole(all);
  const notes = [
    whole(own).length > 1 && `The input has several logins for ${url}, and only the first was tried.`,
    login === undefined &&
      all.length > 0 &&
      `The login for ${url} was not sent, as it looks like a placeholder. Percent-encode a real one, such as $ as %24.`,
  ];
  return { login, notes: notes.filter((each) => each !== false) };
}

/** `rows` are those of the allow-list, which knows the hosts that must not be re-signed. */
function named({ urls, images }: Targets, rows: readonly Allowed[] = []): Pick<Plan, 'urls' | 'images' | 'hosts'> {
  const isTunnel = (url: URL): boolean => {
    const { host: name, port } = endpointOf(url);
    return (
      url.protocol === 'https:' &&
      rows.some((row) => row.mustNotBeResigned && row.host === name && (row.port ?? port) === port)
    );
  };
  return {
    urls: urls.filter((url) => !isTunnel(url)),
    hosts: urls.filter(isTunnel).map((url) => ({ ...endpointOf(url), required: true, isTunnel: true })),
    images: images.map((image) => ({ image, required: true, isNamed: true })),
  };
}

export function planOfFlags(given: string, targets: Targets): Plans {
  const url = canonicalProxy(given);
  if (url === UNKNOWN_PROXY || !/^https?:/.test(url))
    throw new InputError(
      `${quote(showUrl(given))} is no HTTP proxy's URL. Write it as http://proxy.example.com:3128, with a login percent-encoded.`,
    );
  const { login, notes } = loginFor(url, [given]);
  const plan = {
    ...named(targets),
    url,
    login,
    bundle: targets.bundle ?? [],
    isDirect: () => false,
    serves: () => true,
  };
  return { plans: [plan], notes };
}

function isSingle({ host: name, port }: Allowed): boolean {
  return port !== null && parseHost(name) !== undefined;
}

function imagesByRegistry({ images }: Behind): Behind['images'][] {
  const distinct = uniqueBy(images, ({ image }) => `${image.host}/${image.repository}`);
  return [...groupBy(distinct, ({ image }) => image.host).values()];
}

function derived(behind: Behind): Pick<Plan, 'urls' | 'images' | 'hosts'> {
  return {
    urls: [],
    hosts: allowedIn(behind.flows)
      .filter(isSingle)
      .map(({ host: name, port, required, mustNotBeResigned, plainHttp }) => ({
        host: name,
        port: port ?? 0,
        required,
        isTunnel: mustNotBeResigned,
        isPlain: plainHttp,
      })),
    images: imagesByRegistry(behind).flatMap((own) => own.slice(0, PULLS_OF_A_REGISTRY)),
  };
}

/** Clusters that trust other CAs are tried apart, as one's bundle must not vouch for another. */
function byBundle(behind: Behind): { part: Behind; bundle: Certificate[] }[] {
  const bundleOf = ({ trust }: PlatformTopology): Certificate[] => canonicalCertificates(certificatesIn(trust));
  // A workload's trust is seldom all in its manifests.
  const deciding = behind.owners.some(({ role }) => role === 'cluster')
    ? behind.owners.filter(({ role }) => role === 'cluster')
    : behind.owners;
  return [...groupBy(deciding, (owner) => toPem(bundleOf(owner))).values()].map((owners, index) => {
    const isOwn = (owner: PlatformTopology): boolean =>
      owners.includes(owner) || (index === 0 && !deciding.includes(owner));
    const settings = new Set(owners.flatMap((owner) => owner.settings));
    const part = {
      ...behind,
      owners,
      flows: behind.flows.filter(({ owner }) => isOwn(owner)),
      images: behind.images.filter(({ through }) => settings.has(through)),
    };
    return { part, bundle: owners.slice(0, 1).flatMap(bundleOf) };
  });
}

function planOf(part: Behind, bundle: readonly Certificate[], targets: Targets): Plans {
  const settings = part.owners.flatMap((owner) =>
    owner.settings.filter(isActive).map((setting) => ({ owner, setting })),
  );
  const isDirect: Plan['isDirect'] = ({ host: name, port }) =>
    settings.every(({ setting }) =>
      outsideCalls('', '', [name], true).every((route) =>
        goesDirect(setting, { ...route, destination: host(name, port) }),
      ),
    );
  const takes = (isPlain: boolean): boolean =>
    settings.some(({ owner, setting }) => proxyOf(setting, owner, isPlain) === part.url);
  const serves: Plan['serves'] = ({ protocol }) => takes(protocol === 'http:');
  const own = { urls: targets.urls.filter(serves), images: takes(false) ? targets.images : [] };
  const tried = isNamed(targets) ? named(own, allowedIn(part.flows)) : derived(part);
  const { login, notes } = loginFor(
    part.url,
    settings.flatMap(({ setting }) => urlFields(setting)).map(({ value }) => value),
  );
  const unpulled = isNamed(targets) ? 0 : imagesByRegistry(part).flat().length - tried.images.length;
  if (unpulled > 0)
    notes.push(
      `Only ${PULLS_OF_A_REGISTRY} images of each registry were pulled, which leaves ${unpulled}. Name those with --image.`,
    );
  return { plans: [{ ...tried, url: part.url, login, bundle, isDirect, serves }], notes };
}

function isNamed({ urls, images }: Targets): boolean {
  return urls.length + images.length > 0;
}

export function plansOf({ proxies }: SiteEgress, targets: Targets): Plans {
  const known = proxies.filter(({ url }) => /^https?:/.test(url));
  const parts = known.flatMap(byBundle).map(({ part, bundle }) => planOf(part, targets.bundle ?? bundle, targets));
  const plans = parts.flatMap((each) => each.plans);
  const patterns = unique(
    known
      .flatMap(({ flows }) => allowedIn(flows))
      .flatMap((row) => (isSingle(row) ? [] : row.port === null ? `${row.host} on an unknown port` : row.host)),
  );
  const unserved = targets.urls.filter((url) => !plans.some((plan) => plan.serves(url)));
  const hidesCa = known.some(({ owners }) => owners.some(({ trust }) => trust.some(isHidden)));
  const notes = [
    ...parts.flatMap((each) => each.notes),
    ...unserved.map(({ origin }) => `The input names no proxy for the scheme of ${origin}, so that was not tried.`),
    known.length < proxies.length &&
      'The URL of a proxy is not in the input, so that one was not asked. Try it with --proxy.',
    !isNamed(targets) &&
      patterns.length > 0 &&
      `These were not tried, as they are no single host and port: ${series(patterns)}.`,
    hidesCa && !targets.bundle && 'A CA is only referred to, so it could not be used to verify. Give it with --ca.',
  ];
  return { plans, notes: unique(notes.filter((each) => each !== false)) };
}

/** Never a range, and never a link-local address, which from here is this machine's own metadata service. */
export function directHostsOf(
  { direct }: SiteEgress,
  { urls, images }: Targets,
  plans: readonly Plan[],
): (Endpoint & { required: boolean })[] {
  const asked = [...urls.map(endpointOf), ...images.map(registryOf)];
  const hosts =
    asked.length > 0
      ? asked
          .filter((endpoint) => plans.every((plan) => plan.isDirect(endpoint)))
          .map((endpoint) => ({ ...endpoint, required: true }))
      : allowedIn(direct.filter(({ route }) => !['metadata', 'wire-server'].includes(route.purpose)))
          .filter(isSingle)
          .map(({ host: name, port, required }) => ({ host: name, port: port ?? 0, required }));
  return hosts.filter(({ host: name }) => !/^(169\.254\.|fe80:)/.test(name));
}
