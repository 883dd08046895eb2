import { mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Args, Flags } from '@oclif/core';
import { UsageError } from '../../../core/errors.ts';
import { counted } from '../../../core/kernel/text.ts';
import { replaceFile } from '../../../core/system/files/replace.ts';
import type { Rescue } from '../../../packs/memory/index.ts';
import { changeFlags } from '../base.ts';
import { allFlag, MemoryCommand, userFlag } from './base.ts';

export class MemoryExport extends MemoryCommand {
  /** Notes outlive the pack's removal, so they can be taken out without it. */
  static override pack = undefined;
  static override summary = "Write out this project's notes and yours, in a form that import reads back without loss";
  static override examples = [
    '<%= config.bin %> memory export > notes.jsonl',
    '<%= config.bin %> memory export --all --out backup.jsonl',
    '<%= config.bin %> memory export --format markdown --out notes/',
  ];
  static override flags = {
    format: Flags.string({
      options: ['jsonl', 'markdown'],
      default: 'jsonl',
      summary: 'Markdown on stdout is one document, for reading',
    }),
    out: Flags.string({ summary: 'A file, or for Markdown a folder with a file for each note', helpValue: 'PATH' }),
    all: allFlag,
  };

  async run(): Promise<object> {
    const { format, out, all, json } = (await this.parse(MemoryExport)).flags;
    const { asJsonLines, asMarkdown, exportOf, rescueNotes, writeMarkdownFolder } = await import(
      '../../../packs/memory/index.ts'
    );
    const rescue = rescueNotes(this.context);
    using notes = await this.open({ db: rescue?.db });
    if (rescue) this.reportDamage(rescue);
    const isPartial = rescue !== undefined && rescue.lost !== 0;
    const damage = rescue && { damaged: true, lost: rescue.lost ?? null };
    const chosen = exportOf(notes, all);
    const exported = chosen.notes.length;
    if (out === undefined) {
      if (json) return { exported, ...damage, notes: chosen.notes.map(await this.asJson(notes)) };
      process.stdout.write(format === 'jsonl' ? asJsonLines(chosen) : asMarkdown(chosen));
      return {};
    }
    const stat = statSync(out, { throwIfNoEntry: false });
    if (stat && !(format === 'jsonl' ? stat.isFile() : stat.isDirectory())) {
      throw new UsageError(`${out} is not a ${format === 'jsonl' ? 'file' : 'folder'}.`, {
        next: 'Give --out another path.',
      });
    }
    mkdirSync(dirname(out), { recursive: true });
    // An earlier export may be the only copy of the notes that are missing from this one.
    const path = isPartial && stat?.isFile() ? `${out}.partial-${Date.now()}` : out;
    if (format === 'jsonl') replaceFile(path, asJsonLines(chosen));
    else writeMarkdownFolder(chosen, path);
    this.print([`Wrote ${counted(exported, 'note')} to ${path}${path === out ? '' : `, and left ${out} as it was`}.`]);
    return { exported, ...damage, path };
  }

  private reportDamage({ path, lost }: Rescue): void {
    const missing =
      lost === 0
        ? 'Every note could be read'
        : lost
          ? `${counted(lost, 'note')} could not be read`
          : 'Some notes may be missing';
    this.context.warn(`${path} is damaged. ${missing}.\nTo repair it: ${this.context.command('doctor --fix')}`);
    if (lost !== 0) process.exitCode = 1;
  }
}

export class MemoryImport extends MemoryCommand {
  static override summary = 'Add notes from JSONL rows of {title, text}, a JSON array, or Markdown. It deletes nothing';
  static override examples = [
    '<%= config.bin %> memory import notes.jsonl',
    '<%= config.bin %> memory import docs/notes/ --dry-run',
  ];
  static override args = {
    file: Args.string({
      required: true,
      description: 'A file, a folder of Markdown, or - for stdin',
      ignoreStdin: true,
    }),
  };
  static override flags = {
    'skip-bad': Flags.boolean({ summary: 'Import the good rows even if others are bad' }),
    user: userFlag,
    ...changeFlags,
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(MemoryImport);
    const { entriesAt, entriesIn, importEntries, redactionNotice } = await import('../../../packs/memory/index.ts');
    const dryRun = flags['dry-run'];
    const entries = args.file === '-' ? entriesIn(await buffer(process.stdin)) : entriesAt(args.file);
    using notes = await this.open({ create: !dryRun });
    const report = importEntries(notes, entries, { skipBad: flags['skip-bad'], forUser: flags.user, dryRun });
    const { imported, updated, duplicates, skipped, redacted, ignoredKeys } = report;
    for (const fault of skipped) this.context.warn(`Skipped ${fault}`);
    if (ignoredKeys.length > 0)
      this.context.warn(`Notes have no place for these keys: ${ignoredKeys.slice(0, 20).join(', ')}`);
    const rest = [
      updated > 0 && `${updated} updated`,
      duplicates > 0 && `${duplicates} here already`,
      skipped.length > 0 && `${skipped.length} skipped`,
    ];
    const done = `${dryRun ? 'Dry run: would import' : 'Imported'} ${counted(imported, 'note')}`;
    this.print([`${[done, ...rest].filter(Boolean).join(', ')}.`, ...redactionNotice(redacted)]);
    return { ...report, dryRun };
  }
}
