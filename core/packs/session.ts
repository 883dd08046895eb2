import { existsSync } from 'node:fs';
import { retentionOf } from '../archive/retention.ts';
import { Config } from '../config/config.ts';
import { injectBudget } from '../config/settings.ts';
import { keepFresh } from '../files/fresh.ts';
import type { Env, Home } from '../installation/home.ts';
import { ownPacks, readState, type State } from '../installation/state.ts';
import { dispatch, type Outcome, type Ports } from '../kernel/dispatch.ts';
import type { AgentEvent } from '../kernel/events.ts';
import type { Feature } from '../kernel/feature.ts';
import type { Tool } from '../mcp/tool.ts';
import { Store, storePath } from '../store/store.ts';
import { loadTokenCounter } from '../tokens/count.ts';
import type { PackCode, PackContext, PackLoaders } from './pack.ts';

/** Set by `status` on the processes that it drives: they do all their work, and leave no row behind. */
export const PROBE_VARIABLE = 'TOOLKIT_PROBE';

const HOOK_BUSY_MS = 400;

/** The installed packs, at work in one project. State, config and the off switch are read anew when they change. */
export class PackSession {
  readonly home: Home;
  readonly project: string;
  readonly env: Env;
  readonly state: () => State;
  private readonly config: () => Config;
  private readonly loaders: PackLoaders;
  private opened: Store | undefined;
  private built: { state: State; config: Config; features: Feature[] } | undefined;

  constructor(home: Home, project: string, loaders: PackLoaders, env: Env = process.env) {
    this.home = home;
    this.project = project;
    this.env = env;
    this.loaders = loaders;
    this.state = keepFresh([home.stateFile], () => readState(home));
    this.config = keepFresh(Config.files(home, project), () => Config.load(home, project, env));
  }

  get isProbe(): boolean {
    return this.env[PROBE_VARIABLE] === '1';
  }

  get context(): PackContext {
    return { home: this.home, project: this.project, config: this.config(), store: () => this.store() };
  }

  async dispatch(event: AgentEvent): Promise<Outcome> {
    if (this.home.isOff) return { rows: [] };
    return dispatch(event, await this.features(), this.ports);
  }

  async tools(): Promise<Tool[]> {
    const offered = await Promise.all((await this.installedCode()).map((pack) => pack.tools()));
    return [...new Set(offered.flat())];
  }

  /** While one process holds the database, a command hook need not create and then fold back its write-ahead log. */
  keepStoreOpen(): void {
    try {
      this.store();
    } catch {
      // The first call that needs the store meets the same fault, and deals with it.
    }
  }

  close(): void {
    this.opened?.[Symbol.dispose]();
    this.opened = undefined;
  }

  private readonly ports: Ports = {
    elapsed: () => Number(process.hrtime.bigint()) / 1e6,
    archive: (text, { pack, origin, call }) =>
      this.store().archive.put(Buffer.from(text), { pack, project: origin.project, subject: call.subject }),
    record: (event, rows) => this.store().measurements.recordDecisions(event, rows),
    injection: () => ({ budget: this.config().get(injectBudget), loadCounter: loadTokenCounter }),
  };

  private installedCode(): Promise<PackCode[]> {
    return Promise.all([...ownPacks(this.state()).keys()].flatMap((name) => this.loaders[name]?.() ?? []));
  }

  private async features(): Promise<Feature[]> {
    const state = this.state();
    const context = this.context;
    if (this.built?.state !== state || this.built.config !== context.config) {
      const features = (await this.installedCode()).flatMap((pack) => pack.features(context));
      this.built = { state, config: context.config, features };
    }
    return this.built.features;
  }

  private store(): Store {
    // A database that was deleted under us would take originals that no other process can read.
    if (this.opened && !this.isProbe && !existsSync(storePath(this.home))) this.close();
    this.opened ??= this.openStore();
    return this.opened;
  }

  private openStore(): Store {
    const options = { retention: () => retentionOf(this.config()), busyMs: HOOK_BUSY_MS };
    if (!this.isProbe) return new Store(this.home, options);
    using real = new Store(this.home, options);
    real.assertWritable();
    return new Store(this.home, { ...options, inMemory: true });
  }
}
