/** Set by `npm run bench -- stress`, which runs these same tests at length. */
export const IS_LONG = process.env.TEST_LONG === '1';

export const sized = (quick, long) => (IS_LONG ? long : quick);

export const range = (count) => Array.from({ length: count }, (_, n) => n);

/** A figure of the long form, for the benchmark's output. */
export function figure(name, value) {
  if (IS_LONG) process.stdout.write(`${name.padEnd(60)} ${value}\n`);
}
