// The words that a later call may quote. They are the benchmarks' own, so that a change to `replay` cannot move its check.
export const wordsOf = (text) => new Set(text.match(/\w{6,}/g));

/** The strings of a call's arguments as the model meant them, so that `\n` does not join the next word. */
export function stringsOf(value) {
  if (typeof value === 'string') return value;
  return value && typeof value === 'object' ? Object.values(value).map(stringsOf).join('\n') : '';
}
