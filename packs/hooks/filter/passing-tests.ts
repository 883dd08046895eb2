import { counted } from '../../../core/kernel/text.ts';
import type { Filter } from './filter.ts';

const PASSED = /^\s{0,40}(?:[✓✔√] |--- PASS: |PASS |ok \d+ |test \S+ \.\.\. ok$|\S+::\S+ PASSED\b)/;
const STARTED = /^=== (?:RUN|PAUSE|CONT) /;
const FEW = 5;

export const passingTests: Filter = {
  name: 'passing-tests',
  apply(lines) {
    const passed = lines.filter((line) => PASSED.test(line)).length;
    if (passed < FEW) return undefined;
    const kept = lines.filter((line) => !PASSED.test(line) && !STARTED.test(line));
    return { lines: kept, omitted: counted(passed, 'passing test') };
  },
};
