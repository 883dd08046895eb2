import { jobOf, type RepoOptions } from '../options.ts';
import { jsonText } from '../output/marks.ts';
import { outputFile } from '../output/write.ts';
import type { Baseline } from '../receipts/gate.ts';
import { factsOf, snapshotOf } from './metrics.ts';

export interface BaselineOptions extends RepoOptions {
  /** A file for the baseline. */
  out?: string;
}

/** A snapshot of the metrics, for `gate` to ratchet against. One that could not be measured is left out. */
export async function repoBaseline(options: BaselineOptions): Promise<Baseline> {
  const job = jobOf(options);
  const output = outputFile(job);
  const facts = await factsOf(job, output?.within);
  const { capabilities, warnings, history } = facts.analysis;
  const snapshot = snapshotOf(facts);
  const baseline: Baseline = {
    schemaVersion: 1,
    receipt: 'baseline',
    capabilities,
    warnings,
    encoding: job.encoding,
    scope: job.scope,
    maxCommits: job.maxCommits,
    ...(history && { history }),
    metrics: snapshot.get('') ?? {},
    files: facts.files.map(({ path }) => ({ path, metrics: snapshot.get(path) ?? {} })),
  };
  output?.write(jsonText(baseline));
  return baseline;
}
