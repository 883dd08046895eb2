/** An item with no amount adds nothing. */
export function sum<T>(items: Iterable<T>, amountOf: (item: T) => number | undefined): number {
  let total = 0;
  for (const item of items) total += amountOf(item) ?? 0;
  return total;
}
