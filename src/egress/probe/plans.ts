/** From the flags and the manifests to what `probe` tries, and with which login. */
import { unescape } from 'node:querystring';
import { CaBundle, canonicalCertificates, type Certificate, certificatesOf, toPem } from '../../core/certificates';
import { authorityIn, host, type Image, parseHost, parseImage, showUrl, splitProxyUrl } from '../../core/network';
import { groupBy, hasPlaceholder, InputError, quote, sameJson, series, unique, uniqueBy } from '../../core/values';
import { certificatesIn, isActive, isHidden, type PlatformTopology, urlFields } from '../../model';
import { asUrl, parseTarget } from '../../model/clients';
import { type Allowed, allowedIn } from '../allowlist';
import { type Flow, goesDirect, registryOf } from '../flows';
import { canonicalProxy, loadEgress, proxyOf, type ProxyTraffic, type SiteOptions } from '../sites';
import { type Endpoint, endpointOf } from './connection';

export interface PlanOptions extends SiteOptions {
  readonly proxy?: string;
  readonly ca?: string;
  readonly url?: readonly string[];
  readonly image?: readonly string[];
  readonly direct?: boolean;
}

/** What the flags name. */
interface Targets {
  readonly urls: readonly URL[];
  readonly images: readonly Image[];
  readonly bundle?: readonly Certificate[];
  /** A URL or an image is named, so only those are tried. */
  readonly isNarrowed: boolean;
}

export type Host = Endpoint & Pick<Allowed, 'required' | 'mustNotBeResigned' | 'plainHttp'>;

/** What to try through one proxy. */
export interface Plan {
  /** As it is shown, without a login. */
  readonly url: string;
  readonly login?: string;
  readonly bundle: readonly Certificate[];
  readonly hosts: readonly Host[];
  readonly images: readonly { readonly image: Image; readonly required: boolean; readonly isNamed?: boolean }[];
  readonly urls: readonly URL[];
  /** Whether the list sends a host past this proxy. */
  isDirect(endpoint: Endpoint): boolean;
  /** Whether a URL's scheme is sent to this proxy, and not to another. */
  serves(url: URL): boolean;
}

const VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];
const proxiesInEnvironment = (): string[] => VARIABLES.flatMap((name) => process.env[name] || []);
/** The images of one registry mostly share their hosts, and some registries count pulls. */
const PULLS_OF_A_REGISTRY = 2;
const ENCODE_LOGIN = 'Percent-encode a real one, such as $ as %24.';
const NOT_DIRECT =
  'Hosts that bypass the proxy, such as an internal mirror, were not tested. Add --direct to test them.';

function targetsOf({ url = [], image = [], ca }: PlanOptions): Targets {
  const urls = url.map((text) => {
    if (parseTarget(asUrl(text)) && URL.canParse(asUrl(text))) return new URL(asUrl(text));
    throw new InputError(`--url: ${quote(showUrl(text))} is not an HTTP URL. Write it as https://host:port/.`);
  });
  const images = image.map((text) => {
    const parsed = parseImage(text);
    if (parsed) return parsed;
    const fix = 'Write it as registry.example.com/path:tag.';
    throw new InputError(`--image: ${quote(showUrl(text))} is not an image reference. ${fix}`);
  });
  const bundle = ca === undefined ? undefined : certificatesOf(CaBundle.fromFile(ca));
  return { urls, images, bundle, isNarrowed: urls.length + images.length > 0 };
}

/** The first login that is whole. The environment's counts only for the proxy that it is set for. */
function loginFor(url: string, written: readonly string[], notes: Set<string>): string | undefined {
  const isSame = (other: string): boolean => sameJson(authorityIn(canonicalProxy(other)), authorityIn(url));
  const loginsIn = (urls: readonly string[]): string[] =>
    urls.filter(isSame).flatMap((each) => splitProxyUrl(each).userinfo ?? []);
  const whole = (logins: string[]): string[] =>
    unique(logins.filter((each) => !hasPlaceholder(each)).map((each) => unescape(each)));
  const all = loginsIn([...written, ...proxiesInEnvironment()]);
  const [login] = whole(all);
  if (whole(loginsIn(written)).length > 1)
    notes.add(`The input has several logins for ${url}, and only the first was tried.`);
  if (login === undefined && all.length > 0)
    notes.add(`The login for ${url} was not sent, as it looks like a placeholder. ${ENCODE_LOGIN}`);
  return login;
}

