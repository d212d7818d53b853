/** What the conditions and logs in a dump say about the proxy, for `explain --log` and for `check`. */
import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import {
  type Diagnostic,
  formatRef,
  formatSpan,
  type Inventory,
  isAcknowledged,
  type ObjectRef,
  refOf,
} from '../../core/documents';
import { count, groupBy, InputError, printable, series, unique } from '../../core/values';
import { linesOf } from '../../files/disk';
import type { Input } from '../../files/input';
import { isProxied, type PlatformTopology } from '../../model';
import { type Author, authorOfLog, Condition, failingConditions } from '../../platforms';
import { note } from '../../terminal';
import { allGo, type Counted, decisionsFor, explainSymptom, isMissed, recognizerFor, spanOf, tally } from '.';
import type { ExplainedLog, ExplainedSymptom } from '.';
import { MEANINGS, showsProxy } from './causes';

/** A symptom, with who reported it. */
export interface Sighting extends ExplainedSymptom {
  readonly file: string;
  readonly cluster?: ObjectRef;
  readonly pod?: string;
  readonly container?: string;
  /** If it is the message of a failing condition. */
  readonly condition?: string;
  /** Whose noProxy its author has. Absent if it has no proxy. */
  readonly runsUnder?: string;
  /** The entry to add there. */
  readonly add?: string;
  /** The proxy had a part in it, and the settings have not been fixed since. */
  readonly isConfirmed: boolean;
}

interface FailingCondition extends Pick<Condition, 'type' | 'status' | 'reason'> {
  readonly cluster?: ObjectRef;
  readonly object: ObjectRef;
  readonly file: string;
  readonly line: number;
}

export interface ExplainedDump extends ExplainedLog<Sighting> {
  readonly logs: number;
  readonly conditions: readonly FailingCondition[];
}

export interface Dump {
  readonly input: Input;
  readonly inventory: Inventory;
  readonly topologies: readonly PlatformTopology[];
}

/** A dump has millions of lines that report no failure, and this is many times quicker than the symptoms' patterns. */
const MAY_BE_FAILURE =
  /err|fail|unable|unavailable|gateway|required|cannot|could|denied|forbid|refus|x509|proxy[c ]|time.?.?out|deadline|": [A-Z]\w+(?: \w+)*$|^(?:\S+ )?[EWF]\d{4} /i;

/** A sidecar that is not up yet, or a tunnel to the nodes, is not the site's proxy. */
const OF_SIDECAR = /(proxyconnect tcp: dial|socks connect) tcp (127\.|\[::1\]|localhost)/;

/** Not by the walk of `check`, as many a .gitignore has *.log. */
function logsUnder(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.flatMap(({ parentPath, name }) => (/\.log(\.[\d-]+)?$/.test(name) ? join(parentPath, name) : [])).sort();
}

export function describeCondition({ object, type, status, reason }: FailingCondition): string {
  return `${formatRef(object)} has ${type}=${status}${reason ? ` (${reason})` : ''}`;
}

/** Nothing for the errors that every healthy cluster logs too. */
function sightingOf(detected: Counted, author: Author, file: string, input: Input): Sighting | [] {
  const { symptom, wanted } = detected;
  const isAtProxy = showsProxy(symptom.stage);
  const { list, owner }: Partial<Author> = author.hasProxy || isAtProxy ? author : {};
  const explained = explainSymptom(detected, owner ? [owner] : [], input);
  const causes = explained.causes.filter((cause) => list !== undefined || cause !== 'missing-no-proxy');
  const isOfProxy = causes[0] === explained.causes[0] && causes[0] !== 'not-proxy';
  if (!isOfProxy || !(isAtProxy || wanted) || (author.owner && !isProxied(author.owner))) return [];
  const decisions = wanted && owner ? decisionsFor(wanted, [owner]) : [];
  const isFixed = allGo('direct', decisions);
  const isMissing = causes[0] === 'missing-no-proxy' && !isFixed;
  const add = isMissing ? (decisions.find(isMissed)?.neededEntry ?? wanted?.host) : undefined;
  const isResigned = allGo('proxy', decisions) && causes[0] === 'untrusted-ca';
  // Programs such as oauth-proxy word their own errors as a proxy's client does.
  const isSure = isAtProxy && (author.hasProxy || (wanted !== undefined && (owner ?? !author.pod)));
  // A log may be older than the fix, and a failing condition is not.
  const isCurrent = !isFixed || 'status' in author;
  const isConfirmed = isCurrent && (Boolean(isSure) || isResigned || (isMissing && decisions.some(isMissed)));
  // A site's own hosts often have public names.
  const mayBeMissing = wanted && !isFixed && causes.includes('missing-no-proxy');
  const orElse = mayBeMissing ? ` If it is at your own site, add ${wanted.host} to ${list} instead.` : '';
  const next = isMissing && list ? `Add ${add ?? 'the destination'} to ${list}.` : explained.next + orElse;
  const { cluster, pod, container } = author;
  return { ...explained, causes, next, file, cluster: cluster?.ref, pod, container, runsUnder: list, add, isConfirmed };
}

