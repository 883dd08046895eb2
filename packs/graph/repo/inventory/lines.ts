import { linesOf } from '../../files/text.ts';
import type { CommentSyntax } from '../../syntax/comments.ts';

export interface LineCounts {
  code: number;
  comment: number;
  blank: number;
}

const scanners = new Map<CommentSyntax, RegExp>();

/** A line with any code is code, and an empty line is blank even inside a comment. */
export function countLines(text: string, commentSyntax: CommentSyntax): LineCounts {
  const filled = (lines: string[]): number => lines.filter((line) => /\S/.test(line)).length;
  const lines = linesOf(text);
  const written = filled(lines);
  const code = commentSyntax.comments.length === 0 ? written : filled(withoutComments(text, commentSyntax).split('\n'));
  return { code, comment: written - code, blank: lines.length - written };
}

function withoutComments(text: string, commentSyntax: CommentSyntax): string {
  const either = (patterns: readonly RegExp[]): string => patterns.map(({ source }) => source).join('|');
  const scanner =
    scanners.get(commentSyntax) ??
    new RegExp(
      [`(${either(commentSyntax.comments)})`, ...commentSyntax.literals.map(({ source }) => source)].join('|'),
      'g',
    );
  scanners.set(commentSyntax, scanner);
  return text.replace(scanner, (found, comment) => (comment === undefined ? found : found.replace(/[^\n]+/g, '')));
}
