/** One login at one proxy. A wrong one is sent as seldom as can be, since repeated failures may lock the account. */
import type { Failure } from './failure';
import type { Endpoint } from './proxy';

export class Account {
  /** Once this is set, nothing more is sent. */
  refusal?: Failure;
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
