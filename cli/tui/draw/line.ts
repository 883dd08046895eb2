import stringWidth from 'fast-string-width';
import { printable } from '../../views/text.ts';

export type Tone = 'strong' | 'dim' | 'accent' | 'good' | 'warn' | 'bad' | 'chosen';

export interface StyledText {
  text: string;
  tone?: Tone;
}

export type ScreenLine = StyledText[];

export interface Size {
  width: number;
  height: number;
}

const graphemes = new Intl.Segmenter();
/** Each of these is one cell wide, so text that has no other needs no measuring. */
const NARROW = /^[\x20-\x7e·…←↑→↓›─━╸│▁-█]*$/;
/** Bounds the work on a cell with a tower of combining marks. */
const MOST_UNITS_PER_CELL = 8;

export const span = (text: string, tone?: Tone): StyledText => ({ text, tone });
export const dim = (text: string): StyledText => span(text, 'dim');
export const rule = (width: number): ScreenLine => [dim('─'.repeat(Math.max(0, width)))];

const oneLine = (text: string): string => printable(text).replace(/[\t\n\u2028\u2029]/g, ' ');
const cellsOf = (text: string): number => (NARROW.test(text) ? text.length : stringWidth(text));

export function widthOf(line: ScreenLine): number {
  return line.reduce((cells, { text }) => cells + cellsOf(oneLine(text)), 0);
}

/** The longest start of `text` that takes at most `width` cells. */
function startOf(text: string, width: number): string {
  if (NARROW.test(text)) return text.slice(0, width);
  let [start, cells] = ['', 0];
  for (const { segment } of graphemes.segment(text)) {
    cells += cellsOf(segment);
    if (cells > width) break;
    start += segment;
  }
  return start;
}

/** Exactly `width` cells with no control character. Every line passes through here on its way to the terminal. */
export function fit(line: ScreenLine, width: number): ScreenLine {
  const safe = line.map(({ text, tone }) => span(oneLine(text.slice(0, (width + 1) * MOST_UNITS_PER_CELL)), tone));
  const spare = width - widthOf(safe);
  if (spare >= 0) return spare === 0 ? safe : [...safe, span(' '.repeat(spare))];
  const kept: ScreenLine = [];
  let room = width - 1;
  for (const { text, tone } of safe) {
    const start = startOf(text, Math.max(0, room));
    room -= cellsOf(start);
    if (start === text) kept.push(span(text, tone));
    else return width > 0 ? [...kept, span(`${start}…${' '.repeat(room)}`, tone)] : [];
  }
  return kept;
}

export const cell = (text: string, width: number, tone?: Tone): ScreenLine => fit([span(text, tone)], width);

/** `left` is cut where the two do not both fit. */
export function apart(left: ScreenLine, right: ScreenLine, width: number): ScreenLine {
  return [...fit(left, Math.max(0, width - widthOf(right) - 1)), span(' '), ...right];
}

export function beside(
  left: readonly ScreenLine[],
  right: readonly ScreenLine[],
  width: number,
  gap = span('   '),
): ScreenLine[] {
  const half = halfOf(width);
  return Array.from({ length: Math.max(left.length, right.length) }, (_, at) => [
    ...fit(left[at] ?? [], half),
    gap,
    ...fit(right[at] ?? [], width - half - 3),
  ]);
}

/** The width of the left side of `beside`. */
export const halfOf = (width: number): number => Math.floor((width - 3) / 2);

/** Breaks at spaces, and inside a word that is wider than a line. `lead` starts the first line and indents the rest. */
export function paragraph(text: string, width: number, tone?: Tone, lead: ScreenLine = []): ScreenLine[] {
  const indent = widthOf(lead);
  const room = Math.max(2, width - indent);
  const rows: string[] = [];
  for (const part of text.split('\n')) {
    let rest = oneLine(part);
    do {
      const start = startOf(rest, room) || rest.slice(0, 1);
      const space = start === rest ? -1 : rest.lastIndexOf(' ', start.length);
      const end = space > 0 ? space : start.length;
      rows.push(rest.slice(0, end));
      rest = rest.slice(end).trimStart();
    } while (rest);
  }
  return rows.map((row, at) => [...(at === 0 ? lead : [span(' '.repeat(indent))]), span(row, tone)]);
}
