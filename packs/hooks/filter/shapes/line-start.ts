/** Task runners, Compose and CI logs put a tag before each line. */
const TAG =
  /^(?:\[[a-z][\w:.@/-]{0,40}\] |[\w@/-]{1,60}:[\w:-]{1,40}: |[\w.-]{1,40} {1,20}\| |[^\t]{1,80}\t[^\t]{1,80}\t\S{20,30}Z )/;
const END_OF_TAG = /[\]:|Z] /;

export function untagged(line: string): string {
  // The pattern is slow to fail, and few lines come near it.
  return END_OF_TAG.test(line) ? line.replace(TAG, '') : line;
}

/** One pattern that matches where any of `patterns` does, at the start of a line. */
export function startingWithAny(...patterns: RegExp[]): RegExp {
  return new RegExp(`^(?:${patterns.map(({ source }) => source).join('|')})`);
}
