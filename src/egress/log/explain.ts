/** `explain --log`, as data. */
import type { ObjectRef } from '../../core/documents';
import { showUrl } from '../../core/network';
import { InputError } from '../../core/values';
import { linesOf, STDIN } from '../../files/disk';
import type { Input } from '../../files/input';
import { withSpans } from '../../files/spans';
import type { PlatformTopology } from '../../model';
import type { Cause } from './cause';
import { ADVICE } from './causes';
import {
  decidedCauses,
  type Decision,
  decisionsFor,
  goesByTunnel,
  misroutes,
  proxiesOf,
  withMissedFirst,
} from './decide';
import { type Tally, tally } from './tally';

export interface ListVerdict {
  readonly object: ObjectRef;
  readonly list: string;
  readonly goes: string;
  readonly entry?: string;
  readonly file?: string;
  readonly line?: number;
}

export interface ExplainedSymptom {
  readonly line: number;
  readonly count: number;
  readonly meaning: string;
  readonly destination?: string;
  readonly causes: readonly Cause[];
  readonly next: string;
  /** With manifests: the way that the destination goes under each list that concerns it. */
  readonly lists?: readonly ListVerdict[];
}

export interface ExplainedLog extends Omit<Tally, 'seen'> {
  readonly symptoms: readonly ExplainedSymptom[];
}

const MAX_LISTS = 5;

function verdictOf({ owner, list, goes, entry }: Decision, input: Input): ListVerdict {
  const [located] = withSpans(input, [{ rule: '', severity: 'info', message: '', fix: '', place: list.place }]);
  const span = located?.span ?? owner.inventory.sourceOf(owner.object).entry?.span();
  return {
    object: owner.ref,
    list: list.label,
    goes,
    entry: entry && showUrl(entry),
    file: span?.file,
    line: span?.line,
  };
}

function nextStep(cause: Cause, host: string | undefined, decisions: readonly Decision[]): string {
  const allGo = (way: string): boolean => decisions.length > 0 && decisions.every(({ goes }) => goes === way);
  if (cause === 'missing-no-proxy' && allGo('direct'))
    return 'The manifests send it direct, so the program that logged this has another list, or has not been restarted since.';
  if (cause === 'untrusted-ca' && goesByTunnel(decisions))
    return `Ask for ${host} to be exempt from the proxy's TLS inspection, as its clients trust only the cluster's own CA.`;
  if (cause === 'proxy-not-used' && allGo('proxy'))
    return 'The manifests send it to the proxy, so the program that logged this does not read that list, or has not been restarted since. Pods inherit no proxy from their node, and Java reads no variable.';
  return ADVICE[cause].next.replace('--url HOST', `--url ${host ?? 'URL'}`).replace('HOST', host ?? 'the destination');
}

export function explainLog(
  path: string,
  manifests?: { input: Input; topologies: readonly PlatformTopology[] },
): ExplainedLog {
  const { seen, ...rest } = tally(linesOf(path), proxiesOf(manifests?.topologies ?? []));
  if (rest.lines === 0) throw new InputError(`Nothing was read: ${path === STDIN ? 'standard input' : path} is empty.`);
  const isMisrouted = misroutes(manifests?.topologies ?? []);
  const symptoms = seen.map((sighting): ExplainedSymptom => {
    const { line, count, symptom, wanted } = sighting;
    const decisions = manifests && wanted ? decisionsFor(wanted, manifests.topologies) : [];
    const causes = !wanted && isMisrouted ? withMissedFirst(sighting.causes) : decidedCauses(sighting, decisions);
    const lists = manifests && wanted && decisions.slice(0, MAX_LISTS).map((each) => verdictOf(each, manifests.input));
    const next = nextStep(causes[0] ?? 'not-proxy', wanted?.host, decisions);
    return { line, count, meaning: symptom.meaning, destination: wanted?.host, causes, next, lists };
  });
  return { symptoms, ...rest };
}