/** `folders` hold the logs. One that is in no dump is explained as a log that was named. */
export function explainDump(folders: readonly string[], { input, inventory, topologies }: Dump): ExplainedDump {
  const detect = recognizerFor(topologies);
  const failing = failingConditions(topologies, inventory).map((found) => {
    const { file = '', line = 1 } = spanOf(found, input) ?? {};
    const { cluster, object, type, status, reason, message } = found;
    const condition = { cluster: cluster?.ref, object: refOf(object), type, status, reason, file, line };
    const seen = tally(message.split('\n'), detect).symptoms.flatMap((each) =>
      sightingOf({ ...each, line }, found, file, input),
    );
    return { condition, symptoms: seen.map((each) => ({ ...each, condition: describeCondition(condition) })) };
  });
  const symptoms: Sighting[] = failing.flatMap((each) => each.symptoms);
  const dumps = dumpsIn(inventory).sort((a, b) => b.length - a.length);
  const files = unique(folders.flatMap(logsUnder));
  const inDump: typeof detect = (line) =>
    MAY_BE_FAILURE.test(line) && !OF_SIDECAR.test(line) ? detect(line) : undefined;
  const total = { logs: files.length, lines: 0, dropped: 0, unrecognised: { count: 0, lines: [] } };
  for (const file of files) {
    const dump = dumps.find((each) => each === '.' || file.startsWith(each + sep));
    const author = dump === undefined ? undefined : authorOfLog(file, dump, topologies, inventory);
    const explain = (each: Counted): Sighting | [] =>
      author
        ? sightingOf(each, author, file, input)
        : { ...explainSymptom(each, topologies, input), file, isConfirmed: false };
    try {
      const log = tally(linesOf(file), author ? inDump : detect);
      total.lines += log.lines;
      total.dropped += log.dropped;
      total.unrecognised.count += log.unrecognised.count;
      symptoms.push(...log.symptoms.flatMap(explain));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      note(`warning: a log was skipped. ${printable(error.message)}`);
    }
  }
  return { conditions: failing.map(({ condition }) => condition), symptoms, ...total };
}

function dumpsIn(inventory: Inventory): string[] {
  return unique(inventory.objects.flatMap((object) => inventory.sourceOf(object).dump ?? []));
}

export function describeAuthor({ pod, container, file, line, count: times }: Sighting): string {
  const at = `${formatSpan({ file, line })}${times > 1 ? ` and ${count(times - 1, 'more line')}` : ''}`;
  return pod ? `pod ${pod}${container ? `, container ${container}` : ''} (${at})` : at;
}

const few = (items: readonly string[]): string =>
  series(items.length > 4 ? [...items.slice(0, 3), `${items.length - 3} more`] : items);

/** `group` needs one fix. `failing` are all failing conditions of its cluster. */
function outageOf(group: readonly [Sighting, ...Sighting[]], failing: readonly string[]): Omit<Diagnostic, 'rule'> {
  const [{ causes, destination, runsUnder, add, next: fix, file, line }] = group;
  const [cause = 'not-proxy'] = causes;
  const logs = group.filter(({ condition }) => !condition).map(describeAuthor);
  const caused = unique(group.flatMap(({ condition }) => condition ?? []));
  let message = `Calls${destination ? ` to ${destination}` : ''} fail under ${runsUnder}. ${MEANINGS[cause]}`;
  if (logs.length > 0) message += ` See ${few(logs)}.`;
  if (caused.length > 0) message = `${few(caused)}. ${message}`;
  else if (failing.length > 0) message += ` This may be why ${few(failing)}.`;
  // A log alone may be about a call that nothing needs.
  const severity = caused.length > 0 || (failing.length > 0 && add) ? 'error' : 'warning';
  const data = { cause, destination: add ?? destination ?? '', list: runsUnder ?? '' };
  return { id: 'seen-failing', data, severity, message, fix, span: { file, line } };
}

/** One finding for each thing to fix, however many pods report it. */
export function outagesIn(dump: Dump): Diagnostic[] {
  const { symptoms, conditions } = explainDump(dumpsIn(dump.inventory), dump);
  const rule = 'failing-call';
  return dump.topologies.flatMap((topology): Diagnostic[] => {
    const { ref: object } = topology;
    if (isAcknowledged(topology.object, rule)) return [];
    const failing = conditions.filter(({ cluster }) => cluster === object);
    const own = symptoms.filter(({ cluster, isConfirmed }) => cluster === object && isConfirmed);
    const state = failing.map(describeCondition);
    if (own.length === 0 && failing[0] && isProxied(topology)) {
      const message = `${few(state)}. No condition or log shows that the proxy is the cause.`;
      const fix = 'Fix the other findings for this cluster first. explain --log lists the errors that may be related.';
      return [{ rule, id: 'failing-condition', severity: 'info', message, fix, object, span: failing[0] }];
    }
    const groups = groupBy(own, (each) => `${each.causes[0]} ${each.add ?? each.destination} ${each.runsUnder}`);
    return [...groups.values()].map((group) => ({ ...outageOf(group, state), rule, object }));
  });
}
