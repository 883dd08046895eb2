import { dirname } from 'node:path';
import { Config, Errors, type Interfaces, Plugin, run } from '@oclif/core';
import { codeOf, messageOf, nextStepFor, ToolkitError } from '../../core/errors.ts';
import { readStamp } from '../../core/runtime/stamp.ts';
import { isInteractive, SHELL_STAND_IN } from '../commands/base.ts';
import { commands, topics } from '../commands/registry.ts';
import { errorLines } from '../views/text.ts';

/** Commands come from the registry, since a single-file binary has no folder of them to search. */
async function loadConfig(): Promise<Config> {
  const pjson = {
    name: 'toolkit',
    version: readStamp().version,
    oclif: {
      bin: 'toolkit',
      description: 'Lowers the bill of AI coding agents.',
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
  // A reader such as `head` may stop early.
  process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? undefined : 1));
  try {
    await run(spelledOut(argv), await loadConfig());
  } catch (error) {
    report(error, argv.includes('--json'));
  }
}

function spelledOut(argv: string[]): string[] {
  if (argv[0] === 'help') return [...argv.slice(1), '--help'];
  return argv.length === 0 && isInteractive() && process.stdout.isTTY ? ['setup'] : argv;
}

function report(error: unknown, asJson: boolean): void {
  const isUsage = error instanceof Errors.CLIError;
  const message = messageOf(error).replace(/\s*See more help with --help$/, '');
  const next = isUsage ? 'Add --help to see how it is used.' : nextStepFor(error);
  process.exitCode = error instanceof ToolkitError ? error.exitCode : isUsage ? 2 : 1;
  if (asJson) console.log(JSON.stringify({ schemaVersion: 1, error: { message, next } }, null, 2));
  console.error(errorLines(message, next).join('\n'));
  if (process.env.TOOLKIT_DEBUG) console.error(error);
}
