/** Enough of a language to tell comments from code without parsing it. No pattern may have flags or numbered groups. */
export interface CommentSyntax {
  comments: readonly RegExp[];
  /** What may hold a comment's mark and still be code. */
  literals: readonly RegExp[];
}

// The closing marks are optional, so that text which never closes one is still read in a single pass.
export const SLASH_LINE: RegExp = /\/\/[^\n]*/;
export const SLASH_BLOCK: RegExp = /\/\*[\s\S]*?(?:\*\/|$)/;
export const HASH_LINE: RegExp = /#[^\n]*/;
export const DOUBLE_QUOTED: RegExp = /"[^"\\\n]*(?:\\[\s\S][^"\\\n]*){0,9999}"?/;
export const SINGLE_QUOTED: RegExp = /'[^'\\\n]*(?:\\[\s\S][^'\\\n]*){0,9999}'?/;
export const TRIPLE_QUOTED: RegExp = /"""[\s\S]*?(?:"""|$)/;
export const CHARACTER: RegExp = /'(?:\\[^\n][^'\n]{0,9}|[^'\\\n])'/;

/** Its word is in capitals or in quotes, which tells it from a shift. */
export const HERE_DOCUMENT: RegExp =
  /<<(?<![\d)] ?<<)<?[-~]?(?:['"]|\\|(?=[A-Z_]{2})| ['"]?(?=EO[A-Z]\b))(?<word>[A-Za-z_]\w*)[\s\S]*?(?:\n[ \t]*\k<word>\b|$)/;

/** A block comment that may hold others, five deep. The marks are patterns. */
export function nestedBlock(open: string, close: string, depth = 5): RegExp {
  const inner = depth > 1 ? `${nestedBlock(open, close, depth - 1).source}|` : '';
  return new RegExp(`${open}(?:${inner}[\\s\\S])*?(?:${close}|$)`);
}

export const NESTED_SLASH_COMMENTS: readonly RegExp[] = [SLASH_LINE, nestedBlock('/\\*', '\\*/')];

export const C_COMMENT_SYNTAX: CommentSyntax = {
  comments: [SLASH_LINE, SLASH_BLOCK],
  literals: [TRIPLE_QUOTED, DOUBLE_QUOTED, CHARACTER],
};
