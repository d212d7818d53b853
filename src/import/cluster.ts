/** One running cluster: its proxy as a fleet file would say it, and what `synth` would then do to it. */
import { diagnosticsIn } from '../audit/analyze';
import { CaBundle, canonicalCertificates, type Certificate, toPem } from '../core/certificates';
import {
  createInventory,
  type Diagnostic,
  errorsIn,
  type Field,
  formatRef,
  type Manifest,
  nameOf,
  type ObjectRef,
} from '../core/documents';
import { parseEntry, splitProxyUrl, withUserinfo } from '../core/network';
import { CorporateProxy, type CorporateProxyProps, proxyUrl } from '../core/props/corporate-proxy';
import { type Json, memoize, unique, uniqueBy } from '../core/values';
import { type Change, changesBetween } from '../diff';
import { unfinishedIn } from '../generate/audit';
import {
  certificatesIn,
  entriesOf,
  isActive,
  piecesOf,
  readPlatform,
  type PlatformTopology,
  type Topology,
  urlFields,
} from '../model';
import { type ClusterKind, type ProxyRequest, requestFor, isAlreadyConfigured } from '../model/writing';
import type { Secrets } from './secrets';

export interface FoundProxy {
  readonly httpProxy: string;
  readonly httpsProxy?: string;
  /** As a fleet file has them. */
  readonly credentials?: Json;
  readonly certificates: readonly Certificate[];
  /** The entries that all its lists have, and that no route of its own asks for. */
  readonly entries: readonly string[];
}

export interface ImportedCluster {
  readonly ref: ObjectRef;
  readonly objects: readonly Manifest[];
  /** Absent if it has none, or if its manifests are passed on as they are. */
  readonly proxy?: FoundProxy;
  /** Why its proxy is left to its manifests, as a clause. */
  readonly unmanaged?: string;
  /** The rules whose warnings `synth` would put right by a rollout, though no entry or CA is missing. */
  readonly kept?: readonly string[];
  /** What `synth` would change. */
  readonly mend?: Change;
  readonly errors: readonly Diagnostic[];
}

function credentialsIn({ value, place }: Field, owner: string, secrets: Secrets): Json | undefined {
  return place.object.kind === 'Secret' ? { secretName: nameOf(place.object) } : secrets.credentialsFor(value, owner);
}

function ownEntries({ settings, routes }: Topology): string[] {
  const derived = new Set([...entriesOf(routes), 'localhost', '127.0.0.1', '::1']);
  const [first = [], ...others] = settings
    .filter(isActive)
    .map(({ noProxy }) => piecesOf(noProxy).map((piece) => piece.trim()));
  const isEverywhere = (entry: string): boolean => others.every((list) => list.includes(entry));
  return first.filter(
    (entry) =>
      parseEntry(entry) === entry &&
      !derived.has(entry) &&
      !/^\.?(svc|cluster\.local)\b/.test(entry) &&
      isEverywhere(entry),
  );
}

const isValidUrl = memoize((url) => proxyUrl.safeParse(url).success);

/** Or else why no one proxy describes it. */
function proxyOf(topology: PlatformTopology, kind: ClusterKind, secrets: Secrets): FoundProxy | string | undefined {
  const settings = topology.settings.filter(isActive);
  if (settings.length === 0) return undefined;
  const withScheme = (url: string): string => (url.includes('://') ? url : `http://${url}`);
  const [http = [], https = []] = (['httpProxy', 'httpsProxy'] as const).map((key) =>
    uniqueBy(
      settings.flatMap((setting) => setting[key] ?? []),
      ({ value }) => withScheme(value).replace(/\/$/, ''),
    ),
  );
  const [first, second] = [http[0] ?? https[0], https[0] ?? http[0]];
  if (!first || !second) return "its proxy's URL is in a Secret that is not in the input";
  if (http.length > 1 || https.length > 1) return 'its machines have different proxies';
  if (splitProxyUrl(first.value).userinfo !== splitProxyUrl(second.value).userinfo)
    return 'its two URLs have different logins';
  const [httpProxy = '', httpsProxy = ''] = [first, second].map(({ value }) =>
    withUserinfo(withScheme(value), undefined),
  );
  if (![httpProxy, httpsProxy].every(isValidUrl)) return "its proxy's URL has a placeholder, or is not valid";
  const now = new Date();
  const trusted = certificatesIn(kind.running.proxyTrust?.(topology) ?? topology.trust).filter(
    ({ isCa, notAfter }) => isCa && notAfter > now,
  );
  return {
    httpProxy,
    httpsProxy: httpsProxy === httpProxy ? undefined : httpsProxy,
    credentials: credentialsIn(first, formatRef(topology.ref), secrets),
    certificates: canonicalCertificates(trusted),
    entries: ownEntries(topology),
  };
}

const proxyFor = memoize((json) => {
  const { pem, ...props } = JSON.parse(json) as CorporateProxyProps & { pem?: string };
  return new CorporateProxy({ ...props, trustedCa: pem ? CaBundle.fromPem(pem) : undefined });
});

/** The same that `synth` will make of the fleet file, with the password that the cluster has. */
function requestOf({ httpProxy, httpsProxy, credentials, certificates }: FoundProxy, topology: Topology): ProxyRequest {
  const { userinfo } = splitProxyUrl(topology.settings.flatMap(urlFields)[0]?.value ?? '');
  const props =
    credentials?.passwordEnv || credentials?.loginEnv
      ? { httpProxy: withUserinfo(httpProxy, userinfo), httpsProxy: httpsProxy && withUserinfo(httpsProxy, userinfo) }
      : { httpProxy, httpsProxy, credentials };
  return requestFor(proxyFor(JSON.stringify({ ...props, pem: toPem(certificates) })), {});
}

/** `objects` are those of `topology`, which still have their secrets. */
export function importCluster(
  topology: PlatformTopology,
  kind: ClusterKind,
  objects: readonly Manifest[],
  secrets: Secrets,
): ImportedCluster {
  const read = (own: readonly Manifest[]): PlatformTopology | undefined =>
    readPlatform(kind.platform, createInventory(own))[0];
  const found = proxyOf(topology, kind, secrets);

  const text = JSON.stringify(objects);
  const copies = JSON.parse(text) as Manifest[];
  const copy = read(copies) ?? topology;
  const errorsOf = (each: PlatformTopology): Diagnostic[] => errorsIn(diagnosticsIn(each, {}));
  const base = { ref: topology.ref, objects, errors: errorsOf(copy) };
  if (typeof found !== 'object') return { ...base, unmanaged: found };

  const request = requestOf(found, topology);
  const step = kind.configure(copy, request, copy.inventory);
  const [refusal] = errorsIn(step.diagnostics);
  if (!refusal && step.objects.length === 0 && JSON.stringify(copies) === text) return { ...base, proxy: found };
  const before = read(objects) ?? topology;
  const unfinished = unfinishedIn(before);
  if (isAlreadyConfigured(before, request) && errorsIn(unfinished).length === 0)
    return { ...base, proxy: found, kept: unique(unfinished.map(({ rule }) => rule)) };
  if (refusal)
    return { ...base, unmanaged: refusal.message.replace(/^./, (letter) => letter.toLowerCase()).replace(/\.$/, '') };
  const after = read(unique([...copies, ...step.objects])) ?? copy;
  return { ...base, proxy: found, errors: errorsOf(after), mend: changesBetween(before, after, {})[0] };
}
