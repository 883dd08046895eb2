import { grouped } from '../../../../core/kernel/text.ts';
import { contextOf } from '../../../../core/prices/usage.ts';
import { ratio } from '../../../measure/statistics.ts';
import type { Row } from '../../../measure/stats/stats.ts';
import { hitRateOf, type Totals } from '../../../measure/stats/totals.ts';
import { percent, tokens } from '../../../measure/views/figures.ts';
import { costCell } from '../../../measure/views/stats.ts';
import { shortPath } from '../../../views/text.ts';
import type { Colour, StackSpec } from '../../chart-spec.ts';
import type { Facts } from '../../facts/facts.ts';
import type { Timeline } from '../../facts/timeline.ts';
import {
  card,
  chart,
  clipped,
  columns,
  folded,
  hostTitle,
  legend,
  longTable,
  note,
  type Section,
  table,
  withBar,
} from '../blocks.ts';
import type { Content } from '../html.ts';

const COLOURS: Colour[] = ['one', 'two', 'three', 'four', 'five'];

const allTokens = (row: Totals): number => contextOf(row) + row.output;

function overTime({ by, keys, series }: Timeline, unit: 'dollars' | 'tokens', ...below: Content[]): Content {
  const drawn = series.flatMap(({ model, rows }, at): StackSpec['series'] => {
    const values = new Map(rows.map((row) => [row.key, unit === 'dollars' ? row.costUsd : allTokens(row)]));
    if (values.values().every((value) => value === null)) return [];
    const name = model === null ? 'other models' : clipped(model);
    return [{ name, colour: COLOURS[at] ?? 'rest', values: keys.map((key) => values.get(key) ?? null) }];
  });
  const title = `${unit === 'dollars' ? 'Dollars' : 'Tokens'} by ${by}`;
  const spec: StackSpec = { kind: 'stack', unit, labels: keys, series: drawn };
  return card(title, 'billed', legend(drawn), chart(spec, `${title} and model`), below);
}

export function spendSection({ bill, hasText }: Facts): Section {
  const { timeline, stats, models, hosts, projects, members } = bill;
  const { totals } = stats;
  const isPriced = totals.unpricedRequests < totals.requests;
  const shareOf = (row: Row): number =>
    isPriced ? ratio(row.costUsd ?? 0, totals.costUsd) : ratio(allTokens(row), allTokens(totals));
  const figures = (row: Row): string[] => [
    grouped(row.requests),
    tokens(allTokens(row)),
    percent(hitRateOf(row)),
    costCell(row),
  ];
  const headings = ['Requests', 'Tokens', 'Cached', 'Cost'];
  const breakdown = (
    noun: string,
    rows: readonly Row[],
    nameOf: (key: string) => string,
    ...below: Content[]
  ): Content =>
    card(
      `By ${noun.toLowerCase()}`,
      'billed',
      longTable(
        [noun, ...headings],
        rows.map((row) => [withBar(nameOf(row.key), shareOf(row)), ...figures(row)]),
      ),
      below,
    );
  const asTable = folded(
    'As a table',
    table(
      [timeline.by === 'week' ? 'Week of' : 'Date', ...headings],
      timeline.rows.map((row) => [row.key, ...figures(row)]),
    ),
  );
  const unpriced = stats.unpricedModels.map(({ key }) => clipped(key));
  const missing = note(
    `No price is known for ${unpriced.slice(0, 5).join(', ')}${unpriced.length > 5 ? ' and others' : ''}. Their tokens are counted here, and every dollar figure leaves them out.`,
  );
  const body = [
    isPriced && overTime(timeline, 'dollars', asTable),
    unpriced.length > 0 && overTime(timeline, 'tokens', missing, !isPriced && asTable),
    members.length > 0 &&
      breakdown(
        'Export',
        members,
        clipped,
        note('A request that several files hold counts once, in the first by name.'),
      ),
    columns(
      breakdown('Model', models, clipped),
      breakdown(
        'Project',
        projects,
        (key) => clipped(shortPath(key)),
        (!hasText || members.length > 0) && note('A digest stands for each path, as in an export.'),
      ),
    ),
    hosts.length > 1 && breakdown('Host', hosts, hostTitle),
  ];
  return { id: 'spend', title: 'Spend over time', body };
}
