import { Args, Flags } from '@oclif/core';
import { traceKeep } from '../../../core/config/settings.ts';
import { EVENT_TYPES } from '../../../core/kernel/events.ts';
import type { TraceType } from '../../../core/store/trace-entry.ts';
import { ToolkitCommand } from '../base.ts';

export class TraceCommand extends ToolkitCommand {
  static override summary = 'Show what each feature decided about recent calls and model turns, and why';
  static override examples = [
    '<%= config.bin %> trace',
    '<%= config.bin %> trace --changed --all --limit 100',
    '<%= config.bin %> trace --type turn --json',
    '<%= config.bin %> trace 42 --text',
  ];
  static override args = {
    id: Args.string({
      description: "An entry's number, or the id of a call, a model's answer or an original. Shows it in full",
      ignoreStdin: true,
    }),
  };
  static override flags = {
    all: Flags.boolean({ summary: 'Every project, not only this one' }),
    session: Flags.string({ summary: 'Only the session whose id starts so', helpValue: 'ID' }),
    type: Flags.string({
      summary: 'Only entries of this type',
      options: [...EVENT_TYPES, 'turn', 'cut'],
      helpValue: 'TYPE',
      multiple: true,
      multipleNonGreedy: true,
    }),
    changed: Flags.boolean({ summary: 'Only where a feature changed something, failed, or could not act' }),
    limit: Flags.integer({ summary: 'How many of the latest to list', default: 30, min: 1, helpValue: 'N' }),
    text: Flags.boolean({ summary: 'Add the original and what the model got, where they were kept' }),
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(TraceCommand);
    const { entriesNamed } = await import('../../../engines/trace/select.ts');
    const { openIfPresent } = await import('../../../engines/store.ts');
    const { entryLines, listLines, textLines } = await import('../../views/trace.ts');
    if (this.context.config().get(traceKeep) === 'nothing')
      this.context.warn(`Nothing new is traced, since ${traceKeep.key} is "nothing".`);
    using store = openIfPresent(this.context);
    const { session, limit, changed: notable } = flags;
    const project = flags.all || session ? undefined : this.context.project;
    const query = { project, session, limit, notable, types: flags.type as TraceType[] | undefined };
    const found =
      args.id === undefined
        ? (store?.trace.recent(query).reverse() ?? [])
        : entriesNamed(this.context, store?.trace, args.id);
    const entries = found.map((entry) => ({
      ...entry,
      texts: flags.text ? store?.trace.comparison(entry) : undefined,
    }));

    if (entries.length === 0) this.print([this.whyEmpty(store?.trace.recent({ limit: 1 }).length === 1)]);
    else if (args.id === undefined && !flags.text)
      this.print([...listLines(entries), '', `One in full: ${this.context.command(`trace ${entries.at(-1)?.id}`)}`]);
    else {
      const blocks = entries.map((entry) => [...entryLines(entry), ...(entry.texts ? textLines(entry.texts) : [])]);
      this.print([blocks.map((lines) => lines.join('\n')).join('\n\n')]);
    }
    return { entries };
  }

  private whyEmpty(hasOthers: boolean): string {
    const { command } = this.context;
    return hasOthers
      ? `No entry matches here. For every project: ${command('trace --all')}`
      : `The trace is empty. It fills as your agent works with a pack installed: ${command('status')}`;
  }
}
