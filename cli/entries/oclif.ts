import { dirname } from 'node:path';
import { Config, Errors, type Interfaces, Plugin, run } from '@oclif/core';
import { messageOf, nextStepFor, ToolkitError } from '../../core/errors.ts';
import { readStamp } from '../../core/system/stamp.ts';
import { SHELL_STAND_IN } from '../commands/base.ts';
import { commands, topics } from '../commands/registry.ts';
import { isInteractive } from '../context.ts';
import { misuse } from '../help/misuse.ts';
import { overviewLines } from '../help/overview.ts';
import { unknownCommand } from '../help/suggest.ts';
import { invocation } from '../views/invocation.ts';
import { errorLines } from '../views/text.ts';

const DESCRIPTION = 'Lowers the bill of AI coding agents.';

/** Commands come from the registry, since a single-file binary has no folder of them to search. */
async function loadConfig(): Promise<Config> {
  const pjson = {
    name: 'toolkit',
    version: readStamp().version,
    oclif: {
      bin: 'toolkit',
      description: DESCRIPTION,
      commands: { strategy: 'explicit', target: 'registry' },
      topicSeparator: ' ',
      additionalHelpFlags: ['-h'],
      topics,
    },
  } as unknown as Interfaces.PJSON;
  const root = dirname(process.execPath);
  const plugin = new Plugin({ root, pjson, isRoot: true, ignoreManifest: true });
  Object.assign(plugin, { commandCache: commands });
  await plugin.load();
  process.env.SHELL ??= SHELL_STAND_IN;
  return Config.load({ root, pjson, plugins: new Map([[plugin.name, plugin]]) });
}

export async function runCommand(argv: string[]): Promise<void> {
  const words = spelledOut(argv);
  try {
    if (words.every((word) => word === '--help' || word === '-h'))
      return console.log(overviewLines(DESCRIPTION, invocation(process.env)).join('\n'));
    const unknown = words[0] === '--version' ? undefined : unknownCommand(words, invocation(process.env));
    if (unknown) throw unknown;
    await run(words, await loadConfig());
  } catch (error) {
    report(error, words);
  }
}

function spelledOut(argv: string[]): string[] {
  const [first = ''] = argv;
  if (['help', '--help', '-h'].includes(first)) return [...argv.slice(1), '--help'];
  if (['version', '-v', '-V'].includes(first)) return ['--version'];
  return argv.length === 0 && isInteractive() && process.stdout.isTTY ? ['setup'] : argv;
}

function report(thrown: unknown, argv: readonly string[]): void {
  const error = thrown instanceof Errors.CLIError ? misuse(thrown, argv, invocation(process.env)) : thrown;
  const [message, next] = [messageOf(error), nextStepFor(error)];
  process.exitCode = error instanceof ToolkitError ? error.exitCode : 1;
  if (argv.includes('--json')) console.log(JSON.stringify({ schemaVersion: 1, error: { message, next } }, null, 2));
  console.error(errorLines(message, next).join('\n'));
  if (process.env.TOOLKIT_DEBUG) console.error(thrown);
}
