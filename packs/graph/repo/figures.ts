import { byPath } from '../files/order.ts';

export function byScore(a: { path: string; score: number }, b: { path: string; score: number }): number {
  return b.score - a.score || byPath(a, b);
}

export function greatest<T>(items: readonly T[], amountOf: (item: T) => number | undefined): number {
  return items.reduce((most, item) => Math.max(most, amountOf(item) ?? 0), 0);
}

export function rounded(value: number, digits = 4): number {
  return Number(value.toFixed(digits));
}
