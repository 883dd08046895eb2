import * as v from 'valibot';
import {
  capabilities,
  count,
  excluded,
  headed,
  kind,
  path,
  reasons,
  scope,
  share,
  warnings,
  window,
} from './common.ts';
import { totals } from './inventory.ts';

const complexity = v.object({
  total: count,
  max: count,
  partial: v.optional(v.string()),
  functions: v.array(v.object({ name: v.string(), startLine: count, endLine: count, complexity: count })),
});
const churn = v.object({ commits: count, added: count, deleted: count });
const file = v.object({
  path,
  language: v.string(),
  kind,
  code: v.optional(count),
  complexity: v.optional(complexity),
  churn: v.optional(churn),
});
const pair = v.object({ paths: v.tuple([path, path]), together: count, strength: share });

export const risk = v.object({ path, score: count, reasons });

export const AnalysisSchema = v.object({
  ...headed('analysis'),
  capabilities,
  warnings,
  scope,
  totals,
  risks: v.array(risk),
  highEntropy: v.array(v.object({ path, bitsPerByte: v.number() })),
  history: v.optional(window),
  hotspots: v.optional(v.array(v.object({ path, commits: count, complexity: count, score: count }))),
  coupling: v.optional(v.array(pair)),
  files: v.array(file),
  excluded,
});

export type FileComplexity = v.InferOutput<typeof complexity>;
export type Churn = v.InferOutput<typeof churn>;
export type AnalyzedFile = v.InferOutput<typeof file>;
export type CoupledFiles = v.InferOutput<typeof pair>;
export type Risk = v.InferOutput<typeof risk>;
export type Analysis = v.InferOutput<typeof AnalysisSchema>;
