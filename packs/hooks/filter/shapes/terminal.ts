import { isError } from '../error-lines.ts';
import type { LineFilter } from '../filter.ts';

const ESCAPE = /\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|[()][0-9A-B]|[78=>])/g;
/** Moving to the first column starts a new frame, as a carriage return does. */
const LINE_START = /\x1b\[[01]?G/g;
/** Moving along the line parts two values, as a space does. */
const ALONG = /\x1b\[\d{0,4}[CG]/g;
const RED = /\x1b\[(?:\d{1,2};)?(?:31|41|91)(?:;\d{1,2})?m/;
const GREEN = /\x1b\[(?:\d{1,2};)?(?:32|42|92)(?:;\d{1,2})?m/;
const RESETS = '(?:\\x1b\\[\\d{0,2}m){0,3}';
/** Old text and new text side by side, with nothing but colour between them. */
const WORD_DIFF = new RegExp(
  `${RED.source}[^\\x1b]{0,200}\\w${RESETS}${GREEN.source}\\w|${GREEN.source}[^\\x1b]{0,200}\\w${RESETS}${RED.source}\\w`,
);
const SIDE = /^\s*(?:E +)?([-+]|(?:expected|received|actual|got|want|left|right) ?:)\s*(\S.*)/i;
const TWICE_QUOTED = /(['"])([^'"]{1,200})\1[^'"]{1,40}\1\2\1/;

export function withoutEscapes(line: string): string {
  return line.includes('\x1b') ? line.replace(ESCAPE, '') : line;
}

/** The places of the two sides of a comparison that differ in nothing but their escapes. */
function sidesThatWouldMatch(plain: readonly string[]): Set<number> {
  const places = new Set<number>();
  const sides = new Map<string, { side: string; at: number }>();
  for (const [at, line] of plain.entries()) {
    const [, side, value] = SIDE.exec(line) ?? [];
    if (!side || !value) continue;
    const other = sides.get(value);
    if (other && other.side !== side) places.add(other.at).add(at);
    sides.set(value, { side, at });
  }
  return places;
}

/** As in a list of services, where a red name beside green ones is all that says which is down. */
function isOnlyRed(lines: readonly string[], plain: readonly string[], at: number): boolean {
  const [line = '', text = ''] = [lines[at], plain[at]];
  if (!RED.test(line) || GREEN.test(line) || SIDE.test(text)) return false;
  const symbolsOf = (one = ''): string => one.replace(/[\w\s./-]/g, '');
  const isGreenTwin = (other: number): boolean =>
    GREEN.test(lines[other] ?? '') && symbolsOf(plain[other]) === symbolsOf(text);
  return (isGreenTwin(at - 1) || isGreenTwin(at + 1)) && !isError(text.replaceAll('●', ''));
}

export const escapes: LineFilter = {
  name: 'escapes',
  summary: 'colours and cursor movements, except where only a colour tells two things apart',
  reads: ['output', 'status', 'expectation'],
  apply(lines) {
    if (!lines.some((line) => line.includes('\x1b'))) return undefined;
    const plain = lines.map((line) => withoutEscapes(line.replace(LINE_START, '\r').replace(ALONG, ' ')));
    const compared = sidesThatWouldMatch(plain);
    let count = 0;
    const shown = lines.map((line, at) => {
      const text = plain[at] ?? '';
      if (text === line || compared.has(at) || WORD_DIFF.test(line) || isOnlyRed(lines, plain, at)) return line;
      if (TWICE_QUOTED.test(text) && !TWICE_QUOTED.test(line) && isError(text)) return line;
      count += line.match(ESCAPE)?.length ?? 0;
      return text;
    });
    return { lines: shown, omitted: { 'terminal escape': count } };
  },
};
