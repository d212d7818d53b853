/** `explain --log`, as data: the distinct symptoms of a log, with their causes narrowed by the manifests. */
import { formatRef, type ObjectRef, type Span } from '../../core/documents';
import { contains, host, parseIp, portOf, showUrl, splitProxyUrl } from '../../core/network';
import { InputError, uniqueBy } from '../../core/values';
import { linesOf, STDIN } from '../../files/disk';
import type { Input } from '../../files/input';
import { withSpans } from '../../files/spans';
import { evaluateAll, isActive, type Outcome, type PlatformTopology, type Route, urlFields } from '../../model';
import { hasOwnCa, outcomesFor } from '../flows';
import { type Cause, CAUSES_BY_STAGE, NEXT_STEPS, preferring } from './causes';
import { type Address, type Detected, recognize } from './recognize';

/** The way that a host goes under one list of the manifests. */
interface Decision extends Outcome {
  readonly owner: PlatformTopology;
  /** A route of the cluster says that it must go direct. */
  readonly mustGoDirect: boolean;
  /** The cluster reaches its own control plane there, and is meant to do so through the proxy. */
  readonly isTunnel: boolean;
}

export interface ListVerdict extends Pick<Outcome, 'goes' | 'entry'>, Partial<Pick<Span, 'file' | 'line'>> {
  readonly object: ObjectRef;
  readonly list: string;
}

export interface ExplainedSymptom {
  /** The number of the first line that shows it, from 1. */
  readonly line: number;
  readonly count: number;
  readonly meaning: string;
  readonly destination?: string;
  readonly causes: readonly Cause[];
  readonly next: string;
  /** With manifests: the way that the destination goes under each list that concerns it. */
  readonly lists?: readonly ListVerdict[];
}

export interface ExplainedLog<Symptom = ExplainedSymptom> {
  readonly symptoms: readonly Symptom[];
  readonly lines: number;
  /** Lines that read like errors, and the numbers of the first few. */
  readonly unrecognised: { readonly count: number; readonly lines: readonly number[] };
  /** Lines with further symptoms, past the limit. */
  readonly dropped: number;
}

export const MAX_SYMPTOMS = 1000;
const MAX_UNRECOGNISED = 10;
const MAX_LISTS = 5;
const SOUNDS_LIKE_ERROR = /\b(err(or)?|fail(ed|ure)?|fatal|panic|unable|cannot|denied|refused)\b|Exception|Error\b/i;

type Counted = Detected & { readonly line: number; count: number };

/** Takes a fixed amount of memory, however long the log is. */
function tally(log: Iterable<string>, proxies: readonly Address[]): ExplainedLog<Counted> {
  const seen = new Map<string, Counted>();
  const unrecognised = { count: 0, lines: [] as number[] };
  let [line, dropped] = [0, 0];
  for (const text of log) {
    line++;
    const detected = recognize(text, proxies);
    if (!detected) {
      if (SOUNDS_LIKE_ERROR.test(text) && ++unrecognised.count <= MAX_UNRECOGNISED) unrecognised.lines.push(line);
      continue;
    }
    const key = `${detected.symptom.meaning} ${detected.wanted?.host} ${detected.causes.join()}`;
    const known = seen.get(key);
    if (known) known.count++;
    else if (seen.size < MAX_SYMPTOMS) seen.set(key, { ...detected, line, count: 1 });
    else dropped++;
  }
  return { symptoms: [...seen.values()], lines: line, unrecognised, dropped };
}

function leadsTo({ destination }: Route, name: string): boolean {
  const ip = parseIp(name);
  if (destination.kind === 'host') return destination.host === name;
  if (destination.kind === 'network') return ip !== undefined && contains(destination.cidr, ip);
  return destination.kind === 'domain' && name.replace(/\.$/, '').endsWith(destination.suffix);
}

/** If some clusters or workloads are known to dial it, the others are left out. Those that send it to the proxy come first. */
export function decisionsFor({ host: name, port }: Address, topologies: readonly PlatformTopology[]): Decision[] {
  const all = topologies.flatMap((owner) =>
    owner.settings.filter(isActive).flatMap((setting) => {
      const routes = setting.routes.filter((route) => leadsTo(route, name));
      const mustGoDirect = routes.some((route) => route.way === 'direct' && !route.mayBePublic);
      const isTunnel = routes.some((route) => route.way === 'proxy' && hasOwnCa(route));
      const outcomes = outcomesFor(setting, host(name, port));
      const outcome = outcomes.find(({ goes }) => goes !== 'direct') ?? outcomes[0];
      return outcome ? { ...outcome, owner, mustGoDirect, isTunnel } : [];
    }),
  );
  const dialling = new Set(all.filter((each) => each.mustGoDirect || each.isTunnel).map(({ owner }) => owner));
  const kept = all.filter(({ owner }) => dialling.size === 0 || dialling.has(owner));
  const keyOf = (each: Decision): string => `${formatRef(each.owner.ref)} ${each.setting.noProxy.text} ${each.goes}`;
  return uniqueBy(kept, keyOf).sort((a, b) => Number(a.goes === 'direct') - Number(b.goes === 'direct'));
}

