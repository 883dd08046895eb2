// Agents write patterns for ripgrep. RE2, which matches them here, reads nearly the same syntax: this is the difference.

const WORD = String.raw`\p{L}\p{M}\p{Nd}\p{Pc}`;
const SPACE = String.raw`\s\v\x{85}\p{Z}`;

/** ripgrep's classes know all of Unicode, and RE2's only ASCII. Each line is matched alone, so its ends are the text's. */
const ALONE: Readonly<Record<string, string>> = {
  '\\w': `[${WORD}]`,
  '\\W': `[^${WORD}]`,
  '\\s': `[${SPACE}]`,
  '\\S': `[^${SPACE}]`,
  '\\d': '\\p{Nd}',
  '\\D': '\\P{Nd}',
  '\\A': '^',
  '\\z': '$',
};
const IN_CLASS: Readonly<Record<string, string>> = { '\\w': WORD, '\\s': SPACE, '\\d': '\\p{Nd}', '\\D': '\\P{Nd}' };

const ESCAPE = String.raw`\\(?:[pPxuU]\{[^}]*\}|[pP].|x\p{AHex}{2}|u\p{AHex}{4}|U\p{AHex}{8}|b\{(?:start|end)(?:-half)?\}|.)`;
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\{\d+(?:,\d*)?\}|\(\?(?:P?<\w+>|[a-zA-Z-]*[:)])|.`,
  'gsu',
);
const CLASS_TOKEN = new RegExp(String.raw`${ESCAPE}|\[:\^?\w+:\]|&&|--|~~|.`, 'gsu');
const BOUNDARY = /^\\(?:b|<|>)/;
const IN_WORD = /^(?:\\w|\\p\{?L.*|[\p{L}\p{N}_])$/u;
/** On a pattern's shape: a word's character comes first, or last, in whichever branch of a group. */
const STARTS_WITH_WORD = /^(?:w|\(w(?!\?)[^()|]*(?:\|w(?!\?)[^()|]*)*\))(?!\?)/;
const ENDS_WITH_WORD = /(?:w|\([^()|]*w\+?(?:\|[^()|]*w\+?)*\))\+?$/;

export interface Translated {
  source: string;
  /** Whether a letter that stands for itself is upper case, which is how ripgrep's smart case decides. */
  hasUpperCase: boolean;
  /** As in `a || b`, which as a pattern would match every line. */
  hasEmptyBranch: boolean;
}

/** Throws for what RE2 would read in another way than ripgrep, and not refuse by itself. */
export function fromRipgrep(pattern: string): Translated {
  const tokens = pattern.match(TOKEN) ?? [];
  const shape = tokens.map(shapeOf).join('');
  let depth = 0;
  // The same, with the bars between the pattern's own branches told from those in groups.
  const branches = shape.replace(/[()|]/g, (mark) => {
    depth += Number(mark === '(') - Number(mark === ')');
    return mark === '|' && depth === 0 ? '/' : mark;
  });
  const translated = tokens.map((token, at) => {
    if (token === '\\n') throw new Error('each line is matched alone, so \\n cannot match');
    if (BOUNDARY.test(token)) return boundaryBetween(branches.slice(0, at), branches.slice(at + 1));
    if (token.length > 1 && token.startsWith('[')) return translatedClass(token);
    return ALONE[token] ?? codePoint(token);
  });
  const literals = tokens.filter((token) => !token.startsWith('(')).join('');
  return {
    source: translated.join(''),
    hasUpperCase: /\p{Lu}/u.test(literals.replace(new RegExp(ESCAPE, 'gu'), '')),
    hasEmptyBranch: branches.split('/').includes(''),
  };
}

/** One character for a token: `w` in a word, `+` once or more, `?` maybe never, `f` flags, a bracket, a bar, or `x`. */
function shapeOf(token: string): string {
  if (IN_WORD.test(token)) return 'w';
  if (/^(?:[?*]|\{0\b.*\})$/.test(token)) return '?';
  if (/^(?:\+|\{\d.*\})$/.test(token)) return '+';
  if (token.startsWith('(')) return token.endsWith(')') ? 'f' : '(';
  return token === ')' || token === '|' ? token : 'x';
}

function codePoint(token: string): string {
  return token.replace(/^\\[uU]\{?(\p{AHex}+)\}?$/u, '\\x{$1}');
}

function translatedClass(whole: string): string {
  const [, negation = '', body = ''] = /^\[(\^?)(.*)\]$/s.exec(whole) ?? [];
  const parts = body.match(CLASS_TOKEN) ?? [];
  if (parts.some((part) => /^(?:\[|&&|--|~~)$/.test(part)))
    throw new Error('a class inside a class, or joined to one by &&, -- or ~~, is not supported');
  return `[${negation}${parts.map((part) => IN_CLASS[part] ?? codePoint(part)).join('')}]`;
}

/**
 * RE2's `\b` does not count é or я as a letter. At either end of a pattern the character beside the word can be matched in its
 * place, which is exact. In the middle, that character belongs to the rest of the pattern.
 */
function boundaryBetween(before: string, after: string): string {
  if (/(?:^|\/)f*$/.test(before) && STARTS_WITH_WORD.test(after)) return `(?:^|[^${WORD}])`;
  return /^(?:$|\/)/.test(after) && ENDS_WITH_WORD.test(before) ? `(?:$|[^${WORD}])` : '\\b';
}
