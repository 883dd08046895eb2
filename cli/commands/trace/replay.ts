import { Args, Flags } from '@oclif/core';
import { counted } from '../../../core/kernel/text.ts';
import { replaceFile } from '../../../core/system/files/replace.ts';
import { wrap } from '../../views/text.ts';
import { ToolkitCommand } from '../base.ts';

export class TraceReplay extends ToolkitCommand {
  static override summary = 'Run a run record through the features again, and report any difference';
  static override description =
    "It uses the record's settings and rules, not yours. No command is run, and no model is asked. It exits 1 if anything differs.";
  static override examples = [
    '<%= config.bin %> trace replay run.json',
    '<%= config.bin %> trace replay run.json --update',
  ];
  static override readsState = false;
  static override args = {
    file: Args.string({ required: true, description: 'A file that "trace export" wrote', ignoreStdin: true }),
  };
  static override flags = {
    update: Flags.boolean({ summary: 'Rewrite the file to expect what happens now' }),
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(TraceReplay);
    const { readRecord, recordText } = await import('../../../engines/trace/record.ts');
    const { replayRecord } = await import('../../../engines/trace/runner.ts');
    const { differenceLines } = await import('../../views/trace.ts');
    const { packLoaders } = await import('../../../packs/registry.ts');
    const record = readRecord(args.file);
    const { differences, playedBack, updated } = await replayRecord(record, packLoaders, this.context.home);
    const differing = new Set(differences.map(({ entry }) => entry)).size;
    const rewrites = flags.update && differing > 0;
    if (rewrites) replaceFile(args.file, recordText({ ...updated, version: this.config.version }));
    else if (differing > 0) process.exitCode = 1;

    const replayed = record.entries.length;
    const verdict = differing === 0 ? 'no difference' : `${differing} ${differing === 1 ? 'differs' : 'differ'}`;
    this.print([
      ...differenceLines(differences),
      `Replayed ${counted(replayed, 'entry', 'entries')}: ${verdict}.${rewrites ? ` Updated ${args.file}.` : ''}`,
      ...(playedBack.length > 0
        ? wrap(`Played back as recorded, since the record lacks what they read: ${playedBack.join(', ')}.`)
        : []),
    ]);
    return { replayed, differences, playedBack, updated: rewrites };
  }
}
