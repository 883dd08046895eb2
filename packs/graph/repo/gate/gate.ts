import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../../../core/errors.ts';
import { jobOf, type RepoJob, type RepoOptions } from '../options.ts';
import { jsonText } from '../output/marks.ts';
import { outputFile } from '../output/write.ts';
import type { Baseline, Gate } from '../receipts/gate.ts';
import { evaluateRatchet, evaluateRule } from './evaluate.ts';
import { readBaseline, readPolicy } from './inputs.ts';
import { metricInputsOf, snapshotOf } from './metrics.ts';
import { DEFAULT_POLICY, type PolicyInput } from './policy.ts';

export interface GateOptions extends RepoOptions {
  /** A file of TOML or JSON, or its data. Default: a ratchet on secrets and complexity. */
  policy?: string | PolicyInput;
  /** A file that `baseline` wrote, or its data. */
  baseline?: string | Baseline;
  /** A file for the receipt. */
  out?: string;
}

/** Checks the repository against a policy's rules and ratchets. A breach is no error: it gives `passed: false`. */
export async function repoGate(options: GateOptions): Promise<Gate> {
  if (options.policy === undefined && options.baseline === undefined)
    throw new UsageError('The gate has nothing to judge by.', { next: 'Give a policy, a baseline, or both.' });
  const policy = readPolicy(options.policy ?? DEFAULT_POLICY);
  const baseline = options.baseline === undefined ? undefined : readBaseline(options.baseline);
  const job = baseline ? measuredAs(baseline, options) : jobOf(options);
  if ([options.policy, options.baseline].some((input) => typeof input === 'string' && resolve(input) === job.out))
    throw new UsageError(`The output would replace ${options.out}, which the gate reads.`, {
      next: 'Name another file.',
    });
  const output = outputFile(job);
  const inputs = await metricInputsOf(job, output?.within);
  const results = [
    ...policy.rule.map((rule) => evaluateRule(rule, inputs, job.root)),
    ...policy.ratchet.map((ratchet) => evaluateRatchet(ratchet, inputs, job.root, baseline)),
  ];
  const { capabilities, warnings } = inputs.analysis;
  const unused = {
    code: 'baseline-unused',
    message: 'The policy has no ratchet, so nothing was compared with the baseline.',
  };
  const gate: Gate = {
    schemaVersion: 1,
    receipt: 'gate',
    passed: results.every(({ check }) => check.status !== 'failed'),
    capabilities,
    warnings: baseline && policy.ratchet.length === 0 ? [...warnings, unused] : warnings,
    scope: job.scope,
    checks: results.map(({ check }) => check),
    findings: results.flatMap(({ findings }) => findings),
    metrics: snapshotOf(inputs).get('') ?? {},
  };
  output?.write(jsonText(gate));
  return gate;
}

/** Figures compare only if they were taken in the same way, so the baseline's settings hold. */
function measuredAs({ scope, encoding, maxCommits }: Baseline, options: RepoOptions): RepoJob {
  const job = jobOf(options);
  const isScoped = options.include !== undefined || options.exclude !== undefined;
  if ((isScoped && !isDeepStrictEqual(job.scope, scope)) || (options.maxCommits ?? maxCommits) !== maxCommits) {
    throw new UsageError(`The baseline was taken with other settings: ${JSON.stringify({ ...scope, maxCommits })}.`, {
      next: "Leave yours out, and the baseline's are used. Or make the baseline again with yours.",
    });
  }
  return { ...job, scope, encoding, maxCommits };
}
