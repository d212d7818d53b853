/** Asks real proxies what no manifest shows. Nothing else in the package opens a connection. */
import { joinHostPort, portOf, splitProxyUrl } from '../../core/network';
import { compareText, memoize } from '../../core/values';
import type { ShowProgress } from '../../terminal';
import { registryOf } from '../flows';
import { codeOf, dial, type Endpoint, endpointOf, rootsWith } from './connection';
import type { Host, Plan } from './plans';
import type { Reply, Request } from './proxy';
import { follow, Stopped, walkPull } from './pull';
import { Account, type Check, limited, type Limits, Session } from './session';

export interface Report {
  readonly checks: readonly Check[];
  /** What was not found out, each a whole sentence. */
  readonly notes: readonly string[];
  /** All that was planned was tried. */
  readonly isWhole: boolean;
}

const PARALLEL = 8;
/** A whole run may take as long as so many requests. */
const TIMEOUTS_IN_A_RUN = 15;

function tasksOf(plan: Plan, session: Session, notes: Set<string>): (() => Promise<unknown>)[] {
  const ask = async (request: Request, required: boolean, what: string): Promise<Reply | undefined> => {
    const [url, target] = [request.url, endpointOf(request.url)];
    if (plan.isDirect(target)) notes.add(`${target.host} was not tested, because noProxy makes it bypass the proxy.`);
    else if (plan.serves(url)) return session.ask(request, required, what);
    else notes.add(`${url.origin} was not tested, because it does not go through ${plan.url}. Test it with --url.`);
    return undefined;
  };
  /** If no other host is at fault, the one that the user named fails. */
  const stopped = (error: unknown, what: string, named: Endpoint | undefined): void => {
    if (!(error instanceof Stopped)) throw error;
    const { message, reason, failed = named } = error;
    const sentence = `${what} stopped, as ${message}. It may need further hosts.`;
    if (failed) session.fail(failed, reason, sentence);
    else notes.add(sentence);
  };
  return [
    ...plan.urls.map((url) => () => {
      const following = follow(url, (hop) => ask({ url: hop }, true, ''));
      return following.catch((error) => stopped(error, 'The request', endpointOf(url)));
    }),
    ...plan.hosts.map(({ host, port, required, mustNotBeResigned, plainHttp }) => () => {
      if (mustNotBeResigned) return session.tunnel({ host, port });
      return session.ask({ url: new URL(`${plainHttp ? 'http' : 'https'}://${joinHostPort(host, port)}/`) }, required);
    }),
    ...plan.images.map(({ image, required, isNamed }) => () => {
      const [name, registry] = [`${image.host}/${image.repository}`, registryOf(image)];
      const pulling = walkPull((request, what) => ask(request, required, `${what} of ${name}`), registry, image);
      return pulling.catch((error) => stopped(error, `The pull of ${name}`, isNamed ? registry : undefined));
    }),
  ];
}

/** Only a connection is made, as the firewall is what is asked. */
async function dialDirect({ host, port, required }: Host, limits: Limits): Promise<Check> {
  const check = { host, port, required, via: 'direct' };
  try {
    await limited(limits, (signal) => dial(check, signal));
    return { ...check, ok: true, detail: 'It accepts a connection.' };
  } catch (error) {
    const why = codeOf(error) === 'ABORT_ERR' ? 'no answer in time' : codeOf(error);
    const detail = `The connection failed: ${why}. A firewall may block it, or the host does not exist yet.`;
    return { ...check, ok: false, cause: 'not-proxy', detail };
  }
}

function failuresFirst(a: Check, b: Check): number {
  const byName = compareText(`${a.via} ${a.host}`, `${b.via} ${b.host}`) || a.port - b.port;
  return Number(a.ok) - Number(b.ok) || Number(b.required) - Number(a.required) || byName;
}

/** `seconds` is the limit of each request. */
export async function probe(plans: Plan[], direct: Host[], seconds: number, onProgress: ShowProgress): Promise<Report> {
  const limit = seconds * TIMEOUTS_IN_A_RUN;
  const deadline = AbortSignal.timeout(Math.ceil(limit * 1000));
  const notes = new Set<string>();
  const dialled: Check[] = [];
  const accountOf = memoize(() => new Account());
  const runs = plans.map((plan) => {
    const { url, login, bundle } = plan;
    const parts = splitProxyUrl(url);
    const [isTls, roots] = [parts.scheme === 'https', rootsWith(bundle)];
    const proxy = { url, host: parts.host, port: portOf(parts), isTls, login, roots };
    const account = login === undefined ? undefined : accountOf(`${url} ${login}`);
    return { plan, session: new Session(proxy, { seconds, deadline }, account) };
  });
  const tasks = [
    ...runs.flatMap(({ plan, session }) => tasksOf(plan, session, notes)),
    ...direct.map((host) => async () => dialled.push(await dialDirect(host, { seconds, deadline }))),
  ];
  const queue = tasks.values();
  let done = 0;
  const work = async (): Promise<void> => {
    for (const task of queue) {
      if (!deadline.aborted) await task();
      if (!deadline.aborted) onProgress(++done, tasks.length);
    }
  };
  await Promise.all(Array.from({ length: PARALLEL }, work));
  const left = `${tasks.length - done} of ${tasks.length} hosts and images untested`;
  if (done < tasks.length)
    notes.add(`The run reached its limit of ${limit} seconds, and left ${left}. Narrow it with --cluster.`);
  const checks = [...runs.flatMap(({ session }) => session.results()), ...dialled].sort(failuresFirst);
  return { checks, notes: [...notes].sort(compareText), isWhole: done === tasks.length };
}
