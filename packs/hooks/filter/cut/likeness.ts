import { groupsOf } from '../groups.ts';
import { type Fields, fieldsOf } from './fields.ts';
import { oddNumbersIn, rareIn } from './odd-values.ts';

/**
 * A `usual` line has many like it and nothing of its own. An `odd` one has their form, with a value that stands out.
 * A `lone` one has too few like it to tell.
 */
export type Likeness = 'usual' | 'odd' | 'lone';

const FEWEST_ALIKE = 8;
/** Lines that differ in this many words, and in most of them, are sentences that happen to be equally long. */
const SENTENCE = 4;

interface Row extends Fields {
  likeness: Likeness;
}

/** Among names that all differ, one in capitals or in another script still stands out. */
const styleOf = (word: string): string =>
  word
    .replace(/[a-z_./@-]+/g, '')
    .replace(/[A-Z]{2,}/g, 'AA')
    .replace(/[A-Z]/g, 'A')
    .slice(0, 2);

function markOdd(rows: readonly Row[], places: readonly number[] = []): void {
  for (const at of places) {
    const row = rows[at];
    if (row) row.likeness = 'odd';
  }
}

/** Marks what stands out in each column. Returns the columns of words that hold states, and how many simply vary. */
function compareColumns(rows: readonly Row[]): { states: number[]; varied: number } {
  const states: number[] = [];
  let varied = 0;
  for (const column of rows[0]?.words.keys() ?? []) {
    const words = rows.map((row) => row.words[column] ?? '');
    const rare = rareIn(words);
    markOdd(rows, rare ?? rareIn(words.map(styleOf)));
    if (!rare) varied++;
    else if (rare.length > 0) states.push(column);
  }
  for (const column of rows[0]?.numbers.keys() ?? [])
    markOdd(rows, oddNumbersIn(rows.map((row) => row.numbers[column] ?? 0)));
  return { states, varied };
}

/** One form may serve several messages, and a value may be odd only for its own: a slow read among slower writes. */
function compareWithinStates(rows: readonly Row[], states: readonly number[]): void {
  const keys = rows.map(({ words }) => states.map((column) => words[column]).join());
  const groups = groupsOf(rows, (_, at) => keys[at]);
  if (groups.length * FEWEST_ALIKE * 4 > rows.length) return;
  markOdd(rows, rareIn(keys));
  for (const [, group] of groups) if (group.length >= FEWEST_ALIKE) compareColumns(group);
}

/** Where each job is named twice, at its start and at its end, the one that is named once never ended. */
function compareMentions(groups: readonly Row[][], rows: readonly Row[]): void {
  const mentions = new Map<string, number>();
  for (const { subjects } of rows)
    for (const subject of subjects) mentions.set(subject, (mentions.get(subject) ?? 0) + 1);
  for (const group of groups) {
    for (const column of group[0]?.subjects.keys() ?? []) {
      const once = group.filter(({ subjects }) => mentions.get(subjects[column] ?? '') === 1);
      if (once.length * FEWEST_ALIKE <= group.length && isOfPairs(group, column, mentions))
        markOdd(once, [...once.keys()]);
    }
  }
}

function isOfPairs(group: readonly Row[], column: number, mentions: ReadonlyMap<string, number>): boolean {
  return group.filter(({ subjects }) => (mentions.get(subjects[column] ?? '') ?? 0) <= 4).length * 2 > group.length;
}

/** Judges each line by the others alone. No word is known to be good or bad. */
export function likenessOf(lines: readonly string[]): Likeness[] {
  const rows: Row[] = lines.map((line) => Object.assign(fieldsOf(line), { likeness: 'usual' as Likeness }));
  const alike: Row[][] = [];
  for (const [, group] of groupsOf(rows, ({ form }) => form)) {
    const columns = group.length < FEWEST_ALIKE ? undefined : compareColumns(group);
    if (!columns || (columns.varied >= SENTENCE && columns.varied * 2 > (group[0]?.words.length ?? 0))) {
      for (const row of group) if (row.form.trim() !== '') row.likeness = 'lone';
      continue;
    }
    if (columns.states.length > 0) compareWithinStates(group, columns.states);
    // A form that is rare in the whole is news each time.
    if (group.length * 100 < rows.length && group.length <= 100) markOdd(group, [...group.keys()]);
    alike.push(group);
  }
  if (alike.length > 0) compareMentions(alike, rows);
  return rows.map(({ likeness }) => likeness);
}
