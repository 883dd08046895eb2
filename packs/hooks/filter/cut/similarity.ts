import { fieldsOf, type LineFields, labelsOf } from './fields.ts';
import { countsOf, oddNumbersIn, outliersIn, rareIn, unequalIn } from './odd-values.ts';

export interface Similarity {
  /** Too few lines are like it to tell what is usual. */
  lone: boolean;
  /** One of its values stands out. */
  odd: boolean;
}

const FEWEST_ALIKE = 8;
/** Lines that differ in this many words, and in most of them, are sentences that happen to be equally long. */
const SENTENCE = 4;

type Row = LineFields & Similarity;

/** Among names that all differ, one in capitals or in another script still stands out. */
const styleOf = (word: string): string =>
  word
    .replace(/[a-z\d_./@~+-]+/g, '')
    .replace(/[A-Z]{2,}/g, 'AA')
    .replace(/[A-Z]/g, 'A')
    .slice(0, 2);

function markOdd(rows: readonly Row[], places: readonly number[] = []): void {
  for (const at of places) {
    const row = rows[at];
    if (row) row.odd = true;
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
  markOdd(rows, unequalIn(rows.map(({ numbers }) => numbers)));
  markOdd(rows, unequalIn(rows.map(({ words }) => words)));
  return { states, varied };
}

/** One form may serve several messages, and a value may be odd only for its own: a slow read among slower writes. */
function compareWithinStates(rows: readonly Row[], states: readonly number[]): void {
  const keys = rows.map(({ words }) => states.map((column) => words[column]).join());
  const groups = Map.groupBy(rows, (_, at) => keys[at]);
  if (groups.size * FEWEST_ALIKE * 4 > rows.length) return;
  markOdd(rows, rareIn(keys));
  for (const [, group] of groups) if (group.length >= FEWEST_ALIKE) compareColumns(group);
}

/** Where each job is named twice, at its start and at its end, the one that is named once never ended. */
function compareMentions(groups: readonly Row[][], rows: readonly Row[]): void {
  const mentions = countsOf(rows.flatMap(({ subjects }) => subjects));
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

/** A named value can be compared across forms, which matters where each line also holds some free text. */
function compareLabels(lines: readonly string[], rows: readonly Row[]): void {
  const labels = rows.flatMap((row, at) => labelsOf(lines[at] ?? '').map(([name, value]) => ({ row, name, value })));
  for (const [, group] of Map.groupBy(labels, ({ name }) => name)) {
    if (group.length < FEWEST_ALIKE * 4) continue;
    const values = group.map(({ value }) => value);
    const numbers = values.map(Number);
    const labelled = group.map(({ row }) => row);
    markOdd(labelled, numbers.some(Number.isNaN) ? rareIn(values, 0) : outliersIn(numbers));
  }
}

/** Rates each line by the others alone. No word is known to be good or bad. */
export function similarityOf(lines: readonly string[]): Similarity[] {
  const rows: Row[] = lines
    .map(fieldsOf)
    .map(({ form, words, numbers, subjects }) => ({ form, words, numbers, subjects, lone: false, odd: false }));
  const forms = Map.groupBy(rows, ({ form }) => form);
  const alike: Row[][] = [];
  for (const [form, group] of forms) {
    if (form.trim() === '') continue;
    if (group.length < FEWEST_ALIKE) {
      for (const row of group) row.lone = true;
      continue;
    }
    const { states, varied } = compareColumns(group);
    if (states.length > 0) compareWithinStates(group, states);
    const isSentence =
      varied >= SENTENCE && varied * 2 > (group[0]?.words.length ?? 0) && group.length * 2 < rows.length;
    // Each line of a form that is rare in the whole output is worth keeping.
    if (isSentence || (group.length * 100 < rows.length && group.length <= 100))
      for (const row of group) row.lone = true;
    else alike.push(group);
  }
  if (alike.length > 0) compareMentions(alike, rows);
  if (forms.size > 1) compareLabels(lines, rows);
  return rows;
}
