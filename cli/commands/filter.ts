import { buffer } from 'node:stream/consumers';
import { Flags } from '@oclif/core';
import { UsageError } from '../../core/errors.ts';
import { ToolkitCommand } from './base.ts';

export class FilterCommand extends ToolkitCommand {
  static override pack = 'hooks';
  static override summary = "Shorten a command's output as the hook would, from stdin to stdout";
  static override examples = [
    'npm test 2>&1 | <%= config.bin %> filter --command "npm test"',
    '<%= config.bin %> filter --command make --explain < build.log',
    '<%= config.bin %> filter --test',
  ];
  static override flags = {
    command: Flags.string({ summary: 'The command that printed the output', helpValue: 'CMD' }),
    'exit-code': Flags.integer({ default: 0, summary: 'Its exit code', helpValue: 'N' }),
    explain: Flags.boolean({ summary: 'Name what fired, or why nothing did, on stderr' }),
    test: Flags.boolean({ summary: 'Check your rules and run their examples', exclusive: ['command', 'explain'] }),
  };

  async run(): Promise<object | undefined> {
    const { flags } = await this.parse(FilterCommand);
    if (flags.test) return this.test();
    if (flags.command === undefined) {
      throw new UsageError('filter needs --command or --test.', { next: 'Name the command that printed the output.' });
    }
    if (process.stdin.isTTY)
      throw new UsageError('There is no input.', { next: "Pipe a command's output into filter." });
    const { OutputFilter } = await import('../filter/output.ts');
    const { watchRules } = await import('../../packs/hooks/index.ts');
    const { rules, problems } = await watchRules(this.context)();
    for (const problem of problems) this.context.warn(`Not in force: ${problem}.`);
    using filter = new OutputFilter(this.context, flags.command);
    const filtered = await filter.apply(await buffer(process.stdin), flags['exit-code'] !== 0);
    if (!this.jsonEnabled()) process.stdout.write(filtered.bytes);
    await (await import('../../engines/retention/sweep.ts')).sweepQuietly(filter.session);
    if (flags.explain) {
      const { explanation } = await import('../filter/explain.ts');
      console.error((await explanation(this.context, filtered, rules)).join('\n'));
    }
    if (!this.jsonEnabled()) return undefined;
    return { text: filtered.bytes.toString(), decisions: filtered.dispatched?.outcome.rows ?? [] };
  }

  private async test(): Promise<object> {
    const { reportLines, testRules } = await import('../filter/rules.ts');
    const report = await testRules(this.context);
    this.print(reportLines(this.context, report));
    if (!report.passed) process.exitCode = 1;
    return report;
  }
}
