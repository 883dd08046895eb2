// oclif's parser refuses a command line in its own terms. This says it in ours, with a line that would work.
import { UsageError } from '../../core/errors.ts';
import { didYouMean, nearest } from '../../core/text/nearest.ts';
import { examplesOf, flagsOf, locate } from './catalog.ts';

interface Misuse {
  message: string;
  near?: string[];
}

interface Typed {
  /** The command's name, in quotes. */
  name: string;
  flags: string[];
  takesArguments: boolean;
}

const bare = (flag: string): string => flag.replace(/^-+/, '');

const notAnOption = (what: string, value: string, options: string): Misuse => ({
  message: `${what} takes one of ${options}, and not "${value}".`,
  near: nearest(value, options.split(', ')),
});

const tooMany = ({ name, takesArguments }: Typed, word: string): Misuse => ({
  message: takesArguments
    ? `"${word}" is one argument too many for ${name}. Text with spaces needs quotes.`
    : `${name} takes no arguments, and got "${word}".`,
});

const REFUSALS: [RegExp, (typed: Typed, ...found: string[]) => Misuse][] = [
  [
    /^Nonexistent flags?: ([^=,\n]*)/,
    ({ name, flags }, flag) => ({ message: `${name} has no flag ${flag}.`, near: nearest(flag, flags, bare) }),
  ],
  [
    /^Missing \d+ required args?:\n(.*?)(?:\n\n|$)/s,
    ({ name }, list) => {
      const wanted = list
        .split('\n')
        .map((line) => line.trim().replace(/^(\S+) */, (_, arg) => `  ${arg.toUpperCase()}  `));
      return { message: [`${name} needs:`, ...wanted].join('\n') };
    },
  ],
  [/Missing required flag (\S+)/, ({ name }, flag) => ({ message: `${name} needs --${flag}.` })],
  [/^Flag (--[\w-]+) expects a value/, (_, flag) => ({ message: `${flag} needs a value.` })],
  [/^Flag (--[\w-]+) can only be specified once/, (_, flag) => ({ message: `${flag} may be given only once.` })],
  [
    /^Flag (--[\w-]+) expects one of these values: (.*)/,
    (_, flag, options) => ({ message: `${flag} needs one of ${options}.` }),
  ],
  [/^Unexpected arguments?: ([^,\n]*)/, tooMany],
  [/^Expected (--[\w-]+)=(.*) to be one of: (.*)/s, (_, flag, value, options) => notAnOption(flag, value, options)],
  [/^Expected (.*) to be one of: (.*)/s, ({ name }, value, options) => notAnOption(name, value, options)],
  [
    /(--[\w-]+)(?:=.*)? cannot also be provided when using (--[\w-]+)/,
    (_, one, other) => ({ message: `${one} and ${other} do not go together.` }),
  ],
  [/must be provided when using (--[\w-]+): (.*)/, (_, flag, other) => ({ message: `${flag} needs ${other} too.` })],
  [
    /^Parsing (--[\w-]+)\s+Expected (.*) but received: (.*)/s,
    (_, flag, wanted, value) => ({ message: `${flag} takes ${wanted}, and not "${value}".` }),
  ],
];

export function misuse(refusal: string, argv: readonly string[], invocation: string): UsageError {
  const { entry, rest } = locate(argv.flatMap((word, at) => (at === 0 ? word.split(':') : word)));
  const said = refusal.replace(/\s*See more help with --help$/, '');
  const help = `See how it is used: ${invocation} ${entry ? `${entry.name} ` : ''}--help`;
  if (!entry?.command) return new UsageError(said, { next: help });

  const { name, command } = entry;
  const typed = {
    name: `"${name}"`,
    flags: flagsOf(command).map((flag) => `--${flag.name}`),
    takesArguments: Object.keys(command.args ?? {}).length > 0,
  };
  // oclif takes a word after a command that has no arguments for part of its name.
  const stray = /^command .* not found$/s.test(said) && rest[0] ? tooMany(typed, rest[0]) : undefined;
  const [reworded = { message: said }] = REFUSALS.flatMap(([pattern, reword]) => {
    const found = pattern.exec(said);
    return found ? reword(typed, ...found.slice(1)) : [];
  });
  const { message, near = [] } = stray ?? reworded;
  if (near.length > 0) return new UsageError(message, { next: `${didYouMean(near)}${help}` });

  const examples = examplesOf({ name, command });
  const [flag] = message.match(/--[\w-]+/) ?? [];
  const example = examples.find((line) => flag && line.split(' ').includes(flag)) ?? examples[0];
  const shown = example ? `For example: ${example.replace(/\btoolkit(?= )/, () => invocation)}\n` : '';
  return new UsageError(message, { next: `${shown}${help}` });
}
