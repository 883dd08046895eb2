import { counted } from '../../../core/kernel/text.ts';
import { MIN_SESSIONS } from '../../../engines/statistics.ts';
import type { BaselineComparison, MeasureName } from '../../../engines/usage/stats/baseline.ts';
import { dollars, fineDollars, tokens } from '../figures.ts';
import { type Sheet, sheetOf, table } from '../table.ts';
import { wrap } from '../text.ts';

const LABELS: Record<MeasureName, [label: string, format: (value: number) => string]> = {
  costPerRequest: ['Cost/request', fineDollars],
  costPerSession: ['Cost/session', dollars],
  inputPerRequest: ['Input/request', tokens],
  outputPerRequest: ['Output/request', tokens],
  requestsPerSession: ['Requests/session', (value) => value.toFixed(1)],
};

const signed = (share: number): string => `${share > 0 ? '+' : ''}${Math.round(share * 100)}%`;

export function comparisonLines({ baseline, sessions, tooSmall, measures }: BaselineComparison): string[] {
  const rows = measures.map(({ name, before, after, change, interval, verdict }) => {
    const [label, format] = LABELS[name];
    const figures = [before, after].map((value) => (value === 0 ? '-' : format(value)));
    return [
      label,
      ...figures,
      change === null ? '-' : signed(change),
      interval?.map(signed).join(' to ') ?? '-',
      verdict,
    ];
  });
  return [
    ...wrap(`Baseline "${baseline}" has ${counted(sessions.before, 'session')}, against ${sessions.after} now.`),
    '',
    ...table([['', 'Baseline', 'Now', 'Change', '95% interval', ''], ...rows], { text: [5, 0] }),
    '',
    ...wrap(
      tooSmall
        ? `The sample is too small to tell: it takes at least ${MIN_SESSIONS} sessions on each side.`
        : 'These are billed figures, with intervals from resampling the sessions. A change can also come from other work or other models.',
    ),
  ];
}

export function comparisonSheet({ measures }: BaselineComparison): Sheet {
  const records = measures.map(({ interval, ...measure }) => ({
    ...measure,
    low: interval?.[0] ?? null,
    high: interval?.[1] ?? null,
  }));
  return sheetOf(records, ['name', 'before', 'after', 'change', 'low', 'high', 'verdict']);
}
