import { mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { Args, Flags } from '@oclif/core';
import { ToolkitError, UsageError } from '../../../core/errors.ts';
import { counted } from '../../../core/kernel/text.ts';
import { replaceFile } from '../../../core/system/files/replace.ts';
import { ToolkitCommand } from '../base.ts';

export class TraceExport extends ToolkitCommand {
  static override summary = 'Write a run record of a session or a call: its inputs, and what was decided';
  static override description =
    'A record holds commands and output, with likely secrets redacted. By default only shortened results have their inputs kept. With the setting trace.keep = "inputs", every event has.';
  static override examples = [
    '<%= config.bin %> trace export --out run.json',
    '<%= config.bin %> trace export --session 5c1f --out run.json',
    '<%= config.bin %> trace export 3fa9c1d2e4 > bug.json',
  ];
  static override args = {
    id: Args.string({
      description: "One entry, call or original, in place of this project's latest session",
      ignoreStdin: true,
    }),
  };
  static override flags = {
    session: Flags.string({ summary: 'The session whose id starts so', helpValue: 'ID' }),
    out: Flags.string({ summary: 'The file to write, in place of stdout', helpValue: 'FILE' }),
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(TraceExport);
    const { out } = flags;
    if (args.id !== undefined && flags.session) throw new UsageError('Give an id or --session, not both.');
    if (out !== undefined && (out === '' || statSync(out, { throwIfNoEntry: false })?.isFile() === false))
      throw new UsageError(`"${out}" is not a file.`, { next: 'Give --out another path.' });
    const { entriesNamed, entriesOfSession } = await import('../../../engines/trace/select.ts');
    const { openIfPresent } = await import('../../../engines/store.ts');
    const { exportRecord } = await import('../../../engines/trace/export.ts');
    const { recordText } = await import('../../../engines/trace/record.ts');
    const { home, command, warn } = this.context;
    const record = `To keep those of every event from now on: ${command('config set trace.keep inputs')}`;
    using store = openIfPresent(this.context);
    if (!store)
      throw new ToolkitError('The trace is empty.', { next: `See whether a pack is at work: ${command('status')}` });
    const chosen =
      args.id === undefined
        ? entriesOfSession(this.context, store.trace, flags.session)
        : entriesNamed(this.context, store.trace, args.id);
    const options = { version: this.config.version, isWholeSession: args.id === undefined };
    const { record: run, withoutInputs, redacted } = await exportRecord({ home, store }, chosen, options);
    const exported = run.entries.length;
    if (exported === 0)
      throw new ToolkitError('There is nothing to replay, since no inputs were kept.', { next: record });
    if (withoutInputs > 0)
      warn(`Left out ${counted(withoutInputs, 'entry', 'entries')} with no inputs to replay. ${record}`);
    if (redacted.length > 0)
      warn(`Redacted ${counted(redacted.length, 'likely secret')} (${[...new Set(redacted)].join(', ')}).`);

    if (out === undefined) {
      if (!flags.json) process.stdout.write(recordText(run));
      return run;
    }
    mkdirSync(dirname(out), { recursive: true });
    replaceFile(out, recordText(run));
    this.print([
      `Wrote ${counted(exported, 'entry', 'entries')} to ${out}.`,
      'It holds commands and their output, and a secret may have been missed. Read it before you share it.',
    ]);
    return { path: out, exported, withoutInputs, redacted };
  }
}
