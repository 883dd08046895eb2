import type { Home } from '../../../core/installation/home.ts';
import { livePacks, type State, type Stored } from '../../../core/installation/state.ts';
import { damageToLauncher } from '../artifacts/launcher.ts';
import { damageToStored } from '../artifacts/stored.ts';
import type { Fetch, Plan } from './plan.ts';
import { planFiles } from './wiring.ts';

/** A plan in the making. It starts from the state in which any work that was cut short has been finished. */
export class Draft {
  readonly home: Home;
  readonly before: State;
  readonly after: State;
  readonly fetches: Fetch[] = [];

  constructor(home: Home, before: State) {
    this.home = home;
    this.before = before;
    this.after = structuredClone(before);
    for (const [name, record] of Object.entries(this.after.packs)) {
      if (record.phase === 'installing') record.phase = 'active';
      if (record.phase === 'removing') delete this.after.packs[name];
    }
  }

  /** Makes sure that `stored` will be on disk, whole, fetching it only if it is not. */
  async need(stored: Stored, fetch: Omit<Fetch, 'id'>): Promise<void> {
    if (this.willFetch(stored) || (await this.has(stored))) return;
    this.fetches.push({ id: stored.id, ...fetch });
  }

  async has(stored: Stored): Promise<boolean> {
    return Object.keys(stored.entries).length > 0 && !(await damageToStored(this.home, stored));
  }

  async finish(extra: Partial<Pick<Plan, 'purge' | 'deleteHome'>> = {}): Promise<Plan> {
    const { home, before, after, fetches } = this;
    const files = await planFiles(home, after);
    return {
      before,
      after,
      fetches,
      activate: await this.needsActivation(),
      files,
      purge: [],
      deleteHome: false,
      ...extra,
    };
  }

  private willFetch(stored: Stored): boolean {
    return this.fetches.some(({ id }) => id === stored.id);
  }

  private async needsActivation(): Promise<boolean> {
    const { runtime } = this.after;
    if (!runtime) return false;
    if (this.willFetch(runtime.stored) || runtime.stored.id !== this.before.runtime?.stored.id) return true;
    if (livePacks(this.after).size === 0 || !(await damageToLauncher(this.home, runtime))) return false;
    return this.has(runtime.stored);
  }
}
