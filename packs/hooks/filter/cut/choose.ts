import { byteLength } from '../../../../core/kernel/text.ts';
import { sizeOf } from '../filter.ts';
import { rareIn } from './odd-values.ts';
import { headingsOf, type LineRange } from './records.ts';
import { similarityOf } from './similarity.ts';

/** In bytes. What has to stay may go over both. */
export interface Limits {
  /** For runs of similar records. */
  similar: number;
  /** For text in which the records all differ, such as prose, so that a cut loses something with each. */
  varied: number;
}

/** A `notable` record is in varied text, and has a value that stands out. */
type Worth = 'needed' | 'notable' | 'varied' | 'similar';

/** Comparing takes time for each line and character, and a hook has a deadline. Nothing longer is cut. */
const MAX_LINES = 300_000;
const MAX_CHARACTERS = 4 * 1024 * 1024;

export function canCompare(lines: readonly string[]): boolean {
  return lines.length <= MAX_LINES && sizeOf(lines) <= MAX_CHARACTERS;
}

/** A record is in varied text if most of this many on each side are like no other. */
const NEAR = 10;
/** The start and the real end get this share of the limit, however much else has to stay. */
const ENDS_SHARE = 0.4;
/** A gap's mark takes about this many bytes. */
const MARK = 25;

/** How a line starts: with which word, or with which other kind of character. */
const openingOf = (line = ''): string =>
  /^\s*(?:[0-9a-f]{7,}\b|\d|[\w.@~-]*[/.]\w)/.test(line.slice(0, 200)) ? '' : (/\p{L}+|\S/u.exec(line)?.[0] ?? '');

/** Where nearly all records have the same number of lines, a shorter one lacks a field, which no line of it shows. */
function oddLengthsIn(records: readonly LineRange[]): Set<number> {
  const lengths = records.map(({ start, end }) => end - start);
  const odd = rareIn(lengths, 0);
  return new Set(odd && odd.length * 20 <= records.length ? odd : []);
}

function worthOf(lines: readonly string[], records: readonly LineRange[], needed: readonly boolean[]): Worth[] {
  const similarity = similarityOf(lines);
  const holds = ({ start, end }: LineRange, test: (at: number) => boolean | undefined): boolean => {
    for (let at = start; at < end; at++) if (test(at)) return true;
    return false;
  };
  const loneBefore = [0];
  for (const [n, record] of records.entries())
    loneBefore.push((loneBefore[n] ?? 0) + Number(holds(record, (at) => similarity[at]?.lone)));
  const openings = records.map(({ start }) => openingOf(lines[start]));
  const opensOddly = new Set(rareIn(openings, 0));
  const oddLengths = oddLengthsIn(records);
  return records.map((record, n) => {
    if (opensOddly.has(n) || oddLengths.has(n) || holds(record, (at) => needed[at])) return 'needed';
    const [from, to] = [Math.max(0, n - NEAR), Math.min(records.length, n + NEAR + 1)];
    const isOdd = holds(record, (at) => similarity[at]?.odd);
    if (((loneBefore[to] ?? 0) - (loneBefore[from] ?? 0)) * 2 > to - from) return isOdd ? 'notable' : 'varied';
    return isOdd || loneBefore[n + 1] !== loneBefore[n] ? 'needed' : 'similar';
  });
}

/** Says for each line whether it stays. `needed` are the lines that do whatever they are like. */
export function choose(
  lines: readonly string[],
  records: readonly LineRange[],
  needed: readonly boolean[],
  limits: Limits,
): boolean[] {
  const worth = worthOf(lines, records, needed);
  const costs = records.map(({ start, end }) => byteLength(lines.slice(start, end).join('\n')) + 1);
  const costOf = (wanted: Worth, mark = 0): number =>
    costs.reduce((total, cost, n) => (worth[n] === wanted ? total + cost + mark : total), 0);
  const varied = costOf('notable') + costOf('varied');
  // A little varied text in a long run is what is unusual there.
  const cutsVaried = varied > limits.varied && varied * 10 > costOf('similar');
  // Where much of varied text stands out, nothing does.
  const keepsNotable = !cutsVaried || costOf('notable') < Math.max(limits.varied / 2, varied / 10);
  const stays = { needed: true, notable: keepsNotable, varied: !cutsVaried, similar: false };
  const keep = worth.map((one) => stays[one]);

  const limit = cutsVaried ? limits.varied : limits.similar;
  const used = costOf('needed', MARK) + (cutsVaried ? Number(keepsNotable) * costOf('notable', MARK) : varied);
  const forEnds = Math.max(limit * 0.9 - used, limit * ENDS_SHARE);
  const fill = (from: number, step: number, bytes: number): void => {
    for (let n = from, left = bytes; n >= 0 && n < records.length; n += step) {
      if (!keep[n]) left -= costs[n] ?? 0;
      if (left < 0 && n !== from) return;
      keep[n] = true;
    }
  };
  fill(0, 1, forEnds * 0.45);
  fill(records.length - 1, -1, forEnds * 0.55);

  const headings = headingsOf(lines, records);
  const kept = new Array<boolean>(lines.length).fill(false);
  for (let n = records.length - 1; n >= 0; n--) {
    // A gap of one record is kept if its mark would be no shorter.
    if (!keep[n] && !(keep[n - 1] && keep[n + 1] && (costs[n] ?? 0) <= MARK)) continue;
    for (const heading of headings[n] ?? []) keep[heading] = true;
    kept.fill(true, records[n]?.start, records[n]?.end);
  }
  return kept;
}
