/** The requests of one run to one proxy, and one verdict for each host. */
import { joinHostPort } from '../../core/network';
import type { Cause } from '../log/cause';
import type { Account } from './account';
import { Failure, type Issuer } from './failure';
import {
  asksForLogin,
  type Endpoint,
  endpointOf,
  isAlive,
  type Proxy,
  type Reply,
  type Request,
  request,
  secureTunnel,
} from './proxy';

export interface Check extends Endpoint, Partial<Issuer> {
  readonly ok: boolean;
  readonly cause?: Cause;
  /** Its failure fails the run. */
  readonly required: boolean;
  /** The proxy's URL, or `direct`. */
  readonly via: string;
  /** A whole sentence. */
  readonly detail: string;
  /** What to do, where the usual step for its cause would be wrong. */
  readonly next?: string;
  /** The bundle verified it, and no public root did. */
  readonly resigned?: boolean;
}

type Outcome = Omit<Check, 'host' | 'port' | 'via' | 'required'>;

export interface Limits {
  /** For each request. */
  readonly seconds: number;
  /** Ends all that is left. */
  readonly deadline: AbortSignal;
}

const SECONDS_TO_SHOW_LIFE = 2;
const RESIGNED_TUNNEL = {
  cause: 'untrusted-ca',
  detail: "The proxy re-signs this tunnel, whose clients trust only the cluster's own CA.",
  next: "Ask for this host to be exempt from the proxy's TLS inspection.",
} as const;

/** Gives `work` a signal that ends at a limit, and closes its connections afterwards. */
export async function limited<T>({ seconds, deadline }: Limits, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const end = (): void => controller.abort();
  const timer = setTimeout(end, seconds * 1000);
  deadline.addEventListener('abort', end);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    deadline.removeEventListener('abort', end);
    end();
  }
}

export class Session {
  private readonly checks = new Map<string, Check>();
  private readonly silent = new Set<string>();
  private readonly tunnels = new Set<string>();
  private hasAnswered = false;
  private alive?: Promise<boolean>;
  /** What would meet every further request too. */
  private general?: Failure;

  constructor(
    private readonly proxy: Proxy,
    private readonly url: string,
    private readonly limits: Limits,
    /** Absent without a login. Sessions with one proxy and one login share it. */
    private readonly account: Account | undefined,
  ) {}

  /** A host's first failure stands. `what` says why it was asked. */
  private record(endpoint: Endpoint, required: boolean, what: string, check: Outcome): void {
    const key = joinHostPort(endpoint.host, endpoint.port);
    const known = this.checks.get(key);
    const detail = `${check.detail}${what && ` It was asked for ${what}.`}`;
    const kept = known && (!known.ok || check.ok) ? known : { ...endpoint, via: this.url, ...check, detail };
    this.checks.set(key, { ...kept, required: required || known?.required === true });
  }

  /** Squid asks for another login where a right one gives no access to a host. */
  private async isDenialToUser({ reason, more }: Failure): Promise<boolean> {
    const { account } = this;
    const reached = account?.reached;
    if (!reached || reason !== 'login-needed' || !more.isOfProxy) return false;
    return (account.isProven ??= limited(this.limits, (signal) => asksForLogin(this.proxy, reached, signal)));
  }

  /** Records the outcome for a host, and gives nothing if that is a failure. */
  private attempt<T>(
    endpoint: Endpoint,
    required: boolean,
    what: string,
    work: (signal: AbortSignal) => Promise<[T, Omit<Outcome, 'ok'>]>,
  ): Promise<T | undefined> {
    const run = async (): Promise<T | undefined> => {
      if (this.limits.deadline.aborted) return undefined;
      const general = this.general ?? this.account?.refusal;
      try {
        if (general) throw general;
        const [result, check] = await limited(this.limits, work);
        this.hasAnswered = true;
        if (this.account) this.account.reached ??= endpoint;
        this.record(endpoint, required, what, { ok: true, ...check });
        return result;
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        const { reason, message, more } = await this.learnFrom(error, endpoint);
        this.record(endpoint, required, what, {
          ok: false,
          cause: reason,
          detail: message,
          next: more.next,
          ...more.presented,
        });
        return undefined;
      }
    };
    return this.account ? this.account.inTurn(run) : run();
  }

