import { Flags } from '@oclif/core';
import { grouped } from '../../../core/kernel/text.ts';
import { depthFlag, historyFlags, outFile, payloadFlags, placeFlags, RepoCommand } from './base.ts';

export class RepoContext extends RepoCommand {
  static override summary = 'Print the files to read first, within a budget of tokens';
  static override examples = [
    '<%= config.bin %> repo context --budget 50000',
    '<%= config.bin %> repo context --budget 8000 --task "retries ignore the timeout" --out context.txt',
  ];
  static override flags = { ...payloadFlags, ...outFile('the payload'), ...historyFlags, ...placeFlags };

  async run(): Promise<object> {
    const { flags } = await this.parse(RepoContext);
    const { budget, task, out } = flags;
    const { repoContext } = await import('../../../packs/graph/index.ts');
    const options = this.options(flags);
    const context = await repoContext({ ...options, budget, task, isDenied: await this.denial(options.root) });
    this.warnOf(context.warnings);
    this.deliver(context.text, out && `${grouped(context.budget.used)} tokens to ${out}`);
    return context;
  }
}

export class RepoHandoff extends RepoCommand {
  static override summary = 'Write a bundle for another reader: a manifest, a map, a summary and code';
  static override examples = ['<%= config.bin %> repo handoff --budget 100000 --out handoff'];
  static override flags = {
    ...payloadFlags,
    out: Flags.string({ summary: 'The folder for the four files', helpValue: 'DIR', required: true }),
    'summary-budget': Flags.integer({ summary: 'Tokens of intelligence.json (default: 2000)', helpValue: 'N', min: 1 }),
    ...historyFlags,
    ...depthFlag,
    ...placeFlags,
  };

  async run(): Promise<object> {
    const { flags } = await this.parse(RepoHandoff);
    const { budget, task, out, 'summary-budget': summaryBudget } = flags;
    const { repoHandoff } = await import('../../../packs/graph/index.ts');
    const options = this.options(flags);
    const isDenied = await this.denial(options.root);
    const { manifest, intelligence, files } = await repoHandoff({ ...options, budget, task, summaryBudget, isDenied });
    const { code, summary } = manifest.budgets;
    this.warnOf(intelligence.warnings);
    this.emit(
      [
        `Wrote ${Object.keys(files).join(', ')} to ${out}.`,
        `The code takes ${grouped(code.used)} of ${grouped(code.limit)} tokens, and the summary ${grouped(summary.used)} of ${grouped(summary.limit)}.`,
        `${files['code.txt'].split('\n', 1)}\n`,
      ].join('\n'),
    );
    return manifest;
  }
}
