import { Flags } from '@oclif/core';
import { jsonText } from '../../../packs/graph/index.ts';
import { historyFlags, outFile, placeFlags, RepoCommand } from './base.ts';

export class RepoBaseline extends RepoCommand {
  static override summary = 'Take a snapshot of the metrics, for the gate to ratchet against';
  static override examples = ['<%= config.bin %> repo baseline --out baseline.json'];
  static override flags = { ...outFile('the baseline'), ...historyFlags, ...placeFlags };

  async run(): Promise<object> {
    const { flags } = await this.parse(RepoBaseline);
    const { repoBaseline } = await import('../../../packs/graph/index.ts');
    const baseline = await repoBaseline(this.options(flags));
    this.warnOf(baseline.warnings);
    this.deliver(jsonText(baseline), flags.out);
    return baseline;
  }
}

export class RepoGate extends RepoCommand {
  static override summary = 'Fail if the repository breaks a policy, or is worse than its baseline';
  static override description =
    `It exits 1 on a breach, and 2 for a bad policy or baseline. A metric that cannot be measured is a breach, unless the rule has allow_missing = true. With no policy, it ratchets secrets, max_complexity and complex_functions. A policy is TOML or JSON:

[[rule]]
metric = "function.complexity"
max = 20
exclude = ["tests"]

[[ratchet]]
metric = "test_ratio"
tolerance_percent = 2`;
  static override examples = [
    '<%= config.bin %> repo gate --baseline baseline.json',
    '<%= config.bin %> repo gate --policy policy.toml --baseline baseline.json --json',
  ];
  static override flags = {
    policy: Flags.string({ summary: 'The rules and ratchets', helpValue: 'FILE' }),
    baseline: Flags.string({ summary: 'What "repo baseline" wrote', helpValue: 'FILE' }),
    ...outFile('the JSON too'),
    ...historyFlags,
    ...placeFlags,
  };

  async run(): Promise<object> {
    const { flags } = await this.parse(RepoGate);
    const { repoGate } = await import('../../../packs/graph/index.ts');
    const { gateLines } = await import('./views.ts');
    const gate = await repoGate({ ...this.options(flags), policy: flags.policy, baseline: flags.baseline });
    this.warnOf(gate.warnings);
    this.print(gateLines(gate));
    if (!gate.passed) process.exitCode = 1;
    return gate;
  }
}
