import { writeFileSync } from 'node:fs';
import { Args, Flags } from '@oclif/core';
import { codeOf, ToolkitError, UsageError } from '../../../core/errors.ts';
import type { ReportScope } from '../../../engines/usage/sources/scope.ts';
import { GROUPINGS, type GroupingName } from '../../../engines/usage/stats/groupings.ts';
import { ToolkitCommand } from '../base.ts';
import { scopeFlags } from './flags.ts';

const REPORTS = ['where', 'cache', 'pack', 'save-baseline', 'compare', 'export'];
const only = (report: string): { exclusive: string[] } => ({ exclusive: REPORTS.filter((other) => other !== report) });

export class StatsCommand extends ToolkitCommand {
  static override summary = 'Show the tokens and dollars that your agents used';
  static override description =
    'It reads the transcripts of Claude Code, Codex, OpenCode and Gemini CLI, and uses no network. To add or change a price, in dollars per million tokens, run "config set prices.MODEL.input 5". The other kinds are output, cache_read, cache_write and cache_write_1h.';
  static override examples = [
    '<%= config.bin %> stats --since 30d --by project',
    '<%= config.bin %> stats --where',
    '<%= config.bin %> stats --pack hooks',
    '<%= config.bin %> stats --export team/mine.json',
    '<%= config.bin %> stats --path team --by month --csv',
  ];
  static override args = {
    file: Args.string({ description: 'Where --export writes (default: stdout)', ignoreStdin: true }),
  };
  static override flags = {
    by: Flags.option({
      options: Object.keys(GROUPINGS) as GroupingName[],
      default: 'day',
      summary: 'What each row is',
    })(),
    ...scopeFlags,
    csv: Flags.boolean({ summary: 'Print CSV', exclusive: ['json', 'export'] }),
    where: Flags.boolean({
      summary: 'Where the input goes: tools, commands, servers, the starting prompt',
      ...only('where'),
    }),
    cache: Flags.boolean({ summary: 'Cache misses, with their likely causes and prices', ...only('cache') }),
    pack: Flags.string({ summary: 'What an installed pack has saved', helpValue: 'NAME', ...only('pack') }),
    'save-baseline': Flags.string({
      summary: 'Keep these figures for --compare',
      helpValue: 'NAME',
      ...only('save-baseline'),
    }),
    compare: Flags.string({ summary: 'Compare with a baseline', helpValue: 'NAME', ...only('compare') }),
    export: Flags.boolean({ summary: 'Write counts with no text, which --path can merge', ...only('export') }),
    yes: Flags.boolean({ char: 'y', summary: 'Replace a baseline or an export that exists' }),
  };

  async run(): Promise<object | undefined> {
    const { args, flags } = await this.parse(StatsCommand);
    if (args.file !== undefined && !flags.export)
      throw new UsageError(`"${args.file}" is not expected here.`, {
        next: 'Use --path for transcripts, or --by to choose the rows.',
      });
    const { openScope } = await import('../../../engines/usage/sources/scope.ts');
    const { scopeJson, skippedLines } = await import('../../views/usage/sources.ts');
    const scope = await openScope(this.context, flags);
    const warnOfSkips = (): void => {
      for (const line of skippedLines(scope).slice(1)) this.logToStderr(line);
    };
    if (flags.export) return this.export(scope, args.file, flags.yes).finally(warnOfSkips);

    const { json, lines, sheet } = await (await import('../../views/usage/reports.ts')).statsReport(scope, flags);
    if (flags.csv) {
      this.print((await import('../../views/table.ts')).csv(sheet));
      warnOfSkips();
    } else this.print([...lines, ...skippedLines(scope)]);
    return { ...json, ...scopeJson(scope) };
  }

  private async export(scope: ReportScope, file: string | undefined, replace: boolean): Promise<object> {
    const document = (await import('../../../engines/usage/stats/exporting.ts')).exportFor(scope);
    if (file === undefined) {
      this.print([JSON.stringify(document)]);
      return document;
    }
    try {
      writeFileSync(file, `${JSON.stringify(document)}\n`, { flag: replace ? 'w' : 'wx' });
    } catch (error) {
      if (codeOf(error) === 'EEXIST')
        throw new ToolkitError(`${file} exists already.`, { next: 'Choose another file, or add --yes to replace it.' });
      throw codeOf(error) === 'ENOENT'
        ? new ToolkitError(`The folder of ${file} does not exist.`, { next: 'Create it first.' })
        : error;
    }
    this.print([`Wrote the counts of ${document.totals.requests} requests to ${file}.`]);
    return { file, totals: document.totals };
  }
}