function goesByTunnel(decisions: readonly Decision[]): boolean {
  return decisions.some(({ goes, isTunnel }) => goes === 'proxy' && isTunnel);
}

function allGo(way: Outcome['goes'], decisions: readonly Decision[]): boolean {
  return decisions.length > 0 && decisions.every(({ goes }) => goes === way);
}

/** The line may be of a program that has another list, so what it shows for sure stays. */
function narrowCauses({ symptom: { stage }, causes }: Detected, decisions: readonly Decision[]): readonly Cause[] {
  if (['not-a-proxy', 'direct-dial', 'proxy-url'].includes(stage)) return causes;
  if (decisions.some(({ goes, mustGoDirect }) => goes === 'proxy' && mustGoDirect))
    return ['missing-no-proxy', ...causes.filter((cause) => ['proxy-unreachable', 'https-scheme'].includes(cause))];
  if (goesByTunnel(decisions)) {
    // The proxy is the right way to it, as to a host on the internet.
    const rest = CAUSES_BY_STAGE[stage].internet.filter((cause) => cause !== 'missing-no-proxy');
    return rest.length > 0 ? rest : ['not-proxy'];
  }
  if (allGo('direct', decisions)) {
    const isAtProxy = stage.startsWith('proxy-') || ['login', 'refused', 'gateway', 'proxied'].includes(stage);
    if (isAtProxy) return causes.includes('missing-no-proxy') ? ['missing-no-proxy'] : causes;
    return causes[0] === 'proxy-not-used' ? causes : ['not-proxy'];
  }
  // It goes to the proxy, and nothing says that it should not.
  const mayBeResigned = allGo('proxy', decisions) && causes[0] === 'not-proxy' && stage === 'unknown-authority';
  return mayBeResigned ? [...causes.slice(1), 'not-proxy'] : causes;
}

function nextStep(cause: Cause, name: string | undefined, decisions: readonly Decision[]): string {
  if (cause === 'missing-no-proxy' && allGo('direct', decisions))
    return 'The manifests send it direct, so the program that logged this has another list, or has not been restarted since.';
  if (cause === 'untrusted-ca' && goesByTunnel(decisions))
    return `Ask for ${name} to be exempt from the proxy's TLS inspection, as its clients trust only the cluster's own CA.`;
  if (cause === 'proxy-not-used' && allGo('proxy', decisions))
    return 'The manifests send it to the proxy, so the program that logged this does not read that list, or has not been restarted since. Pods inherit no proxy from their node, and Java reads no variable.';
  return NEXT_STEPS[cause].replace('--url HOST', `--url ${name ?? 'URL'}`).replace('HOST', name ?? 'the destination');
}

function listVerdict({ owner, setting, goes, entry }: Decision, input: Input): ListVerdict {
  const { label, place } = setting.noProxy;
  const [located] = withSpans(input, [{ rule: '', id: '', severity: 'info', message: '', fix: '', place }]);
  const span = located?.span ?? owner.inventory.sourceOf(owner.object).entry?.span();
  return { object: owner.ref, list: label, goes, entry: entry && showUrl(entry), file: span?.file, line: span?.line };
}

export function explainLog(path: string, topologies: readonly PlatformTopology[], input?: Input): ExplainedLog {
  const urls = topologies.flatMap(({ settings }) => settings.flatMap(urlFields)).map((url) => splitProxyUrl(url.value));
  const addresses = urls.map((url) => ({ host: url.host.toLowerCase(), port: portOf(url) }));
  const proxies = uniqueBy(addresses, (proxy) => `${proxy.host} ${proxy.port}`);
  const log = tally(linesOf(path), proxies);
  if (log.lines === 0) throw new InputError(`Nothing was read: ${path === STDIN ? 'standard input' : path} is empty.`);
  // If a list surely sends a call to the proxy that cannot work there, a line without a destination is likely about that.
  const isMisrouted = topologies
    .flatMap(evaluateAll)
    .some(({ goes, verdict, route }) => goes === 'proxy' && verdict === 'wrong' && route.severity === 'error');
  const symptoms = log.symptoms.map((detected): ExplainedSymptom => {
    const { line, count, symptom, wanted } = detected;
    const decisions = wanted ? decisionsFor(wanted, topologies) : [];
    const causes =
      !wanted && isMisrouted ? preferring('missing-no-proxy', detected.causes) : narrowCauses(detected, decisions);
    const lists = input && wanted && decisions.slice(0, MAX_LISTS).map((each) => listVerdict(each, input));
    const next = nextStep(causes[0] ?? 'not-proxy', wanted?.host, decisions);
    return { line, count, meaning: symptom.meaning, destination: wanted?.host, causes, next, lists };
  });
  return { ...log, symptoms };
}
