/** Enough of a language to tell comments from code without parsing it. No pattern may have flags or numbered groups. */
export interface Lexis {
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

export const C_LEXIS: Lexis = {
  comments: [SLASH_LINE, SLASH_BLOCK],
  literals: [TRIPLE_QUOTED, DOUBLE_QUOTED, CHARACTER],
};
