import { counted } from '../../../core/kernel/text.ts';
import { changeFlags, ToolkitCommand } from '../base.ts';

export class TraceClear extends ToolkitCommand {
  static override summary = 'Delete the trace, with any inputs that it kept. The archive and the measurements stay';
  static override examples = ['<%= config.bin %> trace clear --dry-run', '<%= config.bin %> trace clear --yes'];
  static override flags = changeFlags;

  async run(): Promise<object> {
    const { flags } = await this.parse(TraceClear);
    using store = (await import('../../../engines/store.ts')).openIfPresent(this.context);
    const entries = store?.trace.length ?? 0;
    const dryRun = flags['dry-run'];
    if (store && entries > 0 && !dryRun) {
      await this.confirm(flags.yes);
      store.trace.clear();
      store.compact();
    }
    this.print([`${dryRun ? 'Would delete' : 'Deleted'} ${counted(entries, 'entry', 'entries')} of the trace.`]);
    return { entries, dryRun };
  }
}
