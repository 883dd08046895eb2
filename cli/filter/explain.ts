import { whyOff } from '../../core/config/switches.ts';
import { grouped } from '../../core/kernel/text.ts';
import type { Context } from '../../engines/context.ts';
import { cleaners, type FilterRule, groupers, HEAD_AND_TAIL, shapes } from '../../packs/hooks/index.ts';
import { wrap } from '../views/text.ts';
import type { Filtered } from './output.ts';

/** Names the filters that fired, the one that removed most first, or says why none did. */
export async function explanation(
  context: Context,
  filtered: Filtered,
  rules: readonly FilterRule[],
): Promise<string[]> {
  const untouched = (why: string | undefined): string[] => [`Untouched: ${why}.`];
  if (!filtered.dispatched) return untouched(filtered.bypass);
  if (context.home.isOff) return untouched('toolkit is switched off');
  const { outcome } = filtered.dispatched;
  const row = outcome.rows.find(({ feature }) => feature === 'filter');
  if (!row) return untouched(`${outcome.excluded ?? whyOff(context.config(), 'hooks')}, so nothing was recorded`);
  if (row.action !== 'replace') return untouched(row.reason);
  const known = [...rules.map(({ filter }) => filter), ...cleaners, ...shapes, ...groupers, HEAD_AND_TAIL];
  return [
    `${grouped(row.bytesBefore)} bytes became ${grouped(row.bytesAfter)}, with the notice. What fired:`,
    ...row.reason
      .split(',')
      .flatMap((name) => wrap(known.find((filter) => filter.name === name)?.summary ?? '', `  ${name}: `)),
  ];
}
