import { isError } from '../error-lines.ts';
import type { Filter } from '../filter.ts';

const ESCAPE = /\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|[()][0-9A-B]|[78=>])/g;
/** Moving to the first column starts a new frame, as a carriage return does. */
const LINE_START = /\x1b\[[01]?G/g;
const BAR = /\[[=#>. -]{8,100}\]|[█░▏▎▍▌▋▊▉━#]{4}/;
const FRACTION = /\d\/\d/;
const COUNTER =
  /^(?:remote: )?[A-Z][a-z]+(?: [a-z]+){0,3}(?::|\.\.\.) {1,3}\d{1,3}%|^Progress(?: \(\d\))?: |^[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] /;

export function withoutEscapes(line: string): string {
  return line.includes('\x1b') ? line.replace(ESCAPE, '') : line;
}

export const escapes: Filter = {
  name: 'escapes',
  summary: 'colours and cursor movements',
  reads: ['output', 'status'],
  apply(lines) {
    if (!lines.some((line) => line.includes('\x1b'))) return undefined;
    let count = 0;
    const drop = (): string => {
      count++;
      return '';
    };
    const plain = lines.map((line) => line.replace(LINE_START, '\r').replace(ESCAPE, drop));
    return { lines: plain, omitted: { 'terminal escape': count } };
  },
};

/** What is left of a progress line without its moving parts. Two bars with other labels are two results. */
function labelOf(line: string): string | undefined {
  if (line.length < 8 || line.length > 300) return undefined;
  if (!COUNTER.test(line) && !((line.includes('%') || FRACTION.test(line)) && BAR.test(line))) return undefined;
  return /^[A-Za-z:./_ -]*/.exec(line)?.[0].trim();
}

export const progress: Filter = {
  name: 'progress',
  summary: 'progress lines that a later one overtakes',
  reads: ['output', 'status'],
  apply(lines) {
    if (!lines.some((line) => line.includes('\r') || labelOf(line) !== undefined)) return undefined;
    let count = 0;
    const shown: string[] = [];
    let lastLabel: string | undefined;
    for (const line of lines) {
      const frames = line.includes('\r') ? line.split('\r').filter((frame) => frame.trim() !== '') : undefined;
      const last = frames ? (frames.pop() ?? '') : line;
      for (const frame of frames ?? []) {
        if (isError(frame)) shown.push(frame);
        else count++;
      }
      const label = labelOf(last);
      if (label !== undefined && label === lastLabel && !isError(shown.at(-1) ?? '')) {
        shown.pop();
        count++;
      }
      shown.push(last);
      lastLabel = label;
    }
    return { lines: shown, omitted: { 'progress line': count } };
  },
};
