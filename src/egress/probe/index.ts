/** Asks real proxies what no manifest shows. Nothing else in the package opens a connection. */
import { setMaxListeners } from 'node:events';
import type { Certificate } from '../../core/certificates';
import { type Image, joinHostPort, portOf, splitProxyUrl } from '../../core/network';
import { compareText, memoize } from '../../core/values';
import { registryOf } from '../pulls';
import { Account } from './account';
import { codeOf } from './failure';
import { type Endpoint, endpointOf } from './proxy';
import { type Ask, follow, Stopped, walkPull } from './pull';
import { type Check, limited, type Limits, Session } from './session';
import { dial, rootsWith } from './sockets';

/** What to try through one proxy. */
export interface Plan {
  /** As it is shown, without a login. */
  readonly url: string;
  readonly login?: string;
  readonly bundle: readonly Certificate[];
  readonly hosts: readonly (Endpoint & {
    readonly required: boolean;
    readonly isTunnel?: boolean;
    readonly isPlain?: boolean;
  })[];
  readonly images: readonly { readonly image: Image; readonly required: boolean; readonly isNamed?: boolean }[];
  readonly urls: readonly URL[];
  /** Whether the list sends a host past this proxy. */
  isDirect(endpoint: Endpoint): boolean;
  /** Whether a URL's scheme is sent to this proxy, and not to another. */
  serves(url: URL): boolean;
}

export interface Report {
  readonly checks: readonly Check[];
  /** What was not found out, each a whole sentence. */
  readonly notes: readonly string[];
  /** All that was planned was tried. */
  readonly isWhole: boolean;
}

type Task = () => Promise<unknown>;

const PARALLEL = 8;
/** A whole run may take as long as so many requests. */
const TIMEOUTS_IN_A_RUN = 15;

async function runAll(tasks: readonly Task[]): Promise<void> {
  const queue = tasks.values();
  await Promise.all(
    Array.from({ length: PARALLEL }, async () => {
      for (const task of queue) await task();
    }),
  );
}

function tasksOf(plan: Plan, session: Session, notes: Set<string>): Task[] {
  const asker =
    (required: boolean, name: string): Ask =>
    (request, what) => {
      const endpoint = endpointOf(request.url);
      if (plan.isDirect(endpoint))
        notes.add(`The list sends ${endpoint.host} direct, so the proxy was not asked for it.`);
      else if (plan.serves(request.url)) return session.ask(request, required, what && `${what} of ${name}`);
      else
        notes.add(
          `${request.url.origin} is not sent to ${plan.url}, so it was not asked for there. Try it with --url.`,
        );
      return Promise.resolve(undefined);
    };
  /** `endpoint` fails with it, if that is given and no other host is at fault. */
  const stopping =
    (what: string, endpoint: Endpoint | undefined) =>
    (error: unknown): void => {
      if (!(error instanceof Stopped)) throw error;
      const sentence = `${what} stopped, as ${error.message}. It may need further hosts.`;
      if (error.blamed) session.fail(error.blamed.endpoint, error.blamed.cause, sentence);
      else if (endpoint) session.fail(endpoint, 'not-proxy', sentence);
      else notes.add(sentence);
    };
  return [
    ...plan.urls.map((url) => () => follow(asker(true, ''), url, '').catch(stopping('The request', endpointOf(url)))),
    ...plan.hosts.map(
      ({ host, port, required, isTunnel, isPlain }) =>
        () =>
          isTunnel
            ? session.tunnel({ host, port })
            : session.ask({ url: new URL(`${isPlain ? 'http' : 'https'}://${joinHostPort(host, port)}/`) }, required),
    ),
    ...plan.images.map(({ image, required, isNamed }) => () => {
      const name = `${image.host}/${image.repository}`;
      return walkPull(asker(required, name), registryOf(image), image).catch(
        stopping(`The pull of ${name}`, isNamed ? registryOf(image) : undefined),
      );
    }),
  ];
}

/** Only a connection is made, as the firewall is what is asked. */
async function dialDirect(endpoint: Endpoint & { required: boolean }, limits: Limits): Promise<Check> {
  const check = { ...endpoint, via: 'direct' };
  try {
    await limited(limits, (signal) => dial(endpoint.host, endpoint.port, signal));
    return { ...check, ok: true, detail: 'It takes a connection.' };
  } catch (error) {
    const why = codeOf(error) === 'ABORT_ERR' ? 'no answer in time' : codeOf(error);
    return {
      ...check,
      ok: false,
      cause: 'not-proxy',
      detail: `It takes no connection: ${why}. A firewall may be in the way, or it does not exist yet.`,
    };
  }
}

/** `seconds` is the limit of each request. */
export async function probe(
  plans: readonly Plan[],
  direct: readonly (Endpoint & { required: boolean })[],
  seconds: number,
  onProgress: (done: number, total: number) => void,
): Promise<Report> {
  const limits = { seconds, deadline: AbortSignal.timeout(seconds * TIMEOUTS_IN_A_RUN * 1000) };
  setMaxListeners(PARALLEL * 2, limits.deadline);
  const notes = new Set<string>();
  const dialled: Check[] = [];
  const accountOf = memoize(() => new Account());
  const runs = plans.map((plan) => {
    const parts = splitProxyUrl(plan.url);
    const proxy = {
      isTls: parts.scheme === 'https',
      host: parts.host,
      port: portOf(parts),
      login: plan.login,
      roots: rootsWith(plan.bundle),
    };
    const account = plan.login === undefined ? undefined : accountOf(`${plan.url} ${plan.login}`);
    const session = new Session(proxy, plan.url, limits, account);
    return { session, tasks: tasksOf(plan, session, notes) };
  });
  const tasks = [
    ...runs.flatMap((run) => run.tasks),
    ...direct.map((endpoint) => async () => dialled.push(await dialDirect(endpoint, limits))),
  ];
  const total = tasks.length;
  let done = 0;
  const counted =
    (task: Task): Task =>
    async () => {
      if (limits.deadline.aborted) return;
      await task();
      if (!limits.deadline.aborted) onProgress(++done, total);
    };
  await runAll(tasks.map(counted));
  const checks = [...runs.flatMap(({ session }) => session.results()), ...dialled];
  if (done < total)
    notes.add(
      `The run reached its limit of ${seconds * TIMEOUTS_IN_A_RUN} seconds, and left ${total - done} of ${total} things untried. Narrow it with --cluster.`,
    );
  const order = (a: Check, b: Check): number =>
    Number(a.ok) - Number(b.ok) ||
    Number(b.required) - Number(a.required) ||
    compareText(`${a.via} ${a.host}`, `${b.via} ${b.host}`) ||
    a.port - b.port;
  return { checks: checks.sort(order), notes: [...notes].sort(compareText), isWhole: done === total };
}
