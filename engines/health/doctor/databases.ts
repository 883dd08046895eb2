import { existsSync } from 'node:fs';
import { messageOf, nextStepFor, ToolkitError } from '../../../core/errors.ts';
import { openDatabase } from '../../../core/store/database.ts';
import { damageIn, type KeptDatabase } from '../../../core/store/kept-database.ts';
import { keptStore } from '../../../core/store/kept-store.ts';
import { openStore } from '../../../core/store/store.ts';
import { sizeText } from '../../../core/text/words.ts';
import { packLoaders } from '../../../packs/registry.ts';
import type { Context } from '../../context.ts';
import { keptUsage } from '../../usage/sources/database.ts';
import { damageText, databasesOf } from '../status/databases.ts';
import type { DoctorFinding } from './finding.ts';

/** Every database in the data dir. A pack that was removed keeps its data, so that is checked too. */
export async function checkDatabases(context: Context): Promise<DoctorFinding[]> {
  const { home } = context;
  const shared = [keptStore(home), keptUsage(home)].filter(({ path }) => existsSync(path));
  const findings = shared.map((kept) => check(context, kept));
  for (const pack of Object.keys(packLoaders))
    for (const kept of await databasesOf(context, pack)) findings.push(check(context, kept));
  return findings;
}

function check({ home, config, command }: Context, kept: KeptDatabase): DoctorFinding {
  const area = 'store';
  try {
    const damage = damageIn(home, kept, true);
    if (damage) {
      const remedy = { action: 'repair-database', database: kept } as const;
      return { area, verdict: 'fail', message: damageText(kept, damage), fix: command('doctor --fix', true), remedy };
    }
    if (kept.path === home.store) {
      using store = openStore(home, config());
      return {
        area,
        verdict: 'pass',
        message: `the database is sound, with ${sizeText(store.archive.storedBytes)} archived`,
      };
    }
    // This refuses a schema that is newer than ours.
    if (kept.schema) openDatabase(home, kept.path, kept.schema).close();
    return { area, verdict: 'pass', message: `the database of ${kept.holds} is sound` };
  } catch (error) {
    const message =
      error instanceof ToolkitError ? error.message : `${kept.path} could not be checked: ${messageOf(error)}`;
    return { area, verdict: 'inconclusive', message, step: nextStepFor(error) };
  }
}
