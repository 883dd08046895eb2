import { printable } from '../cli/views/text.ts';
import type { Options } from './options.ts';
import { CHECKS, type TargetReport } from './verdict.ts';

/** Why the exit code is 1. Empty if it is 0. */
export function objections(reports: readonly TargetReport[], { required, excused }: Options): string[] {
  return reports.flatMap(({ target, checks }) =>
    CHECKS.flatMap((name) => {
      const { verdict } = checks[name];
      const needed = required.some((one) => one === target) && !excused.includes(name);
      return verdict === 'fail' || (verdict === 'inconclusive' && needed) ? `${target} ${name}: ${verdict}` : [];
    }),
  );
}

export function detailLines({ target, verdict, checks }: TargetReport): string[] {
  const lines = CHECKS.flatMap((name) => [
    `  ${name}: ${checks[name].verdict} (${checks[name].how})`,
    ...checks[name].details.map((detail) => `    ${printable(detail)}`),
  ]);
  return [`${target}: ${verdict}`, ...lines, ''];
}

export function tableLines(reports: readonly TargetReport[]): string[] {
  const rows = [
    ['target', ...CHECKS, 'how it ran'],
    ...reports.map(({ target, checks }) => [target, ...CHECKS.map((name) => checks[name].verdict), checks.runs.how]),
  ];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(width(column)))
      .join('  ')
      .trimEnd(),
  );
}
