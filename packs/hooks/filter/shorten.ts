import { headAndTail } from './head-and-tail.ts';
import { passingTests } from './passing-tests.ts';
import { repeats } from './repeats.ts';
import { escapes, progress } from './terminal.ts';

const filters = [escapes, progress, passingTests, repeats, headAndTail];

export function shorten(output: string, maxBytes: number): { text: string; fired: string[]; omitted: string[] } {
  let lines = output.split('\n');
  const fired: string[] = [];
  const omitted: string[] = [];
  for (const filter of filters) {
    const result = filter.apply(lines, maxBytes);
    if (!result) continue;
    lines = result.lines;
    fired.push(filter.name);
    omitted.push(result.omitted);
  }
  return { text: lines.join('\n'), fired, omitted };
}
