import * as v from 'valibot';
import { capabilities, count, encoding, headed, path, scope, warnings, window } from './common.ts';

const metrics = v.record(v.string(), v.pipe(v.number(), v.minValue(0)));
export const level = v.picklist(['error', 'warning']);

export const BaselineSchema = v.object({
  ...headed('baseline'),
  capabilities,
  warnings,
  encoding,
  scope,
  maxCommits: v.pipe(count, v.minValue(1)),
  history: v.optional(window),
  metrics,
  files: v.array(v.object({ path, metrics })),
});

const finding = v.object({
  id: v.pipe(v.string(), v.description('The same for the same rule and subject, whatever the value or line')),
  rule: v.string(),
  level,
  type: v.picklist(['above-max', 'below-min', 'regressed', 'missing']),
  metric: v.string(),
  path: v.optional(path),
  function: v.optional(v.string()),
  line: v.optional(count),
  value: v.optional(v.number()),
  limit: v.optional(v.number()),
  baseline: v.optional(v.number()),
  message: v.string(),
});

const check = v.object({
  rule: v.string(),
  metric: v.string(),
  status: v.picklist(['passed', 'failed', 'warned', 'missing-allowed']),
  checked: count,
  missing: count,
  new: v.optional(v.pipe(count, v.description('Files that the baseline does not have, which a ratchet cannot judge'))),
});

export const GateSchema = v.object({
  ...headed('gate'),
  passed: v.boolean(),
  capabilities,
  warnings,
  scope,
  checks: v.array(check),
  findings: v.array(finding),
  metrics,
});

export type Baseline = v.InferOutput<typeof BaselineSchema>;
export type GateFinding = v.InferOutput<typeof finding>;
export type Check = v.InferOutput<typeof check>;
export type Gate = v.InferOutput<typeof GateSchema>;
