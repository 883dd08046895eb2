import { type ParseArgsOptionsConfig, parseArgs } from 'node:util';
import { messageOf, nextStepFor, ToolkitError, UsageError } from '../core/errors.ts';

/** Runs a maintainers' script, and reports a failure as the product does: the cause, the next step, no stack. */
export async function runScript(main: () => Promise<void> | void): Promise<void> {
  // A signal would otherwise skip the exit handlers, and leave hundreds of megabytes in the temp folder.
  process.once('SIGINT', () => process.exit(130)).once('SIGTERM', () => process.exit(143));
  try {
    await main();
  } catch (error) {
    console.error([`Error: ${messageOf(error)}`, nextStepFor(error)].filter(Boolean).join('\n'));
    if (process.env.TOOLKIT_DEBUG) console.error(error);
    process.exitCode = error instanceof ToolkitError ? error.exitCode : 1;
  }
}

export function usageError(message: string): UsageError {
  return new UsageError(message, { next: 'Add --help to see how it is used.' });
}

/** Parses the command line. `--help` prints `help` and ends the process. */
export function parseCommandLine<const T extends ParseArgsOptionsConfig>(options: T, help: string) {
  const args = process.argv.slice(2);
  if (args.includes('--help') || args.includes('-h')) {
    console.log(help);
    process.exit(0);
  }
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw usageError(messageOf(error).replace(/ To specify a positional.*/s, ''));
  }
}

/** The values of a flag that may be repeated or hold a comma-separated list. */
export function listed(values: readonly string[] = []): string[] {
  return [...new Set(values.flatMap((value) => value.split(',')).map((value) => value.trim()))];
}
