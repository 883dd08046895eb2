import { messageOf } from '../../../core/errors.ts';
import type { Prices } from '../../../core/prices/prices.ts';
import { type Results, writeResults } from '../results.ts';
import { endLeftovers } from './leftovers.ts';
import { NOTHING, readMeter } from './meter.ts';
import { stopPacks } from './packs.ts';
import { Workspace } from './workspace.ts';

/** Ends what is under way, however it was left: counts a run that did not finish, stops its packs, deletes its folder. */
export async function endRun(
  out: string,
  results: Results,
  prices: Prices,
  warn: (message: string) => void,
): Promise<void> {
  if (!results.underway) return;
  const { folder, run } = results.underway;
  const workspace = new Workspace(folder);
  try {
    if (run) {
      const { limitUsd, ...place } = run;
      const { dearestUsd, ...counts } = await readMeter(workspace, results.host, prices).catch(() => NOTHING);
      const known = counts.costUsd + dearestUsd;
      const chargedUsd = counts.unpriced || known === 0 ? Math.max(known, limitUsd) : known;
      const endedAt = new Date().toISOString();
      results.runs.push({ ...place, outcome: 'interrupted', ...counts, chargedUsd, expands: 0, endedAt });
      results.underway = { folder };
      writeResults(out, results);
    }
  } finally {
    await stopPacks(workspace, warn).catch((error: unknown) => warn(`A pack did not stop: ${messageOf(error)}`));
  }
  endLeftovers(workspace);
  await workspace.remove().catch((error: unknown) => warn(`Delete ${folder} yourself: ${messageOf(error)}`));
  results.underway = undefined;
  writeResults(out, results);
}
