/** One running cluster: its proxy as a fleet file would say it, and what `synth` would then do to it. */
import { diagnosticsIn } from '../audit/analyze';
import { CaBundle, type Certificate, toPem } from '../core/certificates';
import { createInventory, type Diagnostic, errorsIn } from '../core/documents';
import { annotate, annotation, ANNOTATIONS, LOGIN_REVISION } from '../core/documents/annotations';
import { type Field, formatRef, type Manifest, nameOf, type ObjectRef } from '../core/documents/manifest';
import { splitProxyUrl, withUserinfo } from '../core/network';
import { CorporateProxy, type CorporateProxyProps, proxyUrl } from '../core/props/corporate-proxy';
import { clone, type Json, mapAt, memoize, unique, uniqueBy } from '../core/values';
import { type Change, changesBetween } from '../diff';
import { unfinishedIn } from '../generate/audit';
import { ownEntries, proxyCertificates } from '../generate/takeover/record';
import { BOOKKEEPING, isActive, type PlatformTopology, readPlatform, type Topology, urlFields } from '../model';
import { type ClusterKind, isAlreadyConfigured, type ProxyRequest, requestFor } from '../model/writing';
import { policyCredentialsOf } from '../platforms/generators';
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
  readonly acknowledged?: readonly string[];
  /** What `synth` would change. */
  readonly change?: Change;
  readonly errors: readonly Diagnostic[];
}

/** Written by kubectl and by controllers, which would fight over them with whatever applies the manifests. */
const KEPT_BY_OTHERS =
  /^(kubectl\.kubernetes\.io\/last-applied-configuration|[\w.-]+\/revision|[\w.-]+\/nodePool(Current|Target|Platform)\w+)$/;

export function withoutBookkeeping({ apiVersion, kind, metadata, status, ...rest }: Manifest): Manifest {
  const { name, namespace, annotations, ...more } = mapAt(metadata, []);
  const kept = Object.entries(mapAt(annotations, [])).filter(([key]) => !KEPT_BY_OTHERS.test(key));
  const others = Object.fromEntries(Object.entries(more).filter(([key]) => !BOOKKEEPING.includes(key)));
  const own = { name, namespace, ...others, annotations: kept.length > 0 ? Object.fromEntries(kept) : undefined };
  return { apiVersion, kind, metadata: clone(own), ...rest };
}

/** Keeps what only the status showed. The cluster is the first of the objects. */
function annotateFromStatus(objects: readonly Manifest[], topology: Topology, kind: ClusterKind): void {
  const { apiHost } = topology;
  const [cluster = {}] = objects;
  const kept: Record<string, string | undefined> = {
    [ANNOTATIONS.apiHost]: apiHost?.place.path[0] === 'status' ? apiHost.value : undefined,
    ...kind.running.annotationsFor?.(topology),
  };
  // A host in the spec needs no annotation.
  if (kept[ANNOTATIONS.apiHost] && kind.addresses(cluster, createInventory(objects)).apiHost)
    delete kept[ANNOTATIONS.apiHost];
  for (const [key, value] of Object.entries(kept)) annotate(cluster, key, value);
}

function asClause(sentence: string): string {
  return sentence.replace(/^./, (letter) => letter.toLowerCase()).replace(/\.$/, '');
}

const isValidUrl = memoize((url) => proxyUrl.safeParse(url).success);

/** Or else why no one proxy describes it. */
function proxyOf(topology: PlatformTopology, secrets: Secrets): FoundProxy | string | undefined {
  const settings = topology.settings.filter(isActive);
  // A gap with a fix is told as input that is lacking.
  const gap = topology.gaps?.find(({ fix }) => !fix);
  if (settings.length === 0) return gap && asClause(gap.missing);
  const withScheme = (url: string): string => (url.includes('://') ? url : `http://${url}`);
  const distinctUrls = (key: 'httpProxy' | 'httpsProxy'): Field[] => {
    const urls = settings.flatMap((setting) => setting[key] ?? []);
    return uniqueBy(urls, ({ value }) => withScheme(value).replace(/\/$/, ''));
  };
  const [http, https] = [distinctUrls('httpProxy'), distinctUrls('httpsProxy')];
  const [first, second] = [http[0] ?? https[0], https[0] ?? http[0]];
  if (!first || !second) return "its proxy's URL is in a Secret that is not in the input";
  if (http.length > 1 || https.length > 1) return 'its machines have different proxies';
  if (splitProxyUrl(first.value).userinfo !== splitProxyUrl(second.value).userinfo)
    return 'its two URLs have different logins';
  const withoutLogin = ({ value }: Field): string => withUserinfo(withScheme(value), undefined);
  const [httpProxy, httpsProxy] = [withoutLogin(first), withoutLogin(second)];
  if (![httpProxy, httpsProxy].every(isValidUrl)) return "its proxy's URL has a placeholder, or is not valid";
  const [holder, owner] = [first.place.object, formatRef(topology.ref)];
  const login =
    holder.kind === 'Secret'
      ? { secretName: nameOf(holder) }
      : (policyCredentialsOf(holder) ?? secrets.credentialsFor(first.value, owner));
  const revision = annotation(topology.object, LOGIN_REVISION)?.value;
  return {
    httpProxy,
    httpsProxy: httpsProxy === httpProxy ? undefined : httpsProxy,
    credentials: login && revision ? { ...login, revision } : login,
    certificates: proxyCertificates(topology),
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
  const found = proxyOf(topology, secrets);
  annotateFromStatus(objects, topology, kind);
  const text = JSON.stringify(objects);
  const copies = JSON.parse(text) as Manifest[];
  const copy = read(copies) ?? topology;
  const errorsOf = (each: PlatformTopology): Diagnostic[] => errorsIn(diagnosticsIn(each, {}));
  const base = { ref: topology.ref, objects, errors: errorsOf(copy) };
  if (typeof found !== 'object') return { ...base, unmanaged: found };

  const request = requestOf(found, topology);
  const written = kind.configure(copy, request, copy.inventory);
  const [error] = errorsIn(written.diagnostics);
  if (!error && written.objects.length === 0 && JSON.stringify(copies) === text) return { ...base, proxy: found };
  const before = read(objects) ?? topology;
  const unfinished = unfinishedIn(before);
  if (isAlreadyConfigured(before, request) && errorsIn(unfinished).length === 0)
    return { ...base, proxy: found, acknowledged: unique(unfinished.map(({ rule }) => rule)) };
  if (error) return { ...base, unmanaged: asClause(error.message) };
  const after = read(unique([...copies, ...written.objects])) ?? copy;
  return { ...base, proxy: found, errors: errorsOf(after), change: changesBetween(before, after, {})[0] };
}
