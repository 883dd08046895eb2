import { Flags } from '@oclif/core';
import { UsageError } from '../../core/errors.ts';
import { ToolkitCommand } from './base.ts';

export class RunCommand extends ToolkitCommand {
  static override pack = 'hooks';
  static override summary = 'Run a program and shorten its output, where no hook can';
  static override description =
    'The program keeps its arguments, stdin, exit status and signals. One that stays alive is streamed in batches.';
  static override usage = 'run [--hold SECONDS] -- CMD [ARGS]';
  static override examples = ['<%= config.bin %> run -- npm test', '<%= config.bin %> run --hold 60 -- cargo build'];
  static override flags = {
    hold: Flags.integer({
      default: 1,
      min: 0,
      max: 86_400,
      summary: 'Longest wait before output is passed on',
      helpValue: 'SECONDS',
    }),
  };
  static override enableJsonFlag = false;

  async run(): Promise<void> {
    const split = this.argv.indexOf('--');
    const [program, ...args] = split === -1 ? [] : this.argv.slice(split + 1);
    if (!program)
      throw new UsageError('There is no program to run.', { next: 'Name it after --, as in: run -- npm test' });
    const { flags } = await this.parse(RunCommand, this.argv.slice(0, split));
    const { runFiltered } = await import('../filter/run.ts');
    await runFiltered(this.context, [program, ...args], flags.hold * 1000);
  }
}
