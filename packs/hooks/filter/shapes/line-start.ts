/** Task runners and Compose put a tag before each line, and CI logs a job, a step and a time. */
const TAG = /^(?:\[[a-z][\w:.@/-]{0,40}\] |[\w@/.-]{1,60}(?::[\w:-]{1,40}: | {1,20}\| ))/;
const CI_TAG = /^[^\t]{1,80}\t[^\t]{1,80}\t\S{20,30}Z /;

export function untagged(line: string): string {
  const tag = (line.includes('Z ') ? CI_TAG.exec(line) : null) ?? TAG.exec(line);
  return tag ? line.slice(tag[0].length) : line;
}

/** One pattern that matches where any of `patterns` does, at the start of a line. */
export function startingWithAny(...patterns: RegExp[]): RegExp {
  return new RegExp(`^(?:${patterns.map(({ source }) => source).join('|')})`);
}

/** One pattern that matches a line which is wholly one of `patterns`. */
export function wholeLineOf(...patterns: RegExp[]): RegExp {
  return new RegExp(`${startingWithAny(...patterns).source}\\r?$`);
}
