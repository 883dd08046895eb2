import { capabilitiesOf } from '../capabilities.ts';
import { readHistory } from '../git/history.ts';
import { scan } from '../inventory/scan.ts';
import { jobOf } from '../options.ts';
import { outputFile } from '../output/write.ts';
import type { ContextReceipt } from '../receipts/bundle.ts';
import { type PayloadOptions, PayloadPlanner } from './payload.ts';

export interface ContextOptions extends PayloadOptions {
  /** A file for the payload. */
  out?: string;
}

/** A reading payload within the budget, and what is in it and out of it. */
export async function repoContext(options: ContextOptions): Promise<ContextReceipt> {
  const job = jobOf(options);
  const planner = new PayloadPlanner(job, options);
  const output = outputFile(job);
  const { history, lack } = await readHistory(job, { withLines: false });
  const scanned = await scan(job, output?.within, planner.visit);
  const { text, used, selection, warnings: ofPayload } = await planner.payload(scanned, history);
  const { capabilities, warnings } = capabilitiesOf(job, lack);
  output?.write(text);
  return {
    schemaVersion: 1,
    receipt: 'context',
    capabilities,
    warnings: [...warnings, ...scanned.warnings, ...ofPayload],
    encoding: job.encoding,
    budget: { limit: planner.budget, used },
    ...selection,
    text,
  };
}
