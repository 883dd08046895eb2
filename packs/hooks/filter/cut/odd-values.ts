// Which values of one column stand out. Each function gives their places in the column.
import { sum } from '../../../../core/sum.ts';

/** A column with more kinds of value than this is no list of states. */
const FEW_WORDS = 50;
const FEW_NUMBERS = 12;
/** A value is rare if the typical one is this many times as common. */
const RARITY = 20;
/** Where more than this share of a column is rare, as with names, being rare is usual. */
const MOST_RARE = 0.3;

export function countsOf<Value>(values: readonly Value[]): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** How common the value of the median row is. */
function typicalCount(counts: ReadonlyMap<unknown, number>, rows: number): number {
  let passed = 0;
  for (const count of Uint32Array.from(counts.values()).sort()) {
    passed += count;
    if (passed * 2 >= rows) return count;
  }
  return 0;
}

/** Each rare value, and the first of every other if there are few. `undefined` if the values simply vary. */
export function rareIn<Value>(values: readonly Value[], few = FEW_WORDS): number[] | undefined {
  if (values.every((value) => value === values[0])) return [];
  const counts = countsOf(values);
  const most = Math.max(2, typicalCount(counts, values.length) / RARITY);
  const places: number[] = [];
  const shown = new Set<Value>();
  const rare = sum(counts.values(), (count) => (count <= most ? count : 0));
  if (rare > values.length * MOST_RARE) return undefined;
  const common = sum(counts.values(), (count) => Number(count > most));
  for (const [at, value] of values.entries()) {
    if ((counts.get(value) ?? 0) <= most) places.push(at);
    else if (common <= few && !shown.has(value)) {
      shown.add(value);
      places.push(at);
    }
  }
  return places;
}

/** The values that lie further beyond the middle nine tenths than those are wide. */
function farIn(values: readonly number[]): number[] {
  const sorted = Float64Array.from(values).sort();
  const margin = Math.ceil(sorted.length / 20);
  const [low = 0, high = 0] = [sorted[margin], sorted.at(-1 - margin)];
  const places: number[] = [];
  for (const [at, value] of values.entries()) if (value < 2 * low - high || value > 2 * high - low) places.push(at);
  return places;
}

/** A measure has many values, some of them rare by chance. A code has a few, and there a rare one matters. */
export function outliersIn(values: readonly number[]): number[] {
  const rare = rareIn(values, FEW_NUMBERS) ?? [];
  return farIn(values).concat(rare.length <= FEW_NUMBERS + values.length / RARITY ? rare : []);
}

/** The least, the greatest, the outliers, and where the column jumps, or a steady series stalls or turns. */
export function oddNumbersIn(values: readonly number[]): number[] {
  let [least, greatest] = [0, 0];
  for (const [at, value] of values.entries()) {
    if (value < (values[least] ?? 0)) least = at;
    if (value > (values[greatest] ?? 0)) greatest = at;
  }
  if (least === greatest) return [];
  // Rounded, since tenths do not subtract exactly.
  const steps = values.slice(1).map((value, at) => Math.round((value - (values[at] ?? 0)) * 1e6));
  const rising = steps.filter((step) => step > 0).length;
  const falling = steps.filter((step) => step < 0).length;
  const isSeries =
    Math.min(rising, falling) * RARITY < Math.max(rising, falling) && rising + falling > steps.length / 2;
  const turns = isSeries ? outliersIn(steps) : farIn(steps);
  const counts = countsOf(turns.map((at) => steps[at]));
  // A jump that comes again and again is part of the pattern, as when seconds start anew each minute.
  const jumps = turns.flatMap((at) => ((counts.get(steps[at]) ?? 0) > 3 ? [] : [at, at + 1]));
  return [least, greatest].concat(outliersIn(values), jumps);
}

/** The rows that differ where nearly all others hold one value twice, as in `wrote 530 of 530`. */
export function unequalIn<Value>(rows: readonly (readonly Value[])[]): number[] {
  const twins = new Map<number, number>();
  // Two rows suggest the pairs, since either may be the odd one.
  for (const row of [rows[0] ?? [], rows.at(-1) ?? []]) {
    const seen = new Map<Value, number>();
    for (const [column, value] of row.entries()) {
      if (!twins.has(column) && seen.has(value)) twins.set(column, seen.get(value) ?? 0);
      seen.set(value, column);
    }
  }
  return [...twins].flatMap(([one, other]) => {
    const places = rows.flatMap((row, at) => (row[one] === row[other] ? [] : at));
    return places.length * RARITY <= rows.length ? places : [];
  });
}
