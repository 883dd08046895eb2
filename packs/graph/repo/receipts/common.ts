import * as v from 'valibot';
import { ENCODINGS } from '../../../../core/tokens/count.ts';

export const count = v.pipe(v.number(), v.integer(), v.minValue(0));
export const share = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
export const path = v.pipe(v.string(), v.regex(/^[^/]/), v.description('From the root, with forward slashes'));
export const commit = v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/));
export const encoding = v.picklist(ENCODINGS);
export const kind = v.picklist(['source', 'test', 'docs', 'generated']);

/** The first two fields of every receipt. */
export function headed<const Name extends string>(name: Name) {
  return { schemaVersion: v.literal(1), receipt: v.literal(name) };
}

const capability = v.variant('status', [
  v.object({ status: v.literal('available') }),
  v.object({ status: v.literal('skipped'), reason: v.literal('no-git-flag') }),
  v.object({
    status: v.literal('unavailable'),
    reason: v.picklist([
      'no-git',
      'no-repository',
      'no-commits',
      'shallow-clone',
      'partial-clone',
      'git-failed',
      'no-grammars',
    ]),
  }),
]);

export const capabilities = v.pipe(
  v.object({ history: capability, syntax: capability }),
  v.description('The fields that need a capability are left out unless it is available'),
);
export const warnings = v.array(v.object({ code: v.string(), message: v.string() }));
export const scope = v.object({ include: v.array(v.string()), exclude: v.array(v.string()) });

export const excluded = v.pipe(
  v.array(
    v.object({
      path,
      reason: v.picklist(['ignored', 'generated', 'link', 'nested-repository', 'unreadable', 'output']),
    }),
  ),
  v.description("What is not in the inventory. A folder's path ends in a slash"),
);

export const window = v.pipe(
  v.object({
    commits: count,
    limit: count,
    newest: commit,
    oldest: v.optional(commit),
    stoppedAt: v.picklist(['limit', 'first-commit']),
  }),
  v.description('The commits that were read, merges aside'),
);

export const reasons = v.array(v.object({ code: v.string(), points: count, text: v.string() }));

export type FileKind = v.InferOutput<typeof kind>;
export type Capability = v.InferOutput<typeof capability>;
export type RepoCapabilities = v.InferOutput<typeof capabilities>;
export type Warning = v.InferOutput<typeof warnings>[number];
export type Exclusion = v.InferOutput<typeof excluded>[number];
export type HistoryWindow = v.InferOutput<typeof window>;
export type RiskReason = v.InferOutput<typeof reasons>[number];
