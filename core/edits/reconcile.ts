import { type Doc, type Edit, type Format, type Scaffold, valueIn } from './edit.ts';
import { BOM, docOf, formats } from './formats.ts';
import type { Applied, LedgerFile } from './ledger.ts';

/** What one file should hold. */
export interface FileGoal {
  path: string;
  format: Edit['format'];
  edits: Edit[];
  /** Take entries that are already there as ours, because an installation whose record is lost made them. */
  adopt?: boolean;
}

export interface Reconciled {
  /** `undefined` when the file is not to exist. */
  content: string | undefined;
  record: LedgerFile;
  added: string[];
  removed: string[];
}

export function sameEdit(a: Edit, b: Edit): boolean {
  const key = ({ op, path, value, group }: Edit): string => JSON.stringify([op, path, value, group]);
  return key(a) === key(b);
}

/** Undoes the recorded edits that are no longer wanted and makes the missing ones. Pure: text in, text out. */
export function reconcile(content: string | undefined, goal: FileGoal, recorded?: LedgerFile): Reconciled {
  const format = formats[goal.format];
  const start = docOf(goal.path, content, format);
  format.parse(start);
  const doc = { ...start };
  const before = recorded?.applied ?? [];
  const standing = before.filter(({ edit }) => goal.edits.some((e) => sameEdit(e, edit)) && format.holds(doc, edit));

  const removed: string[] = [];
  const undo = ({ edit, previous, found }: Applied): void => {
    const isNeeded = edit.neededBy && Object.keys(valueIn(format.parse(doc), edit.neededBy) ?? {}).length > 0;
    const text = found || isNeeded ? doc.text : format.undo(doc, edit, previous);
    if (text !== doc.text) removed.push(edit.label);
    doc.text = text;
  };
  const leaving = before.filter((entry) => !standing.includes(entry)).reverse();
  leaving.filter(({ edit }) => !edit.neededBy).forEach(undo);
  const inUse = dismantleUnused(doc, format, recorded?.scaffold ?? []);
  leaving.filter(({ edit }) => edit.neededBy).forEach(undo);
  const scaffold = dismantleUnused(doc, format, inUse);

  const added: string[] = [];
  const applied = goal.edits.map((edit): Applied => {
    const kept = standing.find((entry) => sameEdit(entry.edit, edit));
    // An entry inside another one has gone with it, if that was undone above.
    if (kept && format.holds(doc, edit)) return { ...kept, edit };
    if (format.holds(doc, edit)) return goal.adopt || edit.ours ? { edit, ...edit.ours } : { edit, found: true };
    const result = format.apply(doc, edit);
    doc.text = result.text;
    scaffold.push(...result.scaffold);
    added.push(edit.label);
    return { edit, previous: result.previous };
  });

  const isEmpty = !content?.replace(BOM, '').trim();
  const was = isEmpty ? (content ?? null) : recorded?.was;
  const record = {
    path: goal.path,
    format: goal.format,
    was,
    createdDirs: recorded?.createdDirs ?? [],
    scaffold,
    applied,
  };
  const result = { record, added, removed: removed.filter((label) => !added.includes(label)) };
  const isBlank = doc.text.trim() === format.blank.trim();
  if (isBlank && (was !== undefined || format.wholeFile)) return { ...result, content: was ?? undefined };
  return { ...result, content: doc.text === start.text ? content : (content?.startsWith(BOM) ? BOM : '') + doc.text };
}

/** Returns the containers that are still in use. Inner ones go first, which may empty the outer ones. */
function dismantleUnused(doc: Doc, format: Format, scaffold: readonly Scaffold[]): Scaffold[] {
  const inUse = scaffold
    .toSorted((a, b) => b.path.length - a.path.length)
    .filter((container) => {
      const text = format.dismantle(doc, container);
      doc.text = text ?? doc.text;
      return text === undefined;
    });
  return scaffold.filter((container) => inUse.includes(container));
}
