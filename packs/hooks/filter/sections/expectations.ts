import { untagged } from '../shapes/line-start.ts';
import { withoutEscapes } from '../shapes/terminal.ts';
import { type Section, sectionsBy } from './section.ts';

/** How test frameworks introduce what was wanted and what came. pytest starts each line of a failure with an E. */
const HEADING =
  /^\s*(?:[-+] (?:expected|received|actual|snapshot)\b|(?:expected|received|actual|got|want(?:ed)?|left|right|diff|but was|to equal|to be)(?: \w+){0,4} ?:(?:\s|$))|^E {2}|\([-+]\w+,? [-+]\w+\)/i;
const SIGNED = /^\s*([-+])(?![-+]{2})/;
const IN_DIFF = /^(?:[\s+?-]|E(?: |$))/;
/** What follows a diff: the place of the failure, or the next test. */
const AFTER_DIFF = /^\s*(?:(?:at|❯) .*:\d+|--- (?:PASS|FAIL|SKIP): |=== (?:RUN|CONT|NAME) )/;

const plain = (line: string): string => untagged(withoutEscapes(line));

export function holdsExpectation(text: string): boolean {
  return text.split('\n').some((line) => HEADING.test(plain(line)));
}

/** A value that starts below its heading may hold anything, so only a blank line ends it. */
function markAfterHeadings(lines: readonly string[], marks: Uint8Array): void {
  let state: 'outside' | 'diff' | 'value' = 'outside';
  for (const [at, line] of lines.entries()) {
    if (HEADING.test(line)) state = line.trimEnd().endsWith(':') ? 'value' : 'diff';
    else if (state === 'outside') continue;
    else if (line === '') state = 'diff';
    else if (AFTER_DIFF.test(line) || (state === 'diff' && !IN_DIFF.test(line))) state = 'outside';
    if (state !== 'outside') marks[at] = 1;
  }
}

/** A diff with no heading is a block that has lines of both signs. */
function markSignedBlocks(lines: readonly string[], marks: Uint8Array): void {
  let start = 0;
  const signs = new Set<string>();
  for (let at = 0; at <= lines.length; at++) {
    const line = lines[at] ?? '';
    if (IN_DIFF.test(line) && !AFTER_DIFF.test(line)) {
      const sign = SIGNED.exec(line)?.[1];
      if (sign) signs.add(sign);
      continue;
    }
    if (signs.size === 2) marks.fill(1, start, at);
    if (signs.size > 0) signs.clear();
    start = at + 1;
  }
}

/** Sets apart what a failed test compares. There a space, a repeat or a line that looks like noise is the finding. */
export function aroundExpectations(section: Section): Section[] {
  if (section.kind !== 'output' && section.kind !== 'status') return [section];
  const lines = section.lines.map(plain);
  const marks = new Uint8Array(lines.length);
  markAfterHeadings(lines, marks);
  markSignedBlocks(lines, marks);
  return marks.includes(1)
    ? sectionsBy(section.lines, (_, at) => (marks[at] ? 'expectation' : section.kind))
    : [section];
}
