/** By code unit, since a locale's order differs between machines. */
export function compare(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return compare(a.path, b.path);
}

export function byScore(a: { path: string; score: number }, b: { path: string; score: number }): number {
  return b.score - a.score || byPath(a, b);
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number | undefined): number {
  return items.reduce((total, item) => total + (amountOf(item) ?? 0), 0);
}

export function greatest<T>(items: readonly T[], amountOf: (item: T) => number | undefined): number {
  return items.reduce((most, item) => Math.max(most, amountOf(item) ?? 0), 0);
}

export function rounded(value: number, digits = 4): number {
  return Number(value.toFixed(digits));
}
