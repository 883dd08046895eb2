import { isDeepStrictEqual } from 'node:util';
import type { FileGoal } from '../../../core/edits/reconcile.ts';
import type { Artifact } from '../../../core/installation/manifest.ts';
import type { State } from '../../../core/installation/state.ts';
import type { Source } from '../source/read.ts';

/** Something to put into `artifacts/<id>`. With no `artifact`, it is the running program itself. */
export interface Fetch {
  id: string;
  label: string;
  source: Source;
  artifact?: Artifact;
}

export interface FileChange {
  goal: FileGoal;
  effect: 'create' | 'edit' | 'delete' | 'none';
  added: string[];
  removed: string[];
}

/** A change to the installation, as plain data: `--dry-run` prints it, and `apply` performs it. */
export interface Plan {
  before: State;
  /** The state to reach. Its ledger is still the old one: `files` says what becomes of it. */
  after: State;
  fetches: Fetch[];
  /** Whether the launcher has to be pointed at the runtime. */
  activate: boolean;
  files: FileChange[];
  /** Packs whose data is deleted. */
  purge: string[];
  deleteHome: boolean;
}

export function changesNothing(plan: Plan): boolean {
  return (
    isDeepStrictEqual(plain(plan.before), plain(plan.after)) &&
    plan.fetches.length === 0 &&
    !plan.activate &&
    plan.files.every(({ effect }) => effect === 'none') &&
    plan.purge.length === 0 &&
    !plan.deleteHome
  );
}

/** Drops the keys that are `undefined`, as saving does. */
function plain(state: State): unknown {
  return JSON.parse(JSON.stringify(state));
}
