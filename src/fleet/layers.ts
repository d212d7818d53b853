/** A cluster takes its props from the fleet, from its site and from itself, each over the one before. */
import type { Diagnostic } from '../core/documents';
import { originOf, withUserinfo } from '../core/network';
import { isMap, type Json, mapAt, merge, type Path, quote, stringAt, valueAt } from '../core/values';

/** Keys that start with `x-` are free, to hold anchors. */
export function withoutFreeKeys(value: unknown): unknown {
  return isMap(value) ? Object.fromEntries(Object.entries(value).filter(([key]) => !key.startsWith('x-'))) : value;
}

/** The forms of a login exclude each other, so one replaces another. */
export function mergeProxy(base: unknown, over: unknown): unknown {
  if (over == null) return base;
  const merged = merge(base, over);
  const [old, credentials] = [base, over].map((proxy) => valueAt(proxy, ['credentials']));
  const sameForm = [old, credentials].every(
    (each) => isMap(each) && !each.secretName && !each.placeholder && !each.loginEnv,
  );
  // A revision alone tries the inherited login's new password on one cluster.
  const isOnlyRevision = isMap(credentials) && Object.keys(credentials).join() === 'revision';
  const replaces = credentials !== undefined && !sameForm && !isOnlyRevision;
  return isMap(merged) && replaces ? { ...merged, credentials } : merged;
}

function hasOwnUrl(proxy: unknown): boolean {
  return Boolean(valueAt(proxy, ['httpProxy']) ?? valueAt(proxy, ['httpsProxy']));
}

function withoutKeys(base: unknown, ...keys: string[]): unknown {
  return isMap(base) ? Object.fromEntries(Object.entries(base).filter(([key]) => !keys.includes(key))) : base;
}

/** A site's entries add to the fleet's. One with a URL of its own has another proxy, and so inherits no login. */
function mergeSiteProxy(base: unknown, site: unknown): unknown {
  const dropped = valueAt(site, ['httpProxy']) ? ['credentials', 'httpsProxy'] : ['credentials'];
  const merged = mergeProxy(hasOwnUrl(site) ? withoutKeys(base, ...dropped) : base, site);
  const lists = [site, base].map((proxy) => valueAt(proxy, ['noProxy']));
  // The site's come first, so that a faulty one has its own index.
  return isMap(merged) && lists.every(Boolean) ? { ...merged, noProxy: lists.flat() } : merged;
}

interface Layers {
  /** Where its props may be written, the strongest first. */
  readonly layers: readonly Path[];
  readonly props: Json;
  /** Nothing or `false`, if it has none. */
  readonly proxy: unknown;
  /** Its `proxy` at each layer, the strongest first. */
  readonly proxies: readonly unknown[];
}

/** The proxies that are in force at a layer, by the layers from that one down. */
function originsAt(layers: readonly unknown[]): string[] {
  const urlOf = (key: string): string | undefined => layers.map((each) => stringAt(each, [key])).find(Boolean);
  return [urlOf('httpProxy'), urlOf('httpsProxy')].flatMap((url) => (url ? originOf(url) : []));
}

/** Whether a proxy has a URL that is not one of those at some layers. Nothing is foreign to layers without a URL. */
export function isForeignTo(proxy: unknown, layers: readonly unknown[]): boolean {
  const known = originsAt(layers);
  return known.length > 0 && originsAt([proxy]).some((origin) => !known.includes(origin));
}

/** What a merged proxy has taken from a layer that gave it for another proxy. */
export function validateInheritance(proxy: unknown, layers: readonly unknown[]): Diagnostic[] {
  const from = (path: Path): unknown[] => layers.slice(layers.findIndex((each) => valueAt(each, path) !== undefined));
  const fault = (key: string, what: string, fix: string): Diagnostic => ({
    rule: 'inherited-proxy',
    id: 'inherits-from-another-proxy',
    data: { key },
    severity: 'error',
    prop: ['proxy', 'httpProxy'],
    message: `This names a proxy of its own, but inherits ${key}, and so would ${what}.`,
    fix,
  });
  const isForeignLogin = Object.keys(mapAt(proxy, ['credentials'])).some(
    (key) => key !== 'username' && key !== 'revision' && isForeignTo(proxy, from(['credentials', key])),
  );
  const httpProxy = stringAt(proxy, ['httpProxy']) ?? '';
  const httpsProxy = stringAt(proxy, ['httpsProxy']);
  const isForeignUrl =
    httpsProxy !== undefined &&
    from(['httpsProxy']).some((each) => valueAt(each, ['httpProxy'])) &&
    isForeignTo({ httpProxy }, from(['httpsProxy']));
  const ownUrl = `Add httpsProxy: ${quote(withUserinfo(httpProxy, undefined))} to its proxy.`;
  const ownLogin = 'Add credentials: false to its proxy, or a login of its own.';
  return [
    ...(isForeignUrl
      ? [fault('httpsProxy', 'send HTTPS, including every image pull, to the other proxy', ownUrl)]
      : []),
    ...(isForeignLogin ? [fault('credentials', "send it the other proxy's login", ownLogin)] : []),
  ];
}

export function layersOf(file: unknown, index: number, kind: string): Layers {
  const item = withoutFreeKeys(valueAt(file, ['clusters', index]));
  const siteName = stringAt(item, ['site']);
  const site: Path | undefined = siteName === undefined ? undefined : ['sites', siteName];
  const [defaults, siteDefaults] = [['defaults', kind], site && [...site, 'defaults', kind]].map((path) =>
    path ? (withoutFreeKeys(mapAt(file, path)) as Json) : {},
  );
  const { kind: _, site: __, proxy: ___, ...props } = merge(merge(defaults, siteDefaults), item) as Json;
  const [fleet, ofKind, ofSite, ofSitesKind, own] = [
    isMap(valueAt(file, ['proxy'])) ? valueAt(file, ['proxy']) : undefined,
    defaults?.proxy,
    site && valueAt(file, [...site, 'proxy']),
    siteDefaults?.proxy,
    valueAt(item, ['proxy']),
  ];
  // A `false` gives way to a later layer that has a proxy.
  const unlessOverruled = (layer: unknown, ...later: unknown[]): unknown =>
    layer === false && later.some(isMap) ? undefined : layer;
  const ofFleet = mergeProxy(fleet, unlessOverruled(ofKind, ofSite, ofSitesKind, own));
  const shared = mergeProxy(
    mergeSiteProxy(ofFleet, unlessOverruled(ofSite, ofSitesKind, own)),
    unlessOverruled(ofSitesKind, own),
  );
  const proxy = mergeProxy(shared, own);
  const layers = [['clusters', index], ...(site ? [[...site, 'defaults', kind], site] : []), ['defaults', kind], []];
  return { layers, props, proxy, proxies: [own, ofSitesKind, ofSite, ofKind, fleet] };
}

/** A login for the fleet's proxy is not one for a site's own. A Secret's name holds no login, so that is kept. */
export function workloadsOf(fleet: Json, site: Json, siteProxy: unknown): Json {
  const inherits =
    !site.credentials && (!hasOwnUrl(siteProxy) || valueAt(fleet, ['credentials', 'secretName']) !== undefined);
  const dropped = [...(inherits ? [] : ['credentials']), ...(site.trust ? ['trust'] : [])];
  return merge(withoutKeys(fleet, ...dropped), site) as Json;
}
