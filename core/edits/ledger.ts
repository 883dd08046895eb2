import * as v from 'valibot';
import { EditSchema, FormatNameSchema, ScaffoldSchema } from './edit.ts';

const AppliedSchema = v.object({
  edit: EditSchema,
  /** The text of the value that ours replaced. */
  previous: v.optional(v.string()),
  /** The entry was there before us, so it stays after us. */
  found: v.optional(v.boolean()),
});

/** What we did to one file outside the data dir: enough to undo it, and no copy of the user's content. */
export const LedgerFileSchema = v.object({
  path: v.string(),
  format: FormatNameSchema,
  /** Null if we created the file, and its content if it was empty. */
  was: v.optional(v.nullable(v.string())),
  /** Deepest first. */
  createdDirs: v.array(v.string()),
  scaffold: v.array(ScaffoldSchema),
  applied: v.array(AppliedSchema),
});

export type LedgerFile = v.InferOutput<typeof LedgerFileSchema>;
export type Applied = v.InferOutput<typeof AppliedSchema>;

export function recordOf(ledger: readonly LedgerFile[], path: string): LedgerFile | undefined {
  return ledger.find((file) => file.path === path);
}
