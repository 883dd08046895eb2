import type { KeptDatabase } from '../../../core/store/kept-database.ts';
import { repairDatabase } from '../../../core/store/repair.ts';
import type { Context } from '../../context.ts';
import { withLock } from '../../install/apply/lock.ts';
import { type Consent, change } from '../../install/change.ts';
import { clean } from '../../install/clean.ts';
import { Draft } from '../../install/plan/draft.ts';
import { draftInstall } from '../../install/plan/install.ts';
import type { Remedy } from './finding.ts';

export interface MendConsent extends Consent {
  /** For a step that is no part of a plan. */
  askFor(step: string): Promise<void>;
}

/** Mends what is ours, through the same plans as install and remove. */
export async function mend(context: Context, consent: MendConsent, remedies: readonly Remedy[]): Promise<void> {
  const has = (action: Remedy['action']): boolean => remedies.some((remedy) => remedy.action === action);
  for (const remedy of remedies)
    if (remedy.action === 'repair-database') await mendDatabase(context, consent, remedy.database);
  const names = new Set(remedies.flatMap((remedy) => (remedy.action === 'repair' ? remedy.pack : [])));
  await change(context, consent, async (state) => {
    // A draft starts by finishing a removal that was cut short.
    const draft = new Draft(context.home, state);
    if (has('forget-previous')) draft.after.previous = undefined;
    const from = [...names]
      .map((name) => (state.packs[name]?.keys ? undefined : state.packs[name]?.source))
      .find(Boolean);
    if (names.size > 0)
      await draftInstall(context, draft, { packs: [...names].map((name) => ({ name, placements: [] })), from });
    return draft.finish();
  });
  if (has('clean')) await clean(context, consent.dryRun);
}

async function mendDatabase(context: Context, consent: MendConsent, kept: KeptDatabase): Promise<void> {
  const aside = `${kept.path}.damaged-${Date.now()}`;
  await consent.askFor(
    kept.schema
      ? `copy what can be read of ${kept.holds} to a new database, and keep the damaged one as ${aside}`
      : `delete ${kept.holds}, which is made again when it is needed`,
  );
  if (!consent.dryRun) await withLock(context, async () => repairDatabase(context.home, kept, aside));
}