  /** Notes what a failure tells of the proxy as a whole, and gives the one to report. */
  private async learnFrom(failure: Failure, endpoint: Endpoint): Promise<Failure> {
    if (await this.isDenialToUser(failure))
      return new Failure('denied-by-proxy', 'The proxy takes this login for other hosts, but refused it for this one.');
    const { isOfProxy, isSilence } = failure.more;
    if (this.account && isOfProxy && failure.reason === 'login-needed') this.account.refusal = failure;
    if (isSilence) this.silent.add(joinHostPort(endpoint.host, endpoint.port));
    else if (!isOfProxy) this.hasAnswered = true;
    if (isOfProxy || (isSilence && !this.hasAnswered && !(await this.isAlive()))) this.general = failure;
    return failure;
  }

  /** A proxy may be silent about single hosts, so it is given up only if it is about everything. */
  private isAlive(): Promise<boolean> {
    const seconds = Math.min(this.limits.seconds, SECONDS_TO_SHOW_LIFE);
    return (this.alive ??= limited({ ...this.limits, seconds }, (signal) => isAlive(this.proxy, signal)));
  }

  /** `what` says why it is asked, where no list names it. */
  ask(given: Request, required: boolean, what = ''): Promise<Reply | undefined> {
    return this.attempt(endpointOf(given.url), required, what, async (signal) => {
      const reply = await request(this.proxy, given, signal);
      const detail = reply.signedBy
        ? 'It is allowed, and the configured bundle verifies it.'
        : 'It is allowed, and is not re-signed.';
      return [reply, { detail, resigned: reply.signedBy !== undefined, ...reply.signedBy }];
    });
  }

  /** A cluster's own CA signs its API, so nothing is sent. What the bundle verifies there, the proxy has signed. */
  async tunnel(endpoint: Endpoint): Promise<void> {
    this.tunnels.add(joinHostPort(endpoint.host, endpoint.port));
    await this.attempt(endpoint, true, '', async (signal) => {
      const { isByBundle, presented } = await secureTunnel(this.proxy, endpoint, signal);
      if (isByBundle)
        throw new Failure(RESIGNED_TUNNEL.cause, RESIGNED_TUNNEL.detail, { presented, next: RESIGNED_TUNNEL.next });
      return [
        undefined,
        {
          detail: "The tunnel opens, and the bundle's CA did not sign its certificate.",
          resigned: false,
          ...presented,
        },
      ];
    });
  }

  /** Records that a host which answered did not give what it was asked for. */
  fail(endpoint: Endpoint, cause: Cause, detail: string): void {
    const key = joinHostPort(endpoint.host, endpoint.port);
    const known = this.checks.get(key);
    if (known?.ok) this.checks.set(key, { ...known, ok: false, cause, detail });
  }

  /** Some verdicts take what the proxy did with the other hosts. */
  results(): Check[] {
    const others = [...this.checks].flatMap(([key, check]) => (this.tunnels.has(key) ? [] : check));
    const sharesIssuer = ({ host, issuer }: Check): boolean =>
      others.some((other) => other.host !== host && other.issuer === issuer);
    return [...this.checks].map(([key, check]): Check => {
      if (this.tunnels.has(key) && check.ok && sharesIssuer(check))
        return { ...check, ok: false, resigned: undefined, ...RESIGNED_TUNNEL };
      if (!this.silent.has(key) || check.cause !== 'proxy-unreachable') return check;
      if (this.hasAnswered)
        return {
          ...check,
          cause: 'denied-by-proxy',
          detail: 'The proxy answers for other hosts, but not for this one. It drops it, or cannot reach it.',
        };
      const next =
        'Its port does speak HTTP, so it is no proxy, or it drops this host. To tell which, add --url with a host that it allows.';
      return this.general ? check : { ...check, next };
    });
  }
}
