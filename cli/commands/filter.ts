import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { Flags } from '@oclif/core';
import { messageOf, UsageError } from '../../core/errors.ts';
import { packLoaders } from '../../packs/registry.ts';
import { ToolkitCommand } from './base.ts';

export class Filter extends ToolkitCommand {
  static override pack = 'hooks';
  static override summary = "Shorten a command's output as the hook would, from stdin to stdout";
  static override examples = ['npm test 2>&1 | <%= config.bin %> filter --command "npm test"'];
  static override flags = {
    command: Flags.string({ required: true, summary: 'The command that printed the output', helpValue: 'CMD' }),
    'exit-code': Flags.integer({ default: 0, summary: 'Its exit code', helpValue: 'N' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Filter);
    if (process.stdin.isTTY)
      throw new UsageError('There is no input.', { next: "Pipe a command's output into filter." });
    const input = await buffer(process.stdin);
    const shortened = isUtf8(input)
      ? await this.shorten(input.toString(), flags.command, flags['exit-code'])
      : undefined;
    process.stdout.write(shortened === undefined ? input : `${shortened}\n`);
  }

  private async shorten(text: string, command: string, exitCode: number): Promise<string | undefined> {
    const { home, project, warn } = this.context;
    const { PackSession } = await import('../../core/packs/session.ts');
    const session = new PackSession(home, project, packLoaders);
    try {
      const { replacement, rows } = await session.dispatch({
        type: 'tool-result',
        origin: { host: 'cli', session: '', project },
        call: { id: '', name: 'filter', kind: 'shell', subject: command },
        result: { text, failed: exitCode !== 0 },
      });
      for (const { action, reason } of rows) if (action === 'error') warn(`The output passes whole: ${reason}`);
      return replacement;
    } catch (error) {
      warn(`The output passes whole: ${messageOf(error)}`);
      return undefined;
    } finally {
      session.close();
    }
  }
}
