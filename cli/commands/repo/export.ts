import { Flags } from '@oclif/core';
import { counted } from '../../../core/kernel/text.ts';
import { depthFlag, outFile, placeFlags, RepoCommand } from './base.ts';

export class RepoExport extends RepoCommand {
  static override summary = 'List every file, with its language, kind, lines, bytes and tokens';
  static override examples = [
    '<%= config.bin %> repo export',
    '<%= config.bin %> repo export --format markdown --include src',
    '<%= config.bin %> repo export --out inventory.csv',
  ];
  static override flags = {
    format: Flags.option({ options: ['jsonl', 'json', 'csv', 'markdown'] as const })({
      summary: 'Default: by the extension of --out, else jsonl',
    }),
    ...outFile('the inventory'),
    ...depthFlag,
    ...placeFlags,
  };

  async run(): Promise<object> {
    const { flags } = await this.parse(RepoExport);
    const { repoExport } = await import('../../../packs/graph/index.ts');
    const { inventory, text } = await repoExport({ ...this.options(flags), format: flags.format });
    this.warnOf(inventory.warnings);
    this.deliver(text, flags.out && `${counted(inventory.files.length, 'file')} to ${flags.out}`);
    return inventory;
  }
}
