import * as v from 'valibot';
import { count, encoding, excluded, headed, kind, path, scope, warnings } from './common.ts';

export const flag = v.picklist(['secret', 'binary', 'too-large', 'unreadable']);

const file = v.pipe(
  v.object({
    path,
    language: v.string(),
    kind,
    module: v.string(),
    code: v.optional(count),
    comment: v.optional(count),
    blank: v.optional(count),
    bytes: count,
    tokens: v.optional(count),
    flag: v.optional(flag),
  }),
  v.description('Lines and tokens are left out for a file that was not read as text, and flag says why'),
);

export const totals = v.object({
  files: count,
  code: count,
  comment: count,
  blank: count,
  bytes: count,
  tokens: count,
});
export const groups = v.array(v.object({ name: v.string(), ...totals.entries }));

export const InventoryRowSchema = v.object({ schemaVersion: v.literal(1), ...file.entries });

export const InventorySchema = v.object({
  ...headed('inventory'),
  encoding,
  scope,
  totals,
  languages: groups,
  kinds: groups,
  modules: groups,
  files: v.array(file),
  excluded,
  warnings,
});

export type InventoryFile = v.InferOutput<typeof file>;
export type InventoryTotals = v.InferOutput<typeof totals>;
export type InventoryGroup = v.InferOutput<typeof groups>[number];
export type Inventory = v.InferOutput<typeof InventorySchema>;
