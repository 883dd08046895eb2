export function quantile(samples, share) {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
}

export const median = (samples) => quantile(samples, 0.5);

/** Milliseconds of wall time. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Prints a figure beside its target, `{ atMost }` or `{ atLeast }`. A miss makes the benchmark exit 1. */
export function report(name, value, unit, { atMost, atLeast } = {}) {
  const target = atMost ?? atLeast;
  const met = atMost === undefined ? value >= atLeast : value <= atMost;
  const verdict =
    target === undefined ? '' : `  ${met ? 'meets' : 'MISSES'} ${atMost === undefined ? '>=' : '<='} ${target}`;
  if (target !== undefined && !met) process.exitCode = 1;
  console.log(`${name.padEnd(46)} ${value.toFixed(2).padStart(10)} ${unit}${verdict}`);
}
