import { gapMark, type LineFilter, type Omitted, type ShortenedLines } from '../../filter.ts';
import { untagged } from '../line-start.ts';
import { GO_JSON_ECHO, isRunnerLine } from './lines.ts';
import { type Passed, passesIn } from './outcomes.ts';
import { type Announced, announcedTests } from './starts.ts';

/** Whoever runs fewer wants to see them by name. */
const FEWEST = 4;
const RUNNER = 'runner line';
const DURATION = /(\d+(?:\.\d+)?) ?(ms|s|sec)(?:\)?$|\])/;
/** A test that takes a second, and this many times as long as nine in ten do, is news. */
const SLOW = 10;
const TAP_DETAILS = /^ *---\n(?: *(?:duration_ms: [\d.]+|type: '\w+')\n)+ *\.\.\.$/m;

/** What each line is, if it can go. */
type Noise = (Passed | typeof RUNNER | undefined)[];

function spareSlowTests(lines: readonly string[], noise: Noise): void {
  const times = lines.map((line, at) => {
    const [, figure, unit] =
      (noise[at] === 'passing test' && (DURATION.exec(line.slice(-20)) ?? DURATION.exec(line.slice(0, 30)))) || [];
    return Number(figure) * (unit === 'ms' ? 1 : 1000);
  });
  const known = Float64Array.from(times.filter((time) => time >= 0)).sort();
  const slow = Math.max(1000, SLOW * (known[Math.floor((known.length - 1) * 0.9)] ?? 0));
  for (const [at, time] of times.entries()) if (time >= slow) noise[at] = undefined;
}

/** An outcome names the test that the indented lines below it are about. Go names a package only after its tests. */
function spareOwnersOfOutput(lines: readonly string[], noise: Noise, starts: ReadonlySet<number>): void {
  for (const [at, line] of lines.entries()) {
    if (!noise[at]) continue;
    const next = lines[at + 1] ?? '';
    const isIndented = next.search(/\S/) > line.search(/\S/);
    const hasDetail = isIndented && !noise[at + 1] && !starts.has(at + 1) && !isRunnerLine(next);
    if (hasDetail || (noise[at] === 'passing package' && lines[at - 1] === 'PASS')) noise[at] = undefined;
  }
}

/** Node follows each passing test with a block of YAML. */
function markTapDetails(lines: readonly string[], noise: Noise): void {
  for (let at = 1; at < lines.length; at++) {
    if (noise[at - 1] !== 'passing test' || lines[at]?.trim() !== '---') continue;
    const block = TAP_DETAILS.exec(lines.slice(at, at + 4).join('\n'));
    if (block?.index === 0) noise.fill(RUNNER, at, at + block[0].split('\n').length);
  }
}

/** A start goes only with a plain pass. One that names what the test printed stays, and then so does the pass. */
function markStarts(
  lines: readonly string[],
  noise: Noise,
  tests: readonly Announced[],
  starts: ReadonlySet<number>,
): void {
  const ends = new Set(tests.map(({ end }) => end));
  const isPrinted = (at: number): boolean =>
    !noise[at] && !starts.has(at) && !ends.has(at) && !isRunnerLine(lines[at] ?? '');
  const isFollowedByOutput = (at: number): boolean => isPrinted(lines[at + 1] === '' ? at + 2 : at + 1);
  const printing = new Set(tests.filter((test) => test.starts.some(isFollowedByOutput)));
  for (const test of tests) {
    if (test.end === undefined || !noise[test.end]) continue;
    if (printing.has(test)) noise[test.end] = undefined;
    else for (const at of test.starts) noise[at] = RUNNER;
  }
}

function withGaps(lines: readonly string[], noise: Noise): ShortenedLines {
  const kept: string[] = [];
  const omitted: Omitted = {};
  for (let at = 0; at < lines.length; ) {
    const start = at++;
    const gap: Omitted = {};
    if (noise[start]) while (noise[at] || (lines[at] === '' && noise[at + 1])) at++;
    for (const noun of noise.slice(start, at)) if (noun && noun !== RUNNER) gap[noun] = (gap[noun] ?? 0) + 1;
    // The lines that announce a test are a part of it, and are counted only where they stand apart.
    const hasPasses = Object.keys(gap).length > 0;
    const mark = noise[start] && gapMark(hasPasses ? gap : { [RUNNER]: at - start });
    kept.push(mark ?? lines[start] ?? '');
    for (const [noun, count] of Object.entries(gap)) omitted[noun] = (omitted[noun] ?? 0) + count;
  }
  return { lines: kept, omitted };
}

export const passingTests: LineFilter = {
  name: 'passing-tests',
  summary: 'tests, files and packages that passed with nothing more to say',
  reads: ['output', 'status'],
  apply(tagged) {
    const lines = tagged.map(untagged);
    const noise: Noise = passesIn(lines);
    if (noise.filter(Boolean).length < FEWEST) return undefined;
    for (const [at, line] of lines.entries()) if (GO_JSON_ECHO.test(line)) noise[at] = RUNNER;
    spareSlowTests(lines, noise);
    markTapDetails(lines, noise);
    const tests = announcedTests(tagged);
    const starts = new Set(tests.flatMap((test) => test.starts));
    spareOwnersOfOutput(lines, noise, starts);
    markStarts(lines, noise, tests, starts);
    return withGaps(tagged, noise);
  },
};
