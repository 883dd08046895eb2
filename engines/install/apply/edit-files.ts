import { editHostFile } from '../../../core/edits/host-file.ts';
import { recordOf } from '../../../core/edits/ledger.ts';
import type { FileGoal } from '../../../core/edits/reconcile.ts';
import { readState, type State, writeState } from '../../../core/installation/state.ts';
import type { Context } from '../../context.ts';

/** Brings hosts' files to their goals, and keeps the ledger in the state file in step. */
export function editFiles({ home }: Context, goals: readonly FileGoal[]): State['ledger'] {
  const state = readState(home);
  for (const goal of goals) {
    const save = (record?: State['ledger'][number]): void => {
      const at = state.ledger.findIndex(({ path }) => path === goal.path);
      state.ledger.splice(at === -1 ? state.ledger.length : at, 1, ...(record ? [record] : []));
      writeState(home, state);
    };
    const ourDirs = state.ledger.flatMap(({ createdDirs }) => createdDirs);
    editHostFile(goal, recordOf(state.ledger, goal.path), save, ourDirs);
  }
  return state.ledger;
}
