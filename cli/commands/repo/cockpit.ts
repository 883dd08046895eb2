import { join } from 'node:path';
import { Flags } from '@oclif/core';
import { depthFlag, historyFlags, placeFlags, RepoCommand } from './base.ts';

export class RepoCockpit extends RepoCommand {
  static override summary = 'Say what a branch changed, and in which order to review it';
  static override description = 'It compares commits, from the merge base. What is not committed is not seen.';
  static override examples = [
    '<%= config.bin %> repo cockpit --base main',
    '<%= config.bin %> repo cockpit --base origin/main --head my-branch --out review',
  ];
  static override flags = {
    base: Flags.string({ summary: 'What the change is to be merged into', helpValue: 'REF', required: true }),
    head: Flags.string({ summary: 'The change (default: HEAD)', helpValue: 'REF' }),
    out: Flags.string({ summary: 'Write report.json and comment.md to this folder', helpValue: 'DIR' }),
    ...historyFlags,
    ...depthFlag,
    ...placeFlags,
  };

  async run(): Promise<object> {
    const { flags } = await this.parse(RepoCockpit);
    const { base, head, out } = flags;
    const { repoCockpit } = await import('../../../packs/graph/index.ts');
    const { report, comment } = await repoCockpit({ ...this.options(flags), base, head });
    this.warnOf(report.warnings);
    this.deliver(comment, out && `${join(out, 'report.json')} and ${join(out, 'comment.md')}`);
    return report;
  }
}