/** `rows` are those of the allow-list, which knows the hosts that must not be re-signed. */
function named({ urls, images }: Targets, rows: readonly Allowed[] = []): Pick<Plan, 'urls' | 'images' | 'hosts'> {
  const isTunnel = (url: URL): boolean => {
    const { host: name, port } = endpointOf(url);
    const tunnels = url.protocol === 'https:' ? rows.filter((row) => row.mustNotBeResigned) : [];
    return tunnels.some((row) => row.host === name && (row.port ?? port) === port);
  };
  return {
    urls: urls.filter((url) => !isTunnel(url)),
    hosts: urls.filter(isTunnel).map((url) => ({ ...endpointOf(url), required: true, mustNotBeResigned: true })),
    images: images.map((image) => ({ image, required: true, isNamed: true })),
  };
}

function planOfFlags(options: PlanOptions, targets: Targets, notes: Set<string>): Plan {
  const given = options.proxy ?? proxiesInEnvironment()[0];
  if (options.cluster !== undefined || options.direct)
    throw new InputError('--cluster and --direct need a fleet file or manifests. Give their paths.');
  if (given === undefined || !targets.isNarrowed)
    throw new InputError('Name a fleet file or manifests, or give --proxy with --url or --image.');
  const url = canonicalProxy(given);
  const fix = 'Write it as http://proxy.example.com:3128, with a login percent-encoded.';
  if (!/^https?:/.test(url)) throw new InputError(`${quote(showUrl(given))} is not the URL of an HTTP proxy. ${fix}`);
  const login = loginFor(url, [given], notes);
  return { ...named(targets), url, login, bundle: targets.bundle ?? [], isDirect: () => false, serves: () => true };
}

function isSingle(row: Allowed): row is Allowed & Endpoint {
  return row.port !== null && parseHost(row.host) !== undefined;
}

function imagesToPull({ images }: ProxyTraffic, notes: Set<string>): Plan['images'] {
  const distinct = uniqueBy(images, ({ image }) => `${image.host}/${image.repository}`);
  const byRegistry = [...groupBy(distinct, ({ image }) => image.host).values()];
  const pulled = byRegistry.flatMap((own) => own.slice(0, PULLS_OF_A_REGISTRY));
  const left = distinct.length - pulled.length;
  const only = `Only ${PULLS_OF_A_REGISTRY} images of each registry were tested`;
  if (left > 0) notes.add(`${only}, which leaves ${left}. Test those with --image.`);
  return pulled;
}

const bundleOf = ({ trust }: PlatformTopology): Certificate[] => canonicalCertificates(certificatesIn(trust));

/** Clusters that trust other CAs are tried apart, as one's bundle must not vouch for another. */
function splitByBundle({ url, owners: all, flows, images }: ProxyTraffic): ProxyTraffic[] {
  // A workload's trust is seldom all in its manifests.
  const clusters = all.filter(({ role }) => role === 'cluster');
  const deciding = clusters.length > 0 ? clusters : all;
  return [...groupBy(deciding, (owner) => toPem(bundleOf(owner))).values()].map((owners, index) => {
    const own = flows.filter(({ owner }) => owners.includes(owner) || (index === 0 && !deciding.includes(owner)));
    const settings = new Set(owners.flatMap((owner) => owner.settings));
    return { url, owners, flows: own, images: images.filter(({ through }) => settings.has(through)) };
  });
}

