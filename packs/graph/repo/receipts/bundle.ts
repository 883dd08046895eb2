import * as v from 'valibot';
import { risk } from './analysis.ts';
import { capabilities, count, encoding, excluded, headed, path, scope, share, warnings, window } from './common.ts';
import { flag, groups, totals } from './inventory.ts';

const budget = v.object({ limit: count, used: count });
const omission = v.object({
  path,
  reason: v.picklist([
    ...excluded.item.entries.reason.options,
    ...flag.options.filter((reason) => reason !== 'unreadable'),
    'denied',
    'empty',
    'larger-than-budget',
    'over-budget',
  ]),
});

const selection = {
  scope,
  task: v.optional(v.string()),
  share: v.object({
    files: count,
    whole: count,
    signatures: count,
    tokens: v.pipe(share, v.description('Of the tokens in the inventory, those of the files that are held whole')),
  }),
  included: v.array(v.object({ path, form: v.picklist(['whole', 'signatures']), tokens: count })),
  excluded: v.array(omission),
  history: v.optional(window),
};

export const ContextSchema = v.object({
  ...headed('context'),
  capabilities,
  warnings,
  encoding,
  budget,
  ...selection,
  text: v.string(),
});

const artifact = v.object({ bytes: count, blake3: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)) });

export const HandoffManifestSchema = v.object({
  ...headed('handoff-manifest'),
  capabilities,
  encoding,
  budgets: v.object({ code: budget, summary: budget }),
  artifacts: v.object({ 'map.jsonl': artifact, 'intelligence.json': artifact, 'code.txt': artifact }),
  ...selection,
});

const folder = v.object({ path, files: count, code: count });

export const IntelligenceSchema = v.object({
  ...headed('handoff-intelligence'),
  warnings,
  totals,
  languages: v.array(v.pick(groups.item, ['name', 'files', 'code'])),
  tree: v.array(folder),
  risks: v.array(v.object({ ...v.omit(risk, ['reasons']).entries, reasons: v.array(v.string()) })),
  leftOut: v.object({ languages: count, tree: count, risks: count }),
});

export type BundleOmission = v.InferOutput<typeof omission>;
export type ContextReceipt = v.InferOutput<typeof ContextSchema>;
export type BundleSelection = Pick<ContextReceipt, keyof typeof selection>;
export type HandoffManifest = v.InferOutput<typeof HandoffManifestSchema>;
export type Intelligence = v.InferOutput<typeof IntelligenceSchema>;
