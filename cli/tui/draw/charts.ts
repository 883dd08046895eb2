import { cell, dim, type ScreenLine, span } from './line.ts';

const RISING = ' ▁▂▃▄▅▆▇█';
/** Lines, since blocks on neighbouring rows would run together. */
const WIDENING = ' ╸━';
const WIDEST_COLUMN = 8;

/** The cells of one bar from its foot, in the steps that `glyphs` has. Whatever is above zero shows. */
function barOf(glyphs: string, value: number, most: number, cells: number): string[] {
  const perCell = glyphs.length - 1;
  const steps = value > 0 ? Math.max(1, Math.round((value / most) * cells * perCell)) : 0;
  return Array.from({ length: cells }, (_, at) => glyphs.charAt(Math.max(0, Math.min(perCell, steps - at * perCell))));
}

/** One column for each value, as wide as there is room for. There must be no more values than `width`. */
export function sparkline(values: readonly number[], width: number, height: number): ScreenLine[] {
  const most = Math.max(...values);
  const each = Math.min(WIDEST_COLUMN, Math.floor(width / values.length));
  const gap = each > 1 ? ' ' : '';
  const columns = values.map((value) => barOf(RISING, value, most, height).reverse());
  return Array.from({ length: height }, (_, row) => [
    span(columns.map((column) => column[row]?.repeat(each - gap.length)).join(gap), 'accent'),
  ]);
}

export interface Bar {
  label: string;
  value: number;
  figure: string;
}

/** The first `height` bars, or one fewer and a count of the rest. */
export function bars(all: readonly Bar[], width: number, height: number): ScreenLine[] {
  const shown = all.length > height ? all.slice(0, Math.max(1, height - 1)) : all;
  const most = Math.max(...shown.map(({ value }) => value));
  const figures = Math.max(...shown.map(({ figure }) => figure.length));
  const labels = Math.min(Math.max(...shown.map(({ label }) => label.length)), Math.round(width * 0.52));
  const cells = Math.max(1, width - labels - figures - 2);
  const rows = shown.map(({ label, value, figure }) => {
    const bar = barOf(WIDENING, value, most, cells).join('');
    return [...cell(label, labels), span(` ${bar} `, 'accent'), span(figure.padStart(figures))];
  });
  return shown === all ? rows : [...rows, [dim(`and ${all.length - shown.length} more`)]].slice(0, height);
}
