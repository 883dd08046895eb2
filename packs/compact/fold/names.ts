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
const NUMBER_WEIGHT = 1 / 8;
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
    const isEdit = call.kind === 'edit';
    const written = stringsIn(call.input).filter((text) => !isEdit || text !== call.subject);
    count(written.join('\n'), WRITTEN_WEIGHT);
    if (!isEdit) count(result?.text ?? '', 1);
  }
  return [...scores]
    .map(([name, score]) => ({ name, score: NUMBER_OR_HASH.test(name) ? score * NUMBER_WEIGHT : score }))
    .sort((a, b) => b.score - a.score)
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
function namesInText(whole: string): Set<string> {
  const text = whole.slice(0, SEARCHED_LENGTH);
  const names = new Set<string>();
  let line = { end: -1, isSentence: false };
  for (const { 0: found, index } of text.matchAll(CANDIDATE)) {
    if (names.has(found) || found.length > LONGEST[found.includes('/') ? 'path' : 'word']) continue;
    if (index > line.end) line = lineAround(text, index);
    if (!line.isSentence || SPELLED_AS_CODE.test(found) || isUsedAsCode(text, index, index + found.length))
      names.add(found);
  }
  return names;
}

function lineAround(text: string, at: number): { end: number; isSentence: boolean } {
  const next = text.indexOf('\n', at);
  const end = next < 0 ? text.length : next;
  return { end, isSentence: SENTENCE.test(text.slice(text.lastIndexOf('\n', at) + 1, end)) };
}

function isUsedAsCode(text: string, start: number, end: number): boolean {
  return CODE_AFTER.test(text.slice(end, end + 2)) || CODE_BEFORE.test(text.slice(Math.max(0, start - 2), start));
}
