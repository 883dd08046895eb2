import { UsageError } from '../../core/errors.ts';
import { didYouMean, nearest } from '../../core/text/nearest.ts';
import { allCommands, entriesUnder, locate } from './catalog.ts';

const lastWord = (name: string): string => name.slice(name.lastIndexOf(' ') + 1);

/** The error for words that name no command. */
export function unknownCommand(argv: readonly string[], invocation: string): UsageError | undefined {
  const { entry, rest } = locate(argv.flatMap((word, at) => (at === 0 ? word.split(':') : word)));
  const [typed] = rest;
  const below = entriesUnder(entry?.name).map(({ name }) => name);
  const takesArguments = Object.keys(entry?.command?.args ?? {}).length > 0;
  if (typed === undefined || takesArguments || (typed.startsWith('-') && entry)) return undefined;
  const parent = entry ? `${entry.name} ` : '';
  // oclif would take the word for part of the command's name.
  if (entry && below.length === 0) {
    const next = `See how it is used: ${invocation} ${parent}--help`;
    return new UsageError(`"${entry.name}" takes no arguments, and got "${typed}".`, { next });
  }
  // `install` for `plugin install`.
  const elsewhere = allCommands().flatMap(({ name }) => (lastWord(name) === typed ? name : []));
  const near = [...new Set([...(entry ? [] : elsewhere), ...nearest(typed, below, lastWord), ...elsewhere])];
  const message = typed.startsWith('-')
    ? `Name a command before ${typed}.`
    : `There is no command named "${parent}${typed}".`;
  return new UsageError(message, { next: `${didYouMean(near)}See them all: ${invocation} ${parent}--help` });
}
