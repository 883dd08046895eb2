import { counted } from '../../../../../core/kernel/text.ts';
import { isError, isWarning } from '../../error-lines.ts';
import type { Filter, Omitted } from '../../filter.ts';
import { untagged } from '../line-start.ts';
import { logsOfPassingGoTests } from './go-logs.ts';
import * as shape from './lines.ts';

/** Whoever runs fewer wants to see them by name. */
const FEWEST = 4;

const TEST = 'passing test';
const FILE = 'passing test file';
const LOG = 'test log line';
const RUNNER = 'runner line';

type Kind = typeof TEST | typeof FILE | typeof LOG | 'package' | 'untested' | 'started' | 'filler' | undefined;

const NOUNS: Partial<Record<string, string>> = {
  package: 'package line',
  untested: 'package line',
  started: RUNNER,
  filler: RUNNER,
};

const RSPEC_SUMMARY = /^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?/;

function kindOf(line: string, summarised: () => boolean): Kind {
  if (line.length < 4 || line.length > 1000) return undefined;
  if (shape.STARTED.test(line)) return 'started';
  if (shape.PASSED_PACKAGE.test(line)) return 'package';
  if (shape.EMPTY_PACKAGE.test(line)) return 'untested';
  if (shape.PASSED.test(line)) return TEST;
  if (shape.TICKED.test(line)) return shape.TEST_TRAIT.test(line) || summarised() ? TEST : undefined;
  if (shape.PASSED_FILE.test(line)) return FILE;
  return undefined;
}

/** TAP may follow a passing test with a block of YAML. */
function markTapDetails(lines: readonly string[], kinds: Kind[]): void {
  for (let at = 1; at < lines.length; at++) {
    if (kinds[at - 1] !== TEST || lines[at]?.trim() !== '---') continue;
    const length = lines.slice(at, at + 6).findIndex((line) => line.trim() === '...') + 1;
    kinds.fill('filler', at, at + length);
  }
}

function markPytest(lines: readonly string[], kinds: Kind[]): void {
  if (!lines.some((line) => line.includes(' test session starts '))) return;
  const parallel = lines.some((line) => line.startsWith('[gw'));
  for (const [at, line] of lines.entries()) {
    if (shape.PREAMBLE.test(line) || (parallel && /^[^\s:]+\.py::\S+ ?$/.test(line))) kinds[at] ??= 'filler';
  }
}

/** A test that started and has no outcome is the one that hangs, so it stays. */
function markGradle(lines: readonly string[], kinds: Kind[]): void {
  const passed = new Set(lines.filter((_, at) => kinds[at] === TEST));
  for (const [at, line] of lines.entries()) {
    if (line.endsWith(' STARTED') && passed.has(line.replace(/STARTED$/, 'PASSED'))) kinds[at] ??= 'filler';
  }
}

/** RSpec's documentation format marks only what did not pass, so its outline is found from the line that ends it. */
function markRspec(lines: readonly string[], kinds: Kind[]): void {
  const summary = RSPEC_SUMMARY.exec(lines.find((line) => RSPEC_SUMMARY.test(line)) ?? '');
  if (!summary) return;
  const end = lines.findIndex((line) => /^(?:Failures:|Pending:|Finished in )/.test(line));
  const depthOf = (line = ''): number => Math.max(0, line.search(/\S/));
  const leaves = new Map<number, string>();
  for (let at = end - 1; at >= 0; at--) {
    const line = lines[at] ?? '';
    const isGroup = depthOf(lines[at + 1]) > depthOf(line);
    if (line === '' || isGroup) continue;
    if (depthOf(line) === 0) break;
    if (!/\((?:FAILED - \d|PENDING)/.test(line)) leaves.set(at, line);
  }
  // What an example prints looks like an example, and shows only in the count.
  const [, examples, failures, pending = 0] = summary;
  const hasPrints = leaves.size > Number(examples) - Number(failures) - Number(pending);
  for (const [at, line] of leaves) if (!hasPrints || !(isError(line) || isWarning(line))) kinds[at] = TEST;
}

export const passingTests: Filter = {
  name: 'passing-tests',
  summary: 'tests, files and packages that passed',
  reads: ['output', 'status'],
  apply(lines) {
    if (lines.length < FEWEST) return undefined;
    let hasSummary: boolean | undefined;
    const summarised = (): boolean => {
      hasSummary ??= lines.some((line) => shape.SUMMARY.test(untagged(line)));
      return hasSummary;
    };
    const kinds = lines.map((line) => kindOf(untagged(line), summarised));
    if (!kinds.some(Boolean) && !lines.some((line) => RSPEC_SUMMARY.test(line))) return undefined;
    for (const mark of [markTapDetails, markPytest, markGradle, markRspec]) mark(lines, kinds);
    for (const at of logsOfPassingGoTests(lines)) kinds[at] ??= LOG;
    const count = (...wanted: Kind[]): number => kinds.filter((kind) => wanted.includes(kind)).length;
    const spared = new Set<Kind>([undefined]);
    if (count(TEST, FILE) < FEWEST) spared.add(TEST).add(FILE);
    const packages = count('package');
    if (packages < FEWEST - 1) spared.add('package');

    const kept: string[] = [];
    const omitted: Omitted = {};
    let firstPackageAt = -1;
    for (const [at, line] of lines.entries()) {
      const kind = kinds[at];
      const namesWhatFollows = kind === 'started' && kinds[at + 1] === undefined;
      const gapAfterDropped = line === '' && kept.at(-1) === '' && at < lines.length - 1;
      if ((spared.has(kind) || namesWhatFollows) && !gapAfterDropped) kept.push(line);
      else if (kind) {
        const noun = NOUNS[kind] ?? kind;
        omitted[noun] = (omitted[noun] ?? 0) + 1;
        if (kind === 'package' && firstPackageAt === -1) firstPackageAt = kept.length;
      }
    }
    // The lines that announce a test are a part of it.
    if (omitted[TEST] || omitted[FILE]) delete omitted[RUNNER];
    // Go prints no summary, so nothing else would show where the run was and that it passed.
    if (firstPackageAt !== -1) kept.splice(firstPackageAt, 0, `[${counted(packages, 'package')} ok]`);
    return { lines: kept, omitted };
  },
};
