export const COMMIT = /^[*|\\/ .-]{0,80}commit [0-9a-f]{7,64}\b/;
/** Git indents a message, and one may quote other commits, as a squash or a backport does. */
const IN_MESSAGE = /^[|\\/ ]{0,80} {4}(?:[*-] +)?commit /;
const ONE_LINE = /^(?:[|\\/ ]{0,80}\*[|\\/ .-]{0,80})?[0-9a-f]{7,64} (?! *\|)/;
/** The first line of `--stat`, `--shortstat`, `--numstat`, `--name-status`, `--raw`, `--name-only` or a note. */
const DETAIL = /^[|\\/ ]{0,80}(?:\S.{0,300} \| +(?:\d|Bin)|\d+ files? changed|[\w-]{1,9}\t|:\d{6} |[\w."]\S*$|Notes\b)/;

const placesOf = (lines: readonly string[], pattern: RegExp): number[] =>
  [...lines.keys()].filter((at) => pattern.test(lines[at] ?? ''));

/** Where the commits of a `git log` start, if they take more than a line each. */
export function commitStartsIn(lines: readonly string[]): Set<number> {
  const full = placesOf(lines, COMMIT);
  const own = full.filter((at) => !IN_MESSAGE.test(lines[at] ?? ''));
  // Another program may have indented the whole log.
  if (full.length > 0) return new Set(own.length > 0 ? own : full);
  const short = placesOf(lines, ONE_LINE);
  const detailed = short.slice(0, -1).filter((at) => DETAIL.test(lines[at + 1] ?? ''));
  return new Set(detailed.length * 10 >= short.length ? short : []);
}
