import { withoutEscapes } from '../shapes/terminal.ts';

const HUNK_HEADER = /(@@@?) -\d+(?:,(\d+))?(?: -[\d,]+)? \+\d+(?:,(\d+))? @@/;
const FILE_HEADER = /^(?:diff --|index [0-9a-f]+[.,]|--- \S|\+\+\+ \S)/;
/** A task runner or a test framework may put this much before each line of a diff. */
const MAX_MARGIN = 60;

export function holdsHunk(text: string): boolean {
  return text.includes('@@ -') && HUNK_HEADER.test(text);
}

/** Returns a test that is given each line in turn, and says whether it is part of a unified diff. */
export function hunkTracker(): (line: string) => boolean {
  let margin = 0;
  let before = 0;
  let after = 0;
  return (raw) => {
    const line = withoutEscapes(raw);
    // Asked first, since the diff of a patch has lines that look like headers.
    const sign = line[margin] ?? ' ';
    if ((before > 0 || after > 0) && ' +-\\'.includes(sign)) {
      if (sign === ' ' || sign === '-') before--;
      if (sign === ' ' || sign === '+') after--;
      return true;
    }
    const header = line.includes('@@') ? HUNK_HEADER.exec(line) : null;
    if (header && header.index <= MAX_MARGIN && !line.slice(0, header.index).includes('"')) {
      margin = header.index;
      // The counts of a merge's combined diff do not add up line by line.
      [before, after] = header[1] === '@@@' ? [Infinity, Infinity] : [Number(header[2] ?? 1), Number(header[3] ?? 1)];
      return true;
    }
    before = after = 0;
    return FILE_HEADER.test(line) && !/^--- (?:PASS|FAIL|SKIP):/.test(line);
  };
}
