import { messageOf } from '../../../core/errors.ts';
import type { Prices } from '../../../core/prices/prices.ts';
import type { PackLoaders } from '../../../core/session/pack.ts';
import { PackSession } from '../../../core/session/session.ts';
import { wasReplaced } from '../../../core/store/database.ts';
import type { Env, Home } from '../../../core/system/home.ts';
import { SentResults } from '../first-sight/sent-results.ts';
import { Records } from '../records/records.ts';
import { Spending } from '../spend/spending.ts';

/** Each holds a connection to the store. */
const OPEN_PROJECTS = 8;

export interface ResourceOptions {
  home: Home;
  loaders: PackLoaders;
  env: Env;
  now(): number;
  log(line: string): void;
}

/** What requests share: the databases, the prices and the budgets. */
export class ProxyResources implements Disposable {
  readonly home: Home;
  readonly now: () => number;
  readonly spending: Spending;
  readonly sent = new SentResults(() => this.records);
  readonly prices: () => Prices;
  private readonly options: ResourceOptions;
  private readonly sessions = new Map<string, PackSession>();
  private opened: Records | undefined;

  constructor(options: ResourceOptions) {
    const { home, env } = options;
    this.options = options;
    this.home = home;
    this.now = options.now;
    this.spending = new Spending(home, env, () => this.records);
    this.prices = this.spending.prices;
  }

  get records(): Records {
    if (this.opened && wasReplaced(this.opened.db)) {
      this.opened[Symbol.dispose]();
      this.opened = undefined;
    }
    this.opened ??= new Records(this.home, { isKept: true });
    return this.opened;
  }

  /** A request of no known project gets the user's settings alone. */
  sessionIn(project: string): PackSession {
    const { loaders, env } = this.options;
    const session = this.sessions.get(project) ?? new PackSession(this.home, project || this.home.root, loaders, env);
    this.sessions.delete(project);
    this.sessions.set(project, session);
    for (const [oldest, idle] of this.sessions) {
      if (this.sessions.size <= OPEN_PROJECTS) break;
      idle.close();
      this.sessions.delete(oldest);
    }
    return session;
  }

  /** Runs what must not fail a request. */
  attempt<T>(what: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      return this.fault(what, error);
    }
  }

  /** A parser's message may quote the request, so it is not logged. */
  fault(what: string, error: unknown): undefined {
    this.options.log(`${what} failed: ${error instanceof SyntaxError ? 'not valid JSON' : messageOf(error)}`);
  }

  [Symbol.dispose](): void {
    for (const session of this.sessions.values()) session.close();
    this.sessions.clear();
    this.opened?.[Symbol.dispose]();
    this.opened = undefined;
  }
}
