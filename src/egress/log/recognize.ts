/** From one line of a log to what it shows. */
import { stripVTControlCharacters } from 'node:util';
import { isLoopback, type Locality, localityOf, parseIp } from '../../core/network';
import { unique } from '../../core/values';
import { effectivePort } from '../../model/clients/model';
import { CAUSES_BY_STAGE } from './causes';
import { dialledIn, type Named, type Wanted, wantedIn } from './hosts';
import { type Symptom, SYMPTOMS } from './symptoms';
import type { Cause } from './cause';

export interface Sighting {
  readonly symptom: Symptom;
  readonly wanted?: Wanted;
  readonly causes: readonly Cause[];
}

const SOUNDS_LIKE_ERROR = /\b(err(or)?|fail(ed|ure)?|fatal|panic|unable|cannot|denied|refused)\b|Exception|Error\b/i;
const PROXY_PORTS = [3128, 3129, 8080, 8118, 8888, 9400, 9480];
const KUBERNETES_WORDS =
  /failed to (sync|list|watch) \*|caches? (to )?(be )?sync|leaderelection|resource lock|server groups|Unable to connect to the server|Error from server|dialing backend|upgrad(e|ing) connection|do connect handshake|server preface|\bapi-?server\b|\bIMDS\b|instance metadata/i;

/** Without colours, without the no-break spaces of a chat, and without the escapes of JSON and of quoted fields. */
function plain(line: string): string {
  return stripVTControlCharacters(line)
    .replaceAll('\u00a0', ' ')
    .replace(/\\+u00([2-7][\da-f])/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\\+(["'/])/g, '$1')
    .replace(/\\+[nrt]/g, ' ');
}

export function soundsLikeError(line: string): boolean {
  return SOUNDS_LIKE_ERROR.test(line);
}

/** Most clients do not say that what they failed to dial was their proxy. Its name or its port does. */
function isProxy(dialled: Named, wanted: Wanted | undefined, known: readonly Named[]): boolean {
  if (known.some(({ host, port }) => host === dialled.host && port === (dialled.port ?? port))) return true;
  if (wanted?.host === dialled.host || /\.svc\b/.test(dialled.host)) return false;
  const hasProxyPort = PROXY_PORTS.includes(dialled.port ?? 0);
  const hasProxyName = /(^|[.-])((web)?proxy|squid)\d*([.-]|$)/.test(dialled.host) && dialled.port !== 443;
  if (!wanted) return hasProxyName || (hasProxyPort && (dialled.port !== 8080 || !isLoopback(dialled.host)));
  // The API server dials a webhook's pod in the place of its Service.
  if (localityOf(wanted.host, wanted.port) === 'cluster') return dialled.port === 3128;
  return !parseIp(dialled.host) || (dialled.port !== undefined && dialled.port !== effectivePort(wanted));
}

function localityIn(line: string, wanted: Wanted | undefined): Locality | 'unknown' {
  if (!wanted) return KUBERNETES_WORDS.test(line) ? 'cluster' : 'unknown';
  const locality = localityOf(wanted.host, wanted.port);
  if (!wanted.isKubernetes) return locality;
  // A name may be that of another cluster, to which the proxy is the right way.
  return locality === 'cluster' || parseIp(wanted.host) ? 'cluster' : 'site';
}

const PROXY_DIAL = SYMPTOMS.find(({ stage }) => stage === 'proxy-dial');

/** `proxies` are those that the manifests name. */
export function recognize(written: string, proxies: readonly Named[] = []): Sighting | undefined {
  const text = plain(written);
  const found = SYMPTOMS.find(({ patterns }) => patterns.some((pattern) => pattern.test(text)));
  if (!found) return undefined;
  // A part of a string keeps the whole alive, which here is a large piece of the log.
  const line = Buffer.from(text).toString();
  const named = wantedIn(line, found.stage === 'proxy-url');
  const dialled = found.stage.startsWith('proxy-') ? undefined : dialledIn(line);
  const isOfProxy = dialled !== undefined && isProxy(dialled, named, proxies);
  const symptom = isOfProxy && found.stage === 'direct-dial' ? (PROXY_DIAL ?? found) : found;
  const wanted = named ?? (dialled && !isOfProxy ? { scheme: 'https', ...dialled } : undefined);
  const usual = CAUSES_BY_STAGE[symptom.stage][localityIn(line, wanted)];
  // Few API servers have a proxy, and many a firewall before their webhooks.
  const first: Cause[] = /calling (admission )?webhook/.test(line) && usual.includes('not-proxy') ? ['not-proxy'] : [];
  // Only Go is sure to say so when the address that it failed to dial was its proxy's.
  const last: Cause[] =
    symptom.stage === 'direct-dial' && !named && dialled?.port !== 443 && !/\bdial tcp/.test(line)
      ? ['proxy-unreachable']
      : [];
  const causes = unique([...first, ...usual, ...last]);
  return causes.length > 0 ? { symptom, wanted, causes } : undefined;
}
