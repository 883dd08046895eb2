import { Args, Flags } from '@oclif/core';
import { ToolkitError } from '../../core/errors.ts';
import { livePacks, readState } from '../../core/installation/state.ts';
import { ToolkitCommand } from './base.ts';

export class ExpandCommand extends ToolkitCommand {
  static override summary = 'Print the original of a shortened result, byte for byte';
  static override examples = [
    '<%= config.bin %> expand 3fa9c1d2e4',
    '<%= config.bin %> expand 3fa9c1d2e4 --lines 100-140',
    '<%= config.bin %> expand 3fa9c1d2e4 --grep "(?i)timeout"',
  ];
  static override args = {
    id: Args.string({ required: true, description: 'The id in the notice', ignoreStdin: true }),
  };
  static override flags = {
    lines: Flags.string({ summary: 'Only these lines, counted from 1', helpValue: 'A-B' }),
    grep: Flags.string({ summary: 'Only the lines that match, with their numbers', helpValue: 'RE' }),
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(ExpandCommand);
    const { home, config, command } = this.context;
    const { openStore, storeExists } = await import('../../core/store/store.ts');
    const { expand, noteExpand } = await import('../../core/store/expand.ts');
    if (!storeExists(home) && livePacks(readState(home)).size === 0) {
      throw new ToolkitError('Nothing is archived, since no pack is installed.', {
        next: `Install one, for example: ${command('plugin install hooks')}`,
      });
    }
    using store = openStore(home, config());
    const content = await expand(store, { id: args.id, lines: flags.lines, grep: flags.grep });
    if (!flags.json) process.stdout.write(content);
    noteExpand(store, args.id, 'command', content.length);
    return { id: args.id, text: content.toString() };
  }
}
