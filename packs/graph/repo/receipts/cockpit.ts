import * as v from 'valibot';
import { capabilities, commit, count, headed, kind, path, reasons, scope, share, warnings, window } from './common.ts';

const change = v.object({
  path,
  status: v.picklist(['added', 'modified', 'deleted', 'renamed', 'type-changed']),
  from: v.optional(path),
  similarity: v.optional(share),
  type: v.picklist(['text', 'binary', 'link', 'submodule']),
  language: v.string(),
  kind,
  module: v.string(),
  added: v.optional(count),
  deleted: v.optional(count),
  mode: v.optional(v.object({ before: v.string(), after: v.string() })),
  secret: v.optional(v.pipe(v.picklist(['new', 'known']), v.description('The file looks like it holds a secret'))),
  complexity: v.optional(
    v.object({
      before: count,
      after: count,
      partial: v.optional(v.string()),
      risen: v.array(v.object({ name: v.string(), startLine: count, before: count, after: count })),
    }),
  ),
  commits: v.optional(v.pipe(count, v.description('In the history before the merge base'))),
  untouchedPartners: v.optional(v.pipe(v.array(path), v.description('They usually change with it, and did not'))),
});

const size = { files: count, added: count, deleted: count };
const sizes = v.array(v.object({ name: v.string(), ...size }));
const end = v.object({ ref: v.string(), commit });

export const CockpitSchema = v.object({
  ...headed('cockpit'),
  capabilities,
  warnings,
  scope,
  base: end,
  head: end,
  mergeBase: commit,
  surface: v.object({ commits: count, ...size, renamed: count, kinds: sizes, modules: sizes }),
  plan: v.pipe(v.array(v.object({ path, score: count, reasons })), v.description('Every change, in the order to read')),
  history: v.optional(window),
  changes: v.array(change),
});

export type ChangedFile = v.InferOutput<typeof change>;
export type Cockpit = v.InferOutput<typeof CockpitSchema>;
