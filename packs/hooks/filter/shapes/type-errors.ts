import { amount, type LineFilter, rewritingRuns, sizeOf } from '../filter.ts';

const ERROR = /^(\S[^\n]{0,300}?)(\(\d+,\d+\)): error (TS\d+): /;
/** Fewer read best as the compiler printed them. */
const FEWEST = 20;

interface Diagnostic {
  file: string;
  place: string;
  code: string;
  /** With the indented lines that explain it. */
  message: string;
}

function errorsIn(run: readonly string[]): Diagnostic[] {
  return run
    .join('\n')
    .split(/\n(?! )/)
    .map((text) => {
      const [head = '', file = '', place = '', code = ''] = ERROR.exec(text) ?? [];
      return { file, place, code, message: text.slice(head.length).replaceAll('\n', '\n  ') };
    });
}

const placesOf = (errors: readonly Diagnostic[]): string => errors.map(({ place }) => place).join(' ');

/** Shortest where a few files have many errors. */
function byFile(errors: readonly Diagnostic[]): string[] {
  return [...Map.groupBy(errors, ({ file, code }) => `${file}: error ${code}`)].flatMap(([heading, group]) => [
    `${heading} [${amount(group.length, 'time')}]`,
    ...[...Map.groupBy(group, ({ message }) => message)].map(([message, same]) => `  ${placesOf(same)}: ${message}`),
  ]);
}

/** For one mistake that shows in many files, where grouping by file saves little. */
function byMessage(errors: readonly Diagnostic[]): string[] {
  return [...Map.groupBy(errors, ({ code, message }) => `${code}: ${message}`)].flatMap(([heading, group]) => [
    `error ${heading} [${amount(group.length, 'time')}]`,
    ...[...Map.groupBy(group, ({ file }) => file)].map(([file, same]) => `  ${file}${placesOf(same)}`),
  ]);
}

export const typeErrors: LineFilter = {
  name: 'type-errors',
  summary: "the file, code and message that tsc's errors share, which are said once; each error's place stays",
  reads: ['output'],
  apply(lines) {
    let inError = false;
    const isOfError = (line: string): boolean => {
      inError = (line.includes('): error TS') && ERROR.test(line)) || (inError && line.startsWith('  '));
      return inError;
    };
    return rewritingRuns(lines, { noun: 'shared prefix', fewest: FEWEST }, isOfError, (run) => {
      const errors = errorsIn(run);
      if (errors.length < FEWEST) return undefined;
      const files = byFile(errors);
      const messages = sizeOf(files) * 2 > sizeOf(run) ? byMessage(errors) : files;
      const shorter = sizeOf(files) <= sizeOf(messages) ? files : messages;
      return { lines: shorter.join('\n').split('\n'), count: errors.length };
    });
  },
};
