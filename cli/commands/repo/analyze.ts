import { Flags } from '@oclif/core';
import { historyFlags, outFile, placeFlags, RepoCommand } from './base.ts';

export class RepoAnalyze extends RepoCommand {
  static override summary = 'Rank the risks: complexity, entropy, churn and files that change together';
  static override examples = [
    '<%= config.bin %> repo analyze',
    '<%= config.bin %> repo analyze --no-git --include src --json',
  ];
  static override flags = {
    top: Flags.integer({ summary: 'Entries to print of each list; JSON has all', helpValue: 'N', default: 10, min: 1 }),
    ...outFile('the JSON'),
    ...historyFlags,
    ...placeFlags,
  };

  async run(): Promise<object> {
    const { flags } = await this.parse(RepoAnalyze);
    const { repoAnalyze } = await import('../../../packs/graph/index.ts');
    const { analysisLines } = await import('./views.ts');
    const analysis = await repoAnalyze(this.options(flags));
    this.warnOf(analysis.warnings);
    this.deliver(`${analysisLines(analysis, flags.top).join('\n')}\n`, flags.out);
    return analysis;
  }
}
