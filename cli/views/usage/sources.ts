import { counted } from '../../../core/kernel/text.ts';
import { PRICE_LIST } from '../../../core/prices/prices.ts';
import { sum } from '../../../core/sum.ts';
import type { PeriodOptions } from '../../../engines/usage/sources/period.ts';
import type { ReportScope } from '../../../engines/usage/sources/scope.ts';
import { table } from '../table.ts';
import { printable, shortPath, wrap } from '../text.ts';

const MAX_REASONS = 8;

export const NO_LOCAL_USAGE = 'Cursor keeps no usage on this machine, so it is never counted.';

/** What every measuring command's JSON says about its input. */
export function scopeJson({ sources, period }: ReportScope): object {
  const { timezone, since = null, until = null } = period;
  return { timezone, since, until, prices: PRICE_LIST, lookedIn: sources.roots, skipped: sources.skips.list() };
}

/** Empty, or with a space before it. */
export function periodText({ since, until }: PeriodOptions): string {
  return [since && ` since ${since}`, until && ` until ${until}`].filter(Boolean).join('');
}

export function nothingFoundLines({ sources, period }: ReportScope): string[] {
  return [
    `No requests were found${periodText(period)}. Looked in:`,
    ...sources.roots.map((root) => `  ${printable(root)}`),
    ...(sources.isDefault ? ['Use --path for transcripts that are elsewhere.'] : []),
    NO_LOCAL_USAGE,
  ];
}

export function skippedLines({ sources }: ReportScope): string[] {
  const byReason = [...Map.groupBy(sources.skips.list(), ({ reason }) => reason)];
  if (byReason.length === 0) return [];
  const lines = byReason.slice(0, MAX_REASONS).flatMap(([reason, own]) => {
    const others = own.length > 1 ? ` and ${counted(own.length - 1, 'other')}` : '';
    const [, place = ''] = table([[''], [`    ${shortPath(own[0]?.path ?? '')}${others}`]], { keep: 'end' });
    return [...wrap(`${reason} (${sum(own, ({ count }) => count)})`, '  '), place];
  });
  const more = byReason.length - MAX_REASONS;
  return [
    '',
    'Skipped:',
    ...lines,
    ...(more > 0 ? [`  and for ${counted(more, 'more reason')}, which --json lists`] : []),
  ];
}

export function unpricedLines(models: readonly string[], consequence: string): string[] {
  if (models.length === 0) return [];
  return wrap(
    `No price is known for ${models.join(', ')}. ${consequence} "update" may bring one, or set it yourself: "config set prices.MODEL.input 5", and the same for output.`,
  );
}
