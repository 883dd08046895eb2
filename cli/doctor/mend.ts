import { existsSync } from 'node:fs';
import { renameWhenFree } from '../../core/files/rename.ts';
import { storePath } from '../../core/store/store.ts';
import { type Consent, change } from '../install/change.ts';
import { clean } from '../install/clean.ts';
import type { Context } from '../install/context.ts';
import { Draft } from '../install/plan/draft.ts';
import { draftInstall } from '../install/plan/install.ts';
import type { Remedy } from './finding.ts';

export interface MendConsent extends Consent {
  /** For a step that is no part of a plan. */
  askFor(step: string): Promise<void>;
}

/** Mends what is ours, through the same plans as install and remove. */
export async function mend(context: Context, consent: MendConsent, remedies: readonly Remedy[]): Promise<void> {
  const has = (action: Remedy['action']): boolean => remedies.some((remedy) => remedy.action === action);
  if (has('renew-store')) await setStoreAside(context, consent);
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

async function setStoreAside({ home }: Context, consent: MendConsent): Promise<void> {
  const aside = `${storePath(home)}.damaged-${Date.now()}`;
  await consent.askFor(`move the damaged database to ${aside}, and start an empty archive`);
  if (consent.dryRun) return;
  for (const part of ['-wal', '-shm', ''])
    if (existsSync(storePath(home) + part)) renameWhenFree(storePath(home) + part, aside + part);
}
