import { UsageError } from '../../core/errors.ts';
import { didYouMean, nearest } from '../../core/text/nearest.ts';
import { examplesOf, flagsOf, locate } from './catalog.ts';

const bare = (flag: string): string => flag.replace(/^-+/, '');

/** oclif's own refusal of a command line, followed by the flag that may have been meant, or a line that would work. */
export function misuse(refusal: Error & { args?: unknown[] }, argv: readonly string[], invocation: string): UsageError {
  const { entry } = locate(argv.flatMap((word, at) => (at === 0 ? word.split(':') : word)));
  const message = refusal.message.replace('\nSee more help with --help', '');
  const help = `See how it is used: ${invocation} ${entry ? `${entry.name} ` : ''}--help`;
  if (!entry?.command) return new UsageError(message, { next: help });

  const { name, command } = entry;
  const flags = flagsOf(command).map((known) => `--${known.name}`);
  const [flag] = message.match(/(?<!\S)--?[a-z][\w-]+/i) ?? [];
  const near = flag && !flags.includes(flag) ? nearest(flag, flags, bare) : [];
  if (near.length > 0) return new UsageError(message, { next: `${didYouMean(near)}${help}` });

  // oclif lists the words that were left over. Missing arguments are listed too, as objects.
  const quotes = typeof refusal.args?.[0] === 'string' ? 'Text with spaces needs quotes. ' : '';
  const examples = examplesOf({ name, command });
  const example = examples.find((line) => flag && line.split(' ').includes(flag)) ?? examples[0];
  const shown = example ? `For example: ${example.replace(/\btoolkit(?= )/, () => invocation)}\n` : '';
  return new UsageError(message, { next: `${quotes}${shown}${help}` });
}
