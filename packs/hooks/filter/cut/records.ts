import { commitStartsIn } from './commits.ts';
import { countsOf } from './odd-values.ts';
import { startsByRepetition } from './repetition.ts';

/** The lines from `start` up to `end`, which stay or go together. */
export interface LineRange {
  start: number;
  end: number;
}

/** A longer block is a list under a heading, and its items are the records. */
const MAX_RECORD_LINES = 40;
/** What closes a block, a compiler's note, and our own count of the line above. */
const BELONGS_ABOVE = /^\s*(?:[}\])]+[,;]?$|<\/|Caused by|\[(?:last \d lines )?repeated )|^\S+: note: /;
/** Lines that part records or start one: a rule, a YAML document, a search's `--`, or psql's heading. */
const DIVIDER = /^(?:[-=*_]{2,}$|-\[ RECORD |\*{5,} \d+\. row )/;
const HEADING = /:$|^\s*(?:[=#*-]{2,} ?\S|# \S|\[[^\]]+\]$)/;

const depthOf = (line = ''): number => line.search(/\S/);
/** A line's first word, without its digits. */
const leadOf = (line = ''): string => /^[^\p{L}]{0,40}(\p{L}{0,40})/u.exec(line)?.[1] ?? '';

/** Cuts a span before each line that `opens` a record. */
function splitAt({ start, end }: LineRange, opens: (at: number) => boolean): LineRange[] {
  const spans: LineRange[] = [];
  for (let from = start, at = start + 1; at <= end; at++) {
    if (at < end && !opens(at)) continue;
    spans.push({ start: from, end: at });
    from = at;
  }
  return spans;
}

/** Adds each block that `follows` to the one before it. */
function joined(blocks: readonly LineRange[], follows: (block: LineRange, at: number) => boolean): LineRange[] {
  const spans: LineRange[] = [];
  for (const [at, block] of blocks.entries()) {
    const last = spans.at(-1);
    if (last && follows(block, at) && block.end - last.start <= MAX_RECORD_LINES) last.end = block.end;
    else spans.push({ ...block });
  }
  return spans;
}

/** Each line takes what is indented below it. */
function blocksOf(lines: readonly string[], span: LineRange, nesting = 0): LineRange[] {
  let depth = depthOf(lines[span.start]);
  const blocks = splitAt(span, (at) => {
    const own = depthOf(lines[at]);
    // A number that is aligned to the right is not indented.
    const isDeeper = own > depth && !(/^ +\d+\s(?! *\|)/.test(lines[at] ?? '') && /^ *\d/.test(lines[at - 1] ?? ''));
    if (own === -1 || isDeeper || BELONGS_ABOVE.test(lines[at] ?? '')) return false;
    depth = own;
    return !lines[at - 1]?.endsWith(':');
  });
  return blocks.flatMap(({ start, end }) =>
    end - start <= MAX_RECORD_LINES || nesting > 8
      ? { start, end }
      : [{ start, end: start + 1 }, ...blocksOf(lines, { start: start + 1, end }, nesting + 1)],
  );
}

/** Joins blocks that come in a fixed order with nothing between them, as `Name:`, `Role:`, `Name:`, `Role:` do. */
function stanzasOf(lines: readonly string[], blocks: readonly LineRange[]): LineRange[] {
  const leads = blocks.map(({ start }) => leadOf(lines[start]));
  const seen = new Map<string, { count: number; first: number; afterEarlier: number }>();
  for (const [at, lead] of leads.entries()) {
    const entry = seen.get(lead) ?? { count: 0, first: at, afterEarlier: 0 };
    seen.set(lead, entry);
    entry.count++;
    const before = seen.get(leads[at - 1] ?? lead);
    if (before && before.first < entry.first && before.count > 1) entry.afterEarlier++;
  }
  return joined(blocks, (_, at) => {
    const { count = 0, afterEarlier = 0 } = seen.get(leads[at] ?? '') ?? {};
    return count >= 4 && afterEarlier >= (count - 1) * 0.9;
  });
}

/** The lines that go on with a cell of CSV, whose quote was opened above. */
function inQuotedCells(lines: readonly string[]): Set<number> {
  const inside = new Set<number>();
  const isUnpaired = (line: string): boolean => line.split('"').length % 2 === 0;
  for (const [at, line] of lines.entries()) {
    if (inside.has(at) || !/(?:^|[,;\t])"/.test(line) || !isUnpaired(line)) continue;
    const last = at + 1 + lines.slice(at + 1, at + MAX_RECORD_LINES).findIndex(isUnpaired);
    if (!/"(?:[,;\t]|$)/.test(lines[last] ?? '')) continue;
    for (let next = at + 1; next <= last; next++) inside.add(next);
  }
  return inside;
}

/** Divides output into commits, paragraphs, stanzas, or lines with what is indented below them. */
export function recordsOf(lines: readonly string[]): LineRange[] {
  const commits = commitStartsIn(lines);
  const quoted = inQuotedCells(lines);
  let inCommit = false;
  const parts = splitAt({ start: 0, end: lines.length }, (at) => {
    const [before = '', line = ''] = [lines[at - 1], lines[at]];
    inCommit ||= commits.has(at - 1);
    if (commits.has(at)) return true;
    // After its message, a commit may list files, which are not indented.
    if (inCommit || quoted.has(at)) return false;
    return (before.trim() === '' && depthOf(line) === 0) || DIVIDER.test(line);
  });
  return parts.flatMap((part) => {
    const isWhole = commits.has(part.start) || (part.end - part.start <= MAX_RECORD_LINES && parts.length > 1);
    if (isWhole) return part;
    const blocks = joined(blocksOf(lines, part), ({ start }) => quoted.has(start));
    const starts = startsByRepetition(blocks.map(({ start }) => lines[start] ?? ''));
    return starts ? joined(blocks, (_, n) => !starts.has(n)) : stanzasOf(lines, blocks);
  });
}

/** For each record, the places of those that say what it is about: what it is indented under, and the last headings. */
export function headingsOf(lines: readonly string[], records: readonly LineRange[]): number[][] {
  const parents: { at: number; depth: number }[] = [];
  const leads = records.map(({ start }) => leadOf(lines[start]));
  const counts = countsOf(leads);
  let headings: number[] = [];
  return records.map(({ start }, at) => {
    const line = lines[start] ?? '';
    const depth = depthOf(line);
    while ((parents.at(-1)?.depth ?? -2) >= depth) parents.pop();
    const parent = parents.slice(-1).map((one) => one.at);
    parents.push({ at, depth });
    const next = leads[at + 1];
    // A line that occurs once may be an odd item, and must not take the place of its list's heading.
    const recurs = (counts.get(leads[at] ?? '') ?? 0) > 2;
    const opensList = recurs && leads[at] !== next && next === leads[at + 2] && next === leads[at + 3];
    if (!opensList && !(line.length < 300 && HEADING.test(line))) return parent.concat(headings);
    headings = [at];
    return parent;
  });
}
