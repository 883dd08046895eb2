// Names that a later call may need and the model could not guess: paths, identifiers, flags, keys and hashes.
import { type Exchange, stringsIn } from './rounds.ts';

/** A path, or a word. Shorter words are mostly keywords. */
const CANDIDATE = /(?<![\w./@-])(?:[\w.@-]{1,40}\/){1,8}[\w-]{1,40}(?:\.[a-z]{1,5}){1,2}(?![\w/])|\b\w{6,}/g;
/** Longer ones are encoded data. */
const LONGEST = { word: 48, path: 80 };
/** Of a longer text only the start is searched, which bounds the time. */
const SEARCHED_LENGTH = 100_000;
/** Four plain words in a row, or a comment that starts with two. */
const SENTENCE = /(?:\b[A-Za-z][a-z']{0,30},? ){3}[a-z]|(?:\/\/|#|\s\*) [A-Za-z]{1,30} [a-z]/;
const SPELLED_AS_CODE = /[a-z][A-Z]|[A-Z]{2}|[_\d/]/;
const CODE_BEFORE = /(?:[\w)\]][./\\]|::|--|[`@$<])$/;
const CODE_AFTER = /^(?:[(`=[<]|[./\\:]\w|::)/;
/** These are seldom needed again. */
const NUMBER_OR_HASH = /(?:^|\/)[\d_a-f]+$/;
/** In recorded sessions, a name that the model wrote came up again about four times as often as one that it read. */
const WRITTEN_WEIGHT = 4;
/** A use this many calls ago counts half. */
export const HALF_WEIGHT_AGE = 15;

/** The names in these calls and results, those first that are likeliest to be needed for the room that they take. */
export function namesIn(exchanges: readonly Exchange[]): string[] {
  const scores = new Map<string, number>();
  for (const [age, { call, result }] of exchanges.toReversed().entries()) {
    const count = (text: string, weight: number): void => {
      for (const name of namesInText(text))
        scores.set(name, (scores.get(name) ?? 0) + weight / (age + HALF_WEIGHT_AGE) / name.length);
    };
    // The gap lists the paths of edits, and an edit's result only repeats its input.
    if (call.kind === 'edit')
      count(
        stringsIn(call.input)
          .filter((text) => text !== call.subject)
          .join('\n'),
        WRITTEN_WEIGHT,
      );
    else {
      count(stringsIn(call.input).join('\n'), WRITTEN_WEIGHT);
      count(result?.text ?? '', 1);
    }
  }
  const rankOf = ([name, score]: [string, number]): number => (NUMBER_OR_HASH.test(name) ? score / 8 : score);
  return [...scores]
    .map((entry) => ({ name: entry[0], rank: rankOf(entry) }))
    .sort((a, b) => b.rank - a.rank)
    .map(({ name }) => name);
}

/** All that `namesIn` could find in a text, however it is used there. */
export function wordsIn(text: string): string[] {
  return (text.match(CANDIDATE) ?? []).flatMap((found) => [found, ...wordsOfPath(found)]);
}

function wordsOfPath(name: string): string[] {
  return name.includes('/') ? name.split(/\W/) : [];
}

/** On a line of code or data every word is a name. In a sentence, only what is spelled or used as one. */
function namesInText(text: string): Set<string> {
  const names = new Set<string>();
  for (const line of text.slice(0, SEARCHED_LENGTH).split('\n')) {
    const isSentence = SENTENCE.test(line);
    for (const { 0: found, index } of line.matchAll(CANDIDATE)) {
      if (names.has(found) || found.length > LONGEST[found.includes('/') ? 'path' : 'word']) continue;
      const after = line.slice(index + found.length, index + found.length + 2);
      const before = line.slice(Math.max(0, index - 2), index);
      if (!isSentence || SPELLED_AS_CODE.test(found) || CODE_BEFORE.test(before) || CODE_AFTER.test(after))
        names.add(found);
    }
  }
  return names;
}
