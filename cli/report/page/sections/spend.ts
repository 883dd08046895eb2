import type { Colour, StackSpec } from '../../chart-spec.ts';
import type { ReportFacts } from '../../facts/facts.ts';
import type { Timeline } from '../../facts/timeline.ts';
import { allTokens, BILLED_HEADINGS, billedCells, hasPrices } from '../billed.ts';
import { card, chart, clipped, folded, legend, note, type PageSection, table } from '../blocks.ts';
import type { HtmlContent } from '../html.ts';

const COLOURS: Colour[] = ['one', 'two', 'three', 'four', 'five'];
const MODELS_NAMED = 5;

function overTime({ by, keys, series }: Timeline, unit: 'dollars' | 'tokens', ...below: HtmlContent[]): HtmlContent {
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

export function spendSection({ bill: { timeline, stats } }: ReportFacts): PageSection {
  const isPriced = hasPrices(stats.totals);
  const rows = timeline.rows.map((row) => [row.key, ...billedCells(row)]);
  const asTable = folded('As a table', table([timeline.by === 'week' ? 'Week of' : 'Date', ...BILLED_HEADINGS], rows));
  const unpriced = stats.unpricedModels.map(({ key }) => clipped(key));
  const names = `${unpriced.slice(0, MODELS_NAMED).join(', ')}${unpriced.length > MODELS_NAMED ? ' and others' : ''}`;
  const missing = note(
    `No price is known for ${names}. Their tokens are counted here, and every dollar figure leaves them out.`,
  );
  const body = [
    isPriced && overTime(timeline, 'dollars', asTable),
    unpriced.length > 0 && overTime(timeline, 'tokens', missing, !isPriced && asTable),
  ];
  return { id: 'spend', title: 'Spend over time', body };
}
