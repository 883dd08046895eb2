import type { Origin } from '../kernel/events.ts';
import { crypto } from '../system/builtins.ts';
import { DAY_MS } from '../time.ts';
import type { Database } from './database.ts';
import { type Prepare, statementCache } from './statements.ts';

/** A feature that leaves some conversations alone, to be compared with the rest. */
export interface HoldoutName {
  pack: string;
  feature: string;
}

/** What a conversation did after its draw, with its subagents. */
export interface AfterDraw {
  /** In weights, which are dollars where `isPriced`. */
  cost: number;
  isPriced: boolean;
  /** With the one that was under way at the draw. */
  prompts: number;
  requests: number;
  rereads: number;
}

export interface HoldoutDraw {
  at: number;
  host: string;
  session: string;
  /** The chance that it had of being held out. */
  share: number;
  isHeldOut: boolean;
  /** As last measured. It is kept here because hosts delete their transcripts. */
  after?: AfterDraw;
}

export interface HoldoutState {
  /** Only draws from then on are compared. */
  since: number;
  /** Set while the feature has backed off. */
  stoppedAt: number | null;
  stopReason: string | null;
  /** When the last review that finished began. */
  reviewedAt: number;
}

const NAMED = 'pack = @pack AND feature = @feature';

/** Which conversations a feature leaves alone, and whether it has backed off. */
export class Holdouts {
  private readonly sql: Prepare;
  private readonly now: () => number;

  constructor(db: Database, now: () => number) {
    this.sql = statementCache(db);
    this.now = now;
  }

  /** `undefined` before the session's draw. */
  isHeldOut({ pack, feature }: HoldoutName, { host, session }: Pick<Origin, 'host' | 'session'>): boolean | undefined {
    const row = this.sql<{ held_out: number }>(
      `SELECT held_out FROM holdout_draws WHERE ${NAMED} AND host = @host AND session = @session`,
    ).get({ pack, feature, host, session });
    return row && row.held_out === 1;
  }

  /** Puts a session in a group for good, and returns whether it is held out. Only the first call for it counts. */
  draw(name: HoldoutName, { host, session }: Pick<Origin, 'host' | 'session'>, share: number): boolean {
    const { pack, feature } = name;
    // Session ids are random, so their digest is a fair lot, and one that a lost database would give again.
    const lot = crypto().hash('sha256', `${pack} ${feature} ${session}`, 'buffer').readUInt32BE() / 2 ** 32;
    this.sql('INSERT OR IGNORE INTO holdouts (pack, feature) VALUES (?, ?)').run(pack, feature);
    this.sql('INSERT OR IGNORE INTO holdout_draws VALUES (?, ?, ?, ?, ?, ?, ?, NULL)').run(
      [pack, feature, host, session],
      [this.now(), share, Number(lot < share)],
    );
    return this.isHeldOut(name, { host, session }) === true;
  }

  /** Those that have had a draw. */
  names(): HoldoutName[] {
    return this.sql<HoldoutName>('SELECT pack, feature FROM holdouts').all();
  }

  stateOf({ pack, feature }: HoldoutName): HoldoutState | undefined {
    return this.sql<HoldoutState>(`
      SELECT since, stopped_at AS stoppedAt, stop_reason AS stopReason, reviewed_at AS reviewedAt
      FROM holdouts WHERE ${NAMED}`).get({ pack, feature });
  }

  /** Since the last retry, oldest first. */
  draws({ pack, feature }: HoldoutName): HoldoutDraw[] {
    type Row = Omit<HoldoutDraw, 'isHeldOut' | 'after'> & { held_out: number; after: string | null };
    return this.sql<Row>(`
      SELECT at, host, session, share, held_out, iif(json_valid(after), after, NULL) AS after
      FROM holdout_draws JOIN holdouts USING (pack, feature) WHERE ${NAMED} AND at >= since ORDER BY at`)
      .all({ pack, feature })
      .map(({ held_out, after, ...draw }) => ({
        ...draw,
        isHeldOut: held_out === 1,
        after: after === null ? undefined : JSON.parse(after),
      }));
  }

  keepMeasure({ pack, feature }: HoldoutName, { host, session, after }: HoldoutDraw): void {
    const row = { pack, feature, host, session, after: JSON.stringify(after) };
    this.sql(`UPDATE holdout_draws SET after = @after WHERE ${NAMED} AND host = @host AND session = @session`).run(row);
  }

  /** True for one caller a day, if a feature of these packs has had a draw and has not backed off. */
  claimReview(packs: readonly string[]): boolean {
    const due = `pack IN (SELECT value FROM json_each(@packs)) AND stopped_at IS NULL AND abs(@now - claimed_at) >= ${DAY_MS}`;
    const terms = { now: this.now(), packs: JSON.stringify(packs) };
    if (!this.sql(`SELECT 1 FROM holdouts WHERE ${due}`).get(terms)) return false;
    return this.sql(`UPDATE holdouts SET claimed_at = @now WHERE ${due}`).run(terms).changes > 0;
  }

  endReview({ pack, feature }: HoldoutName, beganAt: number): void {
    this.sql(`UPDATE holdouts SET reviewed_at = @beganAt WHERE ${NAMED}`).run({ pack, feature, beganAt });
  }

  stop({ pack, feature }: HoldoutName, reason: string): void {
    const row = { pack, feature, reason, now: this.now() };
    this.sql(`UPDATE holdouts SET stopped_at = @now, stop_reason = @reason WHERE ${NAMED}`).run(row);
  }

  /** Starts the pack's stopped features again, each with a new comparison. Returns their names. */
  retry(pack: string): string[] {
    return this.sql<{ feature: string }>(`
      UPDATE holdouts SET since = ?, stopped_at = NULL, stop_reason = NULL
      WHERE pack = ? AND stopped_at IS NOT NULL RETURNING feature`)
      .all(this.now(), pack)
      .map(({ feature }) => feature);
  }

  expire(maxDays: number): void {
    this.sql('DELETE FROM holdout_draws WHERE at < ?').run(this.now() - maxDays * DAY_MS);
  }

  forgetPack(pack: string): void {
    for (const table of ['holdouts', 'holdout_draws']) this.sql(`DELETE FROM ${table} WHERE pack = ?`).run(pack);
  }
}
