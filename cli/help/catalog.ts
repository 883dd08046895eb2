import type { Command } from '@oclif/core';
import { commands, topics } from '../commands/registry.ts';

export interface CommandEntry {
  /** As it is typed: `plugin install`. */
  name: string;
  summary: string;
  /** Absent for a topic. */
  command?: Command.Class;
}

/** What may follow `parent`, or with none what may come first. */
export function entriesUnder(parent = ''): CommandEntry[] {
  const described: Record<string, { description?: string; hidden?: boolean }> = topics;
  const all: CommandEntry[] = [
    ...allCommands(),
    ...Object.entries(described).flatMap(([name, { description }]) =>
      description && !commands[name] ? { name, summary: description } : [],
    ),
  ];
  return all.filter(({ name }) => name.split(' ').slice(0, -1).join(' ') === parent);
}

export function allCommands(): (CommandEntry & { command: Command.Class })[] {
  return Object.entries(commands)
    .filter(([, command]) => !command.hidden)
    .map(([id, command]) => ({ name: id.replaceAll(':', ' '), summary: command.summary ?? '', command }));
}

/** The longest command or topic that `words` start with, and the words after it. */
export function locate(words: readonly string[]): { entry?: CommandEntry; rest: string[] } {
  let entry: CommandEntry | undefined;
  const rest = [...words];
  for (;;) {
    const wanted = entry ? `${entry.name} ${rest[0]}` : rest[0];
    const next = entriesUnder(entry?.name).find(({ name }) => name === wanted);
    if (!next) return { entry, rest };
    entry = next;
    rest.shift();
  }
}

export interface FlagEntry {
  name: string;
  summary: string;
  char?: string;
  takesValue: boolean;
  options?: readonly string[];
}

/** With the flags that oclif adds. */
export function flagsOf(command: Command.Class): FlagEntry[] {
  const own = Object.entries({ ...command.baseFlags, ...command.flags }).filter(([, flag]) => !flag.hidden);
  return [
    ...own.flatMap(([name, flag]): FlagEntry[] => {
      const summary = flag.summary ?? flag.description ?? '';
      const entry = { name, summary, char: flag.char, takesValue: flag.type === 'option' };
      if (flag.type === 'option') return [{ ...entry, options: flag.options }];
      return flag.allowNo ? [entry, { name: `no-${name}`, summary: `Not --${name}`, takesValue: false }] : [entry];
    }),
    ...(command.enableJsonFlag ? [{ name: 'json', summary: 'Print JSON', takesValue: false }] : []),
    { name: 'help', char: 'h', summary: 'Show how it is used', takesValue: false },
  ];
}

export function examplesOf({ name, command }: { name: string; command: Command.Class }): string[] {
  return (command.examples ?? []).map((example) =>
    (typeof example === 'string' ? example : example.command)
      .replaceAll('<%= config.bin %>', 'toolkit')
      .replaceAll('<%= command.id %>', name),
  );
}
