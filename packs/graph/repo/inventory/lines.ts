import { linesOf } from '../../files/text.ts';
import type { Lexis } from '../../syntax/lexis.ts';

export interface LineCounts {
  code: number;
  comment: number;
  blank: number;
}

const scanners = new Map<Lexis, RegExp>();

/** A line with any code is code, and an empty line is blank even inside a comment. */
export function countLines(text: string, lexis: Lexis): LineCounts {
  const filled = (lines: string[]): number => lines.filter((line) => /\S/.test(line)).length;
  const lines = linesOf(text);
  const written = filled(lines);
  const code = lexis.comments.length === 0 ? written : filled(withoutComments(text, lexis).split('\n'));
  return { code, comment: written - code, blank: lines.length - written };
}

function withoutComments(text: string, lexis: Lexis): string {
  const either = (patterns: readonly RegExp[]): string => patterns.map(({ source }) => source).join('|');
  const scanner =
    scanners.get(lexis) ??
    new RegExp([`(${either(lexis.comments)})`, ...lexis.literals.map(({ source }) => source)].join('|'), 'g');
  scanners.set(lexis, scanner);
  return text.replace(scanner, (found, comment) => (comment === undefined ? found : found.replace(/[^\n]+/g, '')));
}
