import { resolve } from 'node:path';
import { Flags } from '@oclif/core';
import { counted } from '../../../core/kernel/text.ts';
import { printable } from '../../views/text.ts';
import { ToolkitCommand } from '../base.ts';
import { scopeFlags } from './flags.ts';

export class ReportCommand extends ToolkitCommand {
  static override summary = 'Write spend, savings and next steps as one HTML file to read or send';
  static override description =
    'The file loads nothing from outside, and holds no prompt, output, command or path unless you ask. --path also takes the files of "stats --export".';
  static override examples = [
    '<%= config.bin %> report --out report.html',
    '<%= config.bin %> report --out mine.html --since 30d --include-text',
    '<%= config.bin %> report --out team.html --path team',
  ];
  static override flags = {
    out: Flags.string({ char: 'o', summary: 'The file to write', helpValue: 'FILE', required: true }),
    ...scopeFlags,
    'include-text': Flags.boolean({ summary: 'Name commands, files and project folders' }),
    yes: Flags.boolean({ char: 'y', summary: 'Replace a file that is not an earlier report' }),
  };

  async run(): Promise<object> {
    const { flags } = await this.parse(ReportCommand);
    const { openScope } = await import('../../../engines/usage/sources/scope.ts');
    const { nothingFoundLines, scopeJson, skippedLines } = await import('../../views/usage/sources.ts');
    const { writeReport } = await import('../../report/report.ts');

    const scope = await openScope(this.context, flags);
    const [file, includesText] = [resolve(flags.out), flags['include-text'] === true];
    const { totals } = await writeReport(scope, { file, includesText, replace: flags.yes });
    this.print([
      ...(totals.requests === 0 ? nothingFoundLines(scope) : []),
      `Wrote a report on ${counted(totals.requests, 'request')} to ${printable(file)}`,
      includesText
        ? 'It holds commands and paths: read it before you send it.'
        : 'It holds no prompt, output, command or path.',
      ...skippedLines(scope),
    ]);
    return { file, includesText, totals, ...scopeJson(scope) };
  }
}
