import { jobOf, type RepoOptions } from '../options.ts';
import { jsonText } from '../output/marks.ts';
import { outputFile } from '../output/write.ts';
import type { Baseline } from '../receipts/gate.ts';
import { metricInputsOf, snapshotOf } from './metrics.ts';

export interface BaselineOptions extends RepoOptions {
  /** A file for the baseline. */
  out?: string;
}

/** A snapshot of the metrics, for `gate` to ratchet against. One that could not be measured is left out. */
export async function repoBaseline(options: BaselineOptions): Promise<Baseline> {
  const job = jobOf(options);
  const output = outputFile(job);
  const inputs = await metricInputsOf(job, output?.within);
  const { capabilities, warnings, history } = inputs.analysis;
  const snapshot = snapshotOf(inputs);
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
    files: inputs.files.map(({ path }) => ({ path, metrics: snapshot.get(path) ?? {} })),
  };
  output?.write(jsonText(baseline));
  return baseline;
}
