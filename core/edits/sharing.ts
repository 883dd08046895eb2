// Machines that share a settings file share some entries in it too. Each notes in the file which ones it uses, so
// that the last to leave takes an entry out.

import { crypto } from '../system/builtins.ts';
import { isTable } from '../text/table.ts';
import { type Edit, valueIn } from './edit.ts';
import type { Applied } from './ledger.ts';

const KEY = 'toolkitMachines';
/** Marks an entry that is the user's own, or stands in place of theirs. No other machine may take it out. */
const BORROWED = '?';

export function keyOf({ op, path, value, group }: Edit): string {
  return JSON.stringify([op, path, value, group]);
}

function digestOf(edit: Edit): string {
  return crypto().hash('sha256', keyOf(edit)).slice(0, 6);
}

/** The machine whose note this edit is, if it is one. */
export function machineOf({ path }: Edit): string | undefined {
  return path[0] === KEY ? path[1] : undefined;
}

/** The notes in a parsed file. */
export class Sharing {
  private readonly all: string[];
  private readonly others: string[];

  constructor(content: unknown, machine: string | undefined) {
    const table = valueIn(content, [KEY]);
    const notes = Object.entries(isTable(table) ? table : {});
    this.all = notes.flatMap(([, note]) => String(note).split(' '));
    this.others = notes.flatMap(([id, note]) => (id === machine ? [] : String(note).split(' ')));
  }

  get hasOthers(): boolean {
    return this.others.length > 0;
  }

  isUsedElsewhere(edit: Edit): boolean {
    return this.hasOthers && [digestOf(edit), BORROWED + digestOf(edit)].some((word) => this.others.includes(word));
  }

  /** Whether a toolkit put the entry there, and not the user. */
  isToolkits(edit: Edit): boolean {
    return this.all.length > 0 && this.all.includes(digestOf(edit));
  }
}

export function noteFor(machine: string, base: Pick<Edit, 'file' | 'format'>, applied: readonly Applied[]): Edit {
  const words = applied.map(({ edit, found, previous }) => {
    const isBorrowed = found || (previous !== undefined && !edit.ours);
    return (isBorrowed ? BORROWED : '') + digestOf(edit);
  });
  const label = 'a note of the entries that this machine uses, for others that share the file';
  return { ...base, label, op: 'set', path: [KEY, machine], value: words.sort().join(' ') };
}
