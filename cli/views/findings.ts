import type { DoctorFinding } from '../../engines/health/doctor/finding.ts';
import { paint, wrap } from './text.ts';

const MARKS = {
  pass: ['green', 'ok  '],
  warn: ['yellow', 'warn'],
  fail: ['red', 'FAIL'],
  inconclusive: ['dim', '?   '],
} as const;

export function findingLines(findings: readonly DoctorFinding[]): string[] {
  const indent = ' '.repeat(16);
  return findings.flatMap(({ area, verdict, message, fix, step }) => {
    const [colour, mark] = MARKS[verdict];
    const [first = '', ...rest] = wrap(message, indent);
    return [
      `  ${paint(colour, mark)} ${area.padEnd(9)}${first.trimStart()}`,
      ...rest,
      ...(fix ? [`${indent}Fix: ${fix}`] : []),
      ...(step ? wrap(step, indent) : []),
    ];
  });
}
