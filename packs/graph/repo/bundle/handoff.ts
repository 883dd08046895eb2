import { blake3 } from 'hash-wasm';
import * as v from 'valibot';
import { byteLength } from '../../../../core/kernel/text.ts';
import { loadTokenCounter } from '../../../../core/tokens/count.ts';
import { analyze } from '../analysis/analyze.ts';
import { jsonLines } from '../inventory/formats.ts';
import { checked, jobOf, positive } from '../options.ts';
import { jsonText } from '../output/marks.ts';
import { outputFolder } from '../output/write.ts';
import type { HandoffManifest, Intelligence } from '../receipts/bundle.ts';
import { summarize } from './intelligence.ts';
import { type PayloadOptions, PayloadPlanner } from './payload.ts';

export interface HandoffOptions extends PayloadOptions {
  /** Tokens for `intelligence.json`. Default: 2,000. */
  summaryBudget?: number;
  /** A folder for the four files. */
  out?: string;
}

const NAMES = ['map.jsonl', 'intelligence.json', 'code.txt', 'manifest.json'] as const;

export interface Handoff {
  manifest: HandoffManifest;
  intelligence: Intelligence;
  files: Record<(typeof NAMES)[number], string>;
}

/** A bundle for another reader: the map, a summary, the code that fits, and a manifest of the three. */
export async function repoHandoff(options: HandoffOptions): Promise<Handoff> {
  const job = jobOf(options);
  const { summaryBudget } = checked(options, { summaryBudget: v.optional(positive, 2000) });
  const planner = new PayloadPlanner(job, options);
  const output = outputFolder(job, NAMES);
  const { analysis, scanned, past } = await analyze(job, output?.within, planner.visit);
  const payload = await planner.payload(scanned, past.history);

  // A risk's reasons name the file's functions.
  const denied = new Set(
    payload.selection.excluded.filter(({ reason }) => reason === 'denied').map(({ path }) => path),
  );
  const risks = analysis.risks.filter(({ path }) => !denied.has(path));
  const warnings = [...analysis.warnings, ...payload.warnings];
  const summary = summarize(scanned.files, risks, warnings, summaryBudget, await loadTokenCounter(job.encoding));

  const map = jsonLines(scanned.files);
  const hashed = async (text: string) => ({ bytes: byteLength(text), blake3: await blake3(Buffer.from(text)) });
  const manifest: HandoffManifest = {
    schemaVersion: 1,
    receipt: 'handoff-manifest',
    capabilities: analysis.capabilities,
    encoding: job.encoding,
    budgets: {
      code: { limit: planner.budget, used: payload.used },
      summary: { limit: summaryBudget, used: summary.used },
    },
    artifacts: {
      'map.jsonl': await hashed(map),
      'intelligence.json': await hashed(summary.text),
      'code.txt': await hashed(payload.text),
    },
    ...payload.selection,
  };
  const files = {
    'map.jsonl': map,
    'intelligence.json': summary.text,
    'code.txt': payload.text,
    'manifest.json': jsonText(manifest),
  };
  output?.write(...NAMES.map((name) => files[name]));
  return { manifest, intelligence: summary.intelligence, files };
}
