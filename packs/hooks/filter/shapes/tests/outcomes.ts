import { sum } from '../../../../../core/sum.ts';
import * as shape from './lines.ts';

export type Passed = 'passing test' | 'passing test file' | 'passing package';

const TEST = 'passing test';
const TEST_FILE = /[._](?:test|spec)\.\w+(?::\d+)* [>›] /;
const TAP_PLAN = /^(?:1\.\.\d+$|TAP version )/;
const RSPEC_SUMMARY = /^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?/;
const PASSES = /(\d+) (?:tests? )?pass(?:ed|ing)|^ℹ (?:pass|suites) (\d+)/;

function outcomeOf(line: string): Passed | undefined {
  if (line.length < 4 || line.length > 1000) return undefined;
  if (shape.PASSED_PACKAGE.test(line)) return 'passing package';
  if (shape.PASSED_FILE.test(line)) return 'passing test file';
  if (shape.PASSED.test(line)) return TEST;
  return shape.TICKED.test(line) && TEST_FILE.test(line) && !shape.REMARK.test(line) ? TEST : undefined;
}

const placesOf = (lines: readonly string[], pattern: RegExp): number[] =>
  [...lines.keys()].filter((at) => pattern.test(lines[at] ?? ''));

/** `ok 200` may be a status. TAP has a plan, or at least counts up by one. */
function passedInTap(lines: readonly string[]): number[] {
  const places = placesOf(lines, shape.TAP_RESULT);
  const numbers = places.map((at) => Number(shape.TAP_RESULT.exec(lines[at] ?? '')?.[2]));
  const steps = numbers.filter((number, n) => number + 1 === numbers[n + 1]).length;
  const countsUp = steps >= Math.max(3, (numbers.length - 1) * 0.9);
  if (!countsUp && !lines.some((line) => TAP_PLAN.test(line))) return [];
  return places.filter((at) => /^ *ok /.test(lines[at] ?? ''));
}

/** Ticks with no file's name are tests only if a runner's summary below them counts as many passes. */
function passedByTicks(lines: readonly string[], outcomes: readonly (Passed | undefined)[]): number[] {
  const ticks = placesOf(lines, shape.TICKED).filter((at) => !outcomes[at] && /^ |ms\)$/.test(lines[at] ?? ''));
  if (ticks.length === 0) return [];
  const summaries = placesOf(lines, PASSES).filter((at) => shape.SUMMARY.test(lines[at] ?? ''));
  const ofTests = summaries.map((at) => lines[at] ?? '').filter((line) => !/Test (?:Files|Suites)/.test(line));
  const passes = sum(ofTests, (line) => Number(PASSES.exec(line)?.slice(1).join('')));
  const above = ticks.filter((at) => at < (summaries.at(-1) ?? 0) && !shape.REMARK.test(lines[at] ?? ''));
  return above.length <= passes ? above : [];
}

/** RSpec's outline marks only what did not pass. What an example prints looks like one, and shows only in the count. */
function passedInRspec(lines: readonly string[]): number[] {
  const summary = RSPEC_SUMMARY.exec(lines.find((line) => RSPEC_SUMMARY.test(line)) ?? '');
  if (!summary) return [];
  const end = lines.findIndex((line) => /^(?:Failures:|Pending:|Finished in )/.test(line));
  const depthOf = (line = ''): number => Math.max(0, line.search(/\S/));
  const leaves: number[] = [];
  for (let at = end - 1; at >= 0; at--) {
    const line = lines[at] ?? '';
    if (line === '' || depthOf(lines[at + 1]) > depthOf(line)) continue;
    if (depthOf(line) === 0) break;
    if (!/\((?:FAILED - \d|PENDING)/.test(line)) leaves.push(at);
  }
  const [, examples, failures, pending = 0] = summary;
  return leaves.length === Number(examples) - Number(failures) - Number(pending) ? leaves : [];
}

/** For each line, what it reports as passed, if it says that and nothing more. */
export function passesIn(lines: readonly string[]): (Passed | undefined)[] {
  const outcomes = lines.map(outcomeOf);
  for (const at of [...passedInTap(lines), ...passedByTicks(lines, outcomes), ...passedInRspec(lines)]) {
    if (!shape.REMARK.test(lines[at] ?? '')) outcomes[at] = TEST;
  }
  return outcomes;
}
