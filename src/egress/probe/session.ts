/** The requests of one run to one proxy, and one verdict for each host. */
import { joinHostPort } from '../../core/network';
import type { Cause } from '../log/causes';
import { type Endpoint, endpointOf, Failure, type Issuer } from './connection';
import {
  asksForLogin,
  type Attempt,
  isAlive,
  type Proxy,
  type Reply,
  request,
  type Request,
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

type Verdict = Omit<Check, 'host' | 'port' | 'via' | 'required'>;
/** Throws a `Failure`, or says how the host was reached. */
type Work = (attempt: Attempt) => Promise<Omit<Verdict, 'ok'> & { reply?: Reply }>;

export interface Limits {
  /** For each request. */
  readonly seconds: number;
  /** Ends all that is left. */
  readonly deadline: AbortSignal;
}

const SECONDS_TO_SHOW_LIFE = 2;
const DENIED_TO_USER = 'The proxy accepts this login for other hosts, but refused it for this one.';
const DROPPED = 'The proxy answers for other hosts, but not for this one. It blocks this host, or cannot reach it.';
const NO_PROXY_OR_DROPPED =
  'The port speaks HTTP, so either it is not a proxy, or it blocks this host. To find out, add --url with an allowed host.';
const RESIGNED = {
  cause: 'untrusted-ca',
  detail: "The proxy re-signs this tunnel, whose clients trust only the cluster's own CA.",
  next: "Ask for this host to be exempt from the proxy's TLS inspection.",
} as const;

/** Gives `work` a signal that ends at a limit, and closes its connections afterwards. */
export async function limited<T>({ seconds, deadline }: Limits, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), seconds * 1000);
  try {
    return await work(AbortSignal.any([controller.signal, deadline]));
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}

/** One login at one proxy. A wrong one is sent as seldom as can be, since repeated failures may lock the account. */
export class Account {
  /** Once this is set, nothing more is sent. */
  failure?: Failure;
  /** The first host that was reached with it. */
  reached?: Endpoint;
  /** Whether that host needs a login, which shows that this one is right. */
  isProven?: Promise<boolean>;
  private last: Promise<unknown> = Promise.resolve();

  /** Runs one request at a time, until one has got through. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.last.then(() => (this.reached ? undefined : work().then((result) => ({ result }))));
    this.last = turn.catch(() => undefined);
    return turn.then((done) => (done ? done.result : work()));
  }
}

const keyOf = ({ host, port }: Endpoint): string => joinHostPort(host, port);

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
    private readonly limits: Limits,
    /** Absent without a login. Sessions with one proxy and one login share it. */
    private readonly account: Account | undefined,
  ) {}

  /** Asks about the proxy itself. Any failure is a no. */
  private test(question: typeof isAlive, target: Endpoint, limits = this.limits): Promise<boolean> {
    return limited(limits, (signal) => question({ proxy: this.proxy, target, signal })).catch(() => false);
  }

  /** Records the verdict on a host, and gives nothing if that is a failure. `what` says why it was asked. */
  private attempt(target: Endpoint, required: boolean, what: string, work: Work): Promise<Reply | undefined> {
    const { proxy, limits, account } = this;
    const record = (verdict: Verdict): void => {
      const known = this.checks.get(keyOf(target));
      const detail = `${verdict.detail}${what && ` The request was for ${what}.`}`;
      // A host's first failure stands.
      const kept = known && (!known.ok || verdict.ok) ? known : { ...target, via: proxy.url, ...verdict, detail };
      this.checks.set(keyOf(target), { ...kept, required: required || known?.required === true });
    };
    const run = async (): Promise<Reply | undefined> => {
      if (limits.deadline.aborted) return undefined;
      const general = this.general ?? account?.failure;
      try {
        if (general) throw general;
        const { reply, ...verdict } = await limited(limits, (signal) => work({ proxy, target, signal }));
        this.hasAnswered = true;
        if (account) account.reached ??= target;
        record({ ok: true, ...verdict });
        return reply;
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        const { reason, message, more } = await this.learnFrom(error, target);
        record({ ok: false, cause: reason, detail: message, next: more.next, ...more.presented });
        return undefined;
      }
    };
    return account ? account.inTurn(run) : run();
  }

  /** Notes what a failure tells of the proxy as a whole, and gives the one to report. */
  private async learnFrom(failure: Failure, target: Endpoint): Promise<Failure> {
    const { account, limits } = this;
    const { isOfProxy, isSilence } = failure.more;
    if (account && isOfProxy && failure.reason === 'login-needed') {
      // Squid asks for another login where a right one gives no access to a host.
      if (account.reached && (await (account.isProven ??= this.test(asksForLogin, account.reached))))
        return new Failure('denied-by-proxy', DENIED_TO_USER);
      account.failure = failure;
    }
    if (isSilence) this.silent.add(keyOf(target));
    else if (!isOfProxy) this.hasAnswered = true;
    // A proxy may be silent about single hosts, so it is given up only if it is about everything.
    const brief = { ...limits, seconds: Math.min(limits.seconds, SECONDS_TO_SHOW_LIFE) };
    const isDead = isSilence && !this.hasAnswered && !(await (this.alive ??= this.test(isAlive, this.proxy, brief)));
    if (isOfProxy || isDead) this.general = failure;
    return failure;
  }

  /** `what` says why it is asked, where no list names it. */
  ask(given: Request, required: boolean, what = ''): Promise<Reply | undefined> {
    return this.attempt(endpointOf(given.url), required, what, async (attempt) => {
      const reply = await request(attempt, given);
      const detail = `It is allowed, and ${reply.signedBy ? 'the configured bundle verifies it' : 'is not re-signed'}.`;
      return { reply, detail, resigned: reply.signedBy !== undefined, ...reply.signedBy };
    });
  }

  /** A cluster's own CA signs its API, so nothing is sent. What the bundle verifies there, the proxy has signed. */
  async tunnel(endpoint: Endpoint): Promise<void> {
    this.tunnels.add(keyOf(endpoint));
    await this.attempt(endpoint, true, '', async (attempt) => {
      const { isByBundle, presented } = await secureTunnel(attempt);
      if (isByBundle) throw new Failure(RESIGNED.cause, RESIGNED.detail, { presented, next: RESIGNED.next });
      const detail = "The tunnel opens, and the bundle's CA did not sign its certificate.";
      return { detail, resigned: false, ...presented };
    });
  }

  /** Records that a host which answered did not give what it was asked for. */
  fail(endpoint: Endpoint, cause: Cause, detail: string): void {
    const known = this.checks.get(keyOf(endpoint));
    if (known?.ok) this.checks.set(keyOf(endpoint), { ...known, ok: false, cause, detail });
  }

  /** Some verdicts take what the proxy did with the other hosts. */
  results(): Check[] {
    const others = [...this.checks].flatMap(([key, check]) => (this.tunnels.has(key) ? [] : check));
    return [...this.checks].map(([key, check]): Check => {
      const sharesIssuer = ({ host, issuer }: Check): boolean => host !== check.host && issuer === check.issuer;
      if (this.tunnels.has(key) && check.ok && others.some(sharesIssuer))
        return { ...check, ok: false, resigned: undefined, ...RESIGNED };
      if (!this.silent.has(key) || check.cause !== 'proxy-unreachable') return check;
      if (this.hasAnswered) return { ...check, cause: 'denied-by-proxy', detail: DROPPED };
      return this.general ? check : { ...check, next: NO_PROXY_OR_DROPPED };
    });
  }
}
