import { stepsOf } from '../command/steps.ts';
import type { FilteredCall } from '../filter.ts';
import { splitSections } from '../sections/split.ts';
import { withoutEscapes } from '../shapes/terminal.ts';
import type { FilterRule } from './compile.ts';

export interface ExampleResult {
  rule: string;
  file: string;
  /** Counted from 1. */
  example: number;
  /** Absent when the example passes. */
  failure?: string;
}

const linesOf = (text: string): string[] => text.trimEnd().split(/\r?\n/);

function failureOf(rule: FilterRule, { command, input, output }: FilterRule['examples'][number]): string | undefined {
  const call: FilteredCall = { kind: 'shell', name: '', subject: command };
  if (!rule.matches(call)) return `match does not fit the command ${JSON.stringify(command)}`;
  // As in a real result, file content is out of a rule's reach. An example may be as short as it likes.
  const got = splitSections(linesOf(input), stepsOf(call), { forRule: true }).flatMap(({ kind, lines }) =>
    rule.filter.reads.includes(kind) ? (rule.filter.apply(lines.map(withoutEscapes), call)?.lines ?? lines) : lines,
  );
  const [actual, expected] = [linesOf(got.join('\n')), linesOf(output)];
  const at = [...expected, undefined].findIndex((line, i) => line !== actual[i]);
  const shown = (line: string | undefined): string => (line === undefined ? 'the end' : JSON.stringify(line));
  return at === -1 ? undefined : `at line ${at + 1}, expected ${shown(expected[at])} and got ${shown(actual[at])}`;
}

export function tryExamples(rules: readonly FilterRule[]): ExampleResult[] {
  return rules.flatMap((rule) =>
    rule.examples.map((example, at) => ({
      rule: rule.name,
      file: rule.file,
      example: at + 1,
      failure: failureOf(rule, example),
    })),
  );
}
