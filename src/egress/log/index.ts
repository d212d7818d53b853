/** `explain --log`, as data: the distinct symptoms of a log, with their causes narrowed by the manifests. */
import { diagnosticsIn } from '../../audit/analyze';
import { formatRef, type ObjectRef, type Place, type Span } from '../../core/documents';
import { contains, host, parseIp, portOf, showUrl, splitProxyUrl } from '../../core/network';
import { InputError, memoize, remembered, uniqueBy } from '../../core/values';
import { linesOf, STDIN } from '../../files/disk';
import type { Input } from '../../files/input';
import { withSpans } from '../../files/spans';
import {
  entryOf,
  evaluateAll,
  isActive,
  type Outcome,
  type PlatformTopology,
  type Route,
  urlFields,
} from '../../model';
import { hasOwnCa, outcomesFor } from '../flows';
import { type Cause, CAUSES_BY_STAGE, NEXT_STEPS, preferring, showsProxy } from './causes';
import { type Address, type Detected, recognize } from './recognize';

type Topologies = readonly PlatformTopology[];

/** The way that a host goes under one list of the manifests. */
export interface Decision extends Outcome {
  readonly owner: PlatformTopology;
  /** If a route of the cluster says that it must go direct: the entry for that route. */
  readonly neededEntry?: string;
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
/** Times and request ids, by which alone most repeated errors differ. */
const VARYING = /(?<=[ T])\d\d:\d\d:\d\d(?:\.\d+)?(?![:\d])|[\da-f]{8}-[\da-f]{4}-[\da-f-]{22}/g;

export type Counted = Detected & { readonly line: number; count: number };
type Recognizer = (line: string) => Detected | undefined;

export function recognizerFor(topologies: Topologies): Recognizer {
  const urls = topologies.flatMap(({ settings }) => settings.flatMap(urlFields)).map((url) => splitProxyUrl(url.value));
  const addresses = urls.map((url) => ({ host: url.host.toLowerCase(), port: portOf(url) }));
  const proxies = uniqueBy(addresses, (proxy) => `${proxy.host} ${proxy.port}`);
  const remembering = memoize((line) => recognize(line, proxies), 256);
  return (line) => remembering(line.replace(VARYING, '0'));
}

/** Takes a fixed amount of memory, however long the log is. */
export function tally(log: Iterable<string>, detect: Recognizer): ExplainedLog<Counted> {
  const seen = new Map<string, Counted>();
  const unrecognised = { count: 0, lines: [] as number[] };
  let [line, dropped] = [0, 0];
  for (const text of log) {
    line++;
    const detected = detect(text);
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
export function decisionsFor({ host: name, port }: Address, topologies: Topologies): Decision[] {
  const all = topologies.flatMap((owner) =>
    owner.settings.filter(isActive).flatMap((setting) => {
      const routes = setting.routes.filter((route) => leadsTo(route, name));
      const direct = routes.find((route) => route.way === 'direct' && !route.mayBePublic);
      const isTunnel = routes.some((route) => route.way === 'proxy' && hasOwnCa(route));
      const outcomes = outcomesFor(setting, host(name, port));
      const outcome = outcomes.find(({ goes }) => goes !== 'direct') ?? outcomes[0];
      return outcome ? { ...outcome, owner, neededEntry: direct && entryOf(direct), isTunnel } : [];
    }),
  );
  const dialling = new Set(all.filter((each) => each.neededEntry ?? each.isTunnel).map(({ owner }) => owner));
  const kept = all.filter(({ owner }) => dialling.size === 0 || dialling.has(owner));
  const keyOf = (each: Decision): string => `${formatRef(each.owner.ref)} ${each.setting.noProxy.text} ${each.goes}`;
  return uniqueBy(kept, keyOf).sort((a, b) => Number(a.goes === 'direct') - Number(b.goes === 'direct'));
}

export function isMissed({ goes, neededEntry }: Decision): boolean {
  return goes === 'proxy' && neededEntry !== undefined;
}

function goesByTunnel(decisions: readonly Decision[]): boolean {
  return decisions.some(({ goes, isTunnel }) => goes === 'proxy' && isTunnel);
}

export function allGo(way: Outcome['goes'], decisions: readonly Decision[]): boolean {
  return decisions.length > 0 && decisions.every(({ goes }) => goes === way);
}

/** The line may be of a program that has another list, so what it shows for sure stays. */
function narrowCauses({ symptom: { stage }, causes }: Detected, decisions: readonly Decision[]): readonly Cause[] {
  if (['not-a-proxy', 'direct-dial', 'proxy-url'].includes(stage)) return causes;
  if (decisions.some(isMissed))
    return ['missing-no-proxy', ...causes.filter((cause) => ['proxy-unreachable', 'https-scheme'].includes(cause))];
  if (goesByTunnel(decisions)) {
    // The proxy is the right way to it, as to a host on the internet.
    const rest = CAUSES_BY_STAGE[stage].internet.filter((cause) => cause !== 'missing-no-proxy');
    return rest.length > 0 ? rest : ['not-proxy'];
  }
  if (allGo('direct', decisions)) {
    if (showsProxy(stage)) return causes.includes('missing-no-proxy') ? ['missing-no-proxy'] : causes;
    return causes[0] === 'proxy-not-used' ? causes : ['not-proxy'];
  }
  // It goes to the proxy, and nothing says that it should not.
  const mayBeResigned = allGo('proxy', decisions) && causes[0] === 'not-proxy' && stage === 'unknown-authority';
  return mayBeResigned ? [...causes.slice(1), 'not-proxy'] : causes;
}

function nextStep(cause: Cause, name: string | undefined, decisions: readonly Decision[]): string {
  if (cause === 'missing-no-proxy' && allGo('direct', decisions))
    return 'The manifests already send it direct. Restart the program that logged this, or find the other NO_PROXY that it uses.';
  if (cause === 'untrusted-ca' && goesByTunnel(decisions))
    return `Ask for ${name} to be exempt from the proxy's TLS inspection, as its clients trust only the cluster's own CA.`;
  if (cause === 'proxy-not-used' && allGo('proxy', decisions))
    return 'The manifests send it to the proxy, so the program that logged this does not read those settings, or has not been restarted. Pods do not inherit the proxy from their node, and Java ignores the variables.';
  return NEXT_STEPS[cause].replace('--url HOST', `--url ${name ?? 'URL'}`).replace('HOST', name ?? 'the destination');
}

/** What `check` says of the manifests, under the rule that goes with a symptom. */
function findingOf(rule: string | undefined, topologies: Topologies): string | undefined {
  for (const topology of rule ? topologies : []) {
    const found = remembered(topology, 'findings', () => diagnosticsIn(topology, {})).find(
      (each) => each.rule === rule,
    );
    if (found) return `check reports ${rule} for ${formatRef(topology.ref)}: ${found.message} ${found.fix}`;
  }
  return undefined;
}

export function spanOf(place: Place, input: Input): Span | undefined {
  return withSpans(input, [{ rule: '', id: '', severity: 'info', message: '', fix: '', place }])[0]?.span;
}

function listVerdict({ owner, setting: { noProxy }, goes, entry }: Decision, input: Input): ListVerdict {
  const span = remembered(noProxy, 'span', () => spanOf(noProxy.place, input));
  const { file, line } = span ?? owner.inventory.sourceOf(owner.object).entry?.span() ?? {};
  return { object: owner.ref, list: noProxy.label, goes, entry: entry && showUrl(entry), file, line };
}

/** If a list surely sends a call to the proxy that cannot work there, a line without a destination is likely about that. */
function isMisrouted(topology: PlatformTopology): boolean {
  const isWrong = ({ goes, verdict, route }: Outcome): boolean =>
    goes === 'proxy' && verdict === 'wrong' && route.severity === 'error';
  return remembered(topology, 'is misrouted', () => evaluateAll(topology).some(isWrong));
}

export function explainSymptom(detected: Counted, topologies: Topologies, input?: Input): ExplainedSymptom {
  const { line, count, symptom, wanted } = detected;
  const decisions = wanted ? decisionsFor(wanted, topologies) : [];
  const isGuess = !wanted && topologies.some(isMisrouted);
  const causes = isGuess ? preferring('missing-no-proxy', detected.causes) : narrowCauses(detected, decisions);
  const lists = input && wanted && decisions.slice(0, MAX_LISTS).map((each) => listVerdict(each, input));
  const next = findingOf(symptom.rule, topologies) ?? nextStep(causes[0] ?? 'not-proxy', wanted?.host, decisions);
  return { line, count, meaning: symptom.meaning, destination: wanted?.host, causes, next, lists };
}

export function explainLog(path: string, topologies: Topologies, input?: Input): ExplainedLog {
  const log = tally(linesOf(path), recognizerFor(topologies));
  if (log.lines === 0) throw new InputError(`Nothing was read: ${path === STDIN ? 'standard input' : path} is empty.`);
  return { ...log, symptoms: log.symptoms.map((each) => explainSymptom(each, topologies, input)) };
}
