import type { State } from '../../../core/installation/state.ts';
import type { Home } from '../../../core/system/home.ts';
import { Draft } from './draft.ts';
import type { Plan } from './plan.ts';

export interface RemoveRequest {
  packs: readonly string[];
  purge: boolean;
}

export async function planRemove(home: Home, state: State, { packs, purge }: RemoveRequest): Promise<Plan> {
  const draft = new Draft(home, state);
  for (const name of packs) delete draft.after.packs[name];
  if (!purge || !home.exists) return draft.finish();
  const deleteHome = Object.keys(draft.after.packs).length === 0;
  // The status line runs the toolkit that is in the data dir.
  if (deleteHome) draft.after.statusLines = undefined;
  return draft.finish({ purge: [...packs], deleteHome });
}
