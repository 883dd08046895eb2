import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { type Edit, valueIn } from '../../../core/edits/edit.ts';
import { docOf, formats } from '../../../core/edits/formats.ts';
import { readHostFile } from '../../../core/edits/host-file.ts';
import { type LedgerFile, recordOf } from '../../../core/edits/ledger.ts';
import { sameEdit } from '../../../core/edits/reconcile.ts';

/** What was made for one of the `wanted` edits earlier. Another version may have written it with another value. */
export function recordedFor(ledger: readonly LedgerFile[], edit: Edit, wanted: readonly Edit[]): Edit[] {
  const recorded = recordOf(ledger, edit.file)?.applied.map((entry) => entry.edit) ?? [];
  const isEarlierForm = (other: Edit): boolean =>
    (other.label === edit.label || edit.op === 'set') &&
    isDeepStrictEqual(other.path, edit.path) &&
    !wanted.some((one) => sameEdit(one, other));
  return recorded.filter((other) => sameEdit(other, edit) || isEarlierForm(other));
}

/** Whether the user has deleted or changed an entry that was made in one of the `recorded` forms. */
export function isTakenOut(edit: Edit, recorded: readonly Edit[], { keepsChanged = true } = {}): boolean {
  if (recorded.length === 0) return false;
  const format = formats[edit.format];
  // Such a file says that changes to it are lost.
  if (format.wholeFile) return !existsSync(edit.file);
  try {
    const doc = docOf(edit.file, readHostFile(edit.file), format);
    if (!keepsChanged && edit.op === 'set') return valueIn(format.parse(doc), edit.path) === undefined;
    return ![edit, ...recorded].some((form) => format.holds(doc, form));
  } catch {
    // The error is for whoever goes on to edit the file.
    return false;
  }
}

export function contains(outer: Edit, inner: Edit): boolean {
  return outer.op === 'set' && isDeepStrictEqual(outer.path, inner.path.slice(0, outer.path.length));
}