function planOf(traffic: ProxyTraffic, targets: Targets, notes: Set<string>): Plan {
  const { url, owners, flows } = traffic;
  const settings = owners.flatMap((owner) => owner.settings.filter(isActive).map((setting) => ({ owner, setting })));
  const isDirect: Plan['isDirect'] = (to) =>
    settings.every(({ setting }) => goesDirect(setting, host(to.host, to.port)));
  const takes = (isPlain: boolean): boolean =>
    settings.some((each) => proxyOf(each.setting, each.owner, isPlain) === url);
  const serves: Plan['serves'] = ({ protocol }) => takes(protocol === 'http:');
  const written = settings.flatMap(({ setting }) => urlFields(setting)).map(({ value }) => value);
  const login = loginFor(url, written, notes);
  const rows = allowedIn(flows);
  const tried = targets.isNarrowed
    ? named({ ...targets, urls: targets.urls.filter(serves), images: takes(false) ? targets.images : [] }, rows)
    : { urls: [], hosts: rows.filter(isSingle), images: imagesToPull(traffic, notes) };
  return { ...tried, url, login, bundle: targets.bundle ?? owners.slice(0, 1).flatMap(bundleOf), isDirect, serves };
}

function plansOf(proxies: readonly ProxyTraffic[], targets: Targets, notes: Set<string>): Plan[] {
  const known = proxies.filter(({ url }) => /^https?:/.test(url));
  const plans = known.flatMap(splitByBundle).map((traffic) => planOf(traffic, targets, notes));
  const patterns = known
    .flatMap(({ flows }) => allowedIn(flows).filter((row) => !isSingle(row)))
    .map((row) => (row.port === null ? `${row.host} on an unknown port` : row.host));
  for (const { origin } of targets.urls.filter((url) => !plans.some((plan) => plan.serves(url))))
    notes.add(`The input names no proxy for the scheme of ${origin}, so that was not tried.`);
  if (known.length < proxies.length)
    notes.add(
      'A proxy was not tested, because its URL is not in the input. Test it with --proxy and --url or --image.',
    );
  if (!targets.isNarrowed && patterns.length > 0)
    notes.add(`Wildcards, ranges and unknown ports cannot be tested: ${series(unique(patterns))}.`);
  if (!targets.bundle && known.some(({ owners }) => owners.some(({ trust }) => trust.some(isHidden))))
    notes.add('The manifests name a CA but do not contain it, so it was not trusted. Give it with --ca.');
  return plans;
}

/** Never a range, and never a link-local address, which from here is this machine's own metadata service. */
function directHostsOf(direct: readonly Flow[], targets: Targets, plans: readonly Plan[]): Host[] {
  const asked = [...targets.urls.map(endpointOf), ...targets.images.map(registryOf)];
  const hosts = targets.isNarrowed
    ? asked.filter((to) => plans.every((plan) => plan.isDirect(to))).map((to) => ({ ...to, required: true }))
    : allowedIn(direct.filter(({ route }) => !['metadata', 'wire-server'].includes(route.purpose))).filter(isSingle);
  return hosts.filter(({ host: name }) => !/^(169\.254\.|fe80:)/.test(name));
}

/** What to try through each proxy, and the hosts to dial without one. `notes` collects what they leave untried. */
export async function planProbe(paths: string[], options: PlanOptions, notes: Set<string>): Promise<[Plan[], Host[]]> {
  const targets = targetsOf(options);
  if (paths.length === 0) return [[planOfFlags(options, targets, notes)], []];
  if (options.proxy !== undefined) throw new InputError('Give either paths, which name their proxies, or --proxy.');
  const egress = await loadEgress(paths, { ...options, guessesNodeProxy: true });
  if (!targets.isNarrowed && egress.byOwner.some(({ owner, images }) => owner.role === 'workload' && images[0]))
    notes.add("Where the input has no cluster, images were tested through their pod's proxy. Nodes may use another.");
  const plans = plansOf(egress.proxies, targets, notes);
  const direct = options.direct ? directHostsOf(egress.direct, targets, plans) : [];
  if (!options.direct && !targets.isNarrowed && egress.direct.length > 0) notes.add(NOT_DIRECT);
  if (plans.length + direct.length > 0) return [plans, direct];
  const fix = 'Use --proxy with --url or --image.';
  throw new InputError(`The input shows no proxy's URL, so there is nothing to test. ${fix}`);
}
