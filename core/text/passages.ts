// Finds and ranks the passages of texts that match a query, in one pass over each text and with no index.
import { stemmer } from 'stemmer';
import { headOf } from '../kernel/text.ts';
import { sum } from '../sum.ts';

/** Texts are compared block by block. A passage is two blocks, so that words on both sides of a border meet. */
const BLOCK = 200;
const MAX_WORDS = 12;
const PASSAGES_PER_TEXT = 3;
/** Of a word's weight: for its stem inside any word, for the word itself, and for standing in the text's title. */
const SHARE = { stem: 1, word: 0.5, title: 0.4 };
const FILLERS = new Set(
  'a an and are as at be by did do does for from how i in is it of on or that the this to was we were what when where which who why with'.split(
    ' ',
  ),
);
const IN_WORD = /[a-z0-9_]/;

/** One string to look for. Its place in the list is its bit in a mask. */
interface Needle {
  text: string;
  isWholeWord: boolean;
  share: number;
  /** In how many blocks it has been seen. */
  blocks: number;
}

/** What one text holds of a query. It is small, so the text itself need not be kept. */
export interface TextMatch {
  inTitle: number;
  /** By the mask of the needles that a passage has, the first blocks at which such a passage starts. */
  passages: Map<number, number[]>;
}

export interface Passage {
  score: number;
  block: number;
}

export class PassageSearch {
  readonly words: string[];
  private readonly needles: Needle[];
  private blocks = 0;

  constructor(query: string) {
    const phrase = plain(query)
      .trim()
      .replace(/^"(.*)"$/s, '$1');
    const segments = [...new Intl.Segmenter('en', { granularity: 'word' }).segment(headOf(phrase, 2000))];
    const all = [...new Set(segments.flatMap(({ segment, isWordLike }) => (isWordLike ? segment : [])))];
    const telling = all.filter((word) => !FILLERS.has(word));
    this.words = (telling.length > 0 ? telling : all).slice(0, MAX_WORDS);
    const needle = (text: string, isWholeWord: boolean, share: number): Needle => ({
      text,
      isWholeWord,
      share,
      blocks: 0,
    });
    this.needles = [
      // A word of one or two letters is inside too many others.
      ...this.words.map((word) => needle(stemOf(word), /^\w{1,2}$/.test(word), SHARE.stem)),
      ...this.words.map((word) => needle(word, true, SHARE.word)),
      ...(phrase !== '' && phrase !== this.words[0] ? [needle(phrase, false, 1)] : []),
    ];
  }

  /** The words that no text so far has had in any form. */
  get missing(): string[] {
    return this.words.filter((_, at) => this.needles[at]?.blocks === 0);
  }

  read(text: string, title: string): TextMatch | undefined {
    const masks = this.masksOf(plain(text));
    const inTitle = this.masksOf(plain(title)).reduce((all, mask) => all | mask, 0);
    const passages = new Map<number, number[]>();
    for (const [block, own] of masks.entries()) {
      if (own === 0) continue;
      const mask = own | (masks[block + 1] ?? 0);
      const starts = passages.get(mask) ?? [];
      if (starts.length < PASSAGES_PER_TEXT && starts.at(-1) !== block - 1) passages.set(mask, [...starts, block]);
    }
    if (passages.size === 0 && inTitle !== 0) passages.set(0, [0]);
    return passages.size > 0 ? { inTitle, passages } : undefined;
  }

  /** A text's best passages, none next to another. Ask once all texts are read, since rare words count for more. */
  best({ inTitle, passages }: TextMatch): Passage[] {
    const ranked = [...passages]
      .flatMap(([mask, starts]) => {
        const score = this.weightOf(mask) + SHARE.title * this.weightOf(inTitle);
        return starts.map((block) => ({ score, block }));
      })
      .sort((a, b) => b.score - a.score || a.block - b.block);
    const chosen: Passage[] = [];
    for (const passage of ranked) {
      if (chosen.every(({ block }) => Math.abs(block - passage.block) > 2)) chosen.push(passage);
      if (chosen.length === PASSAGES_PER_TEXT) break;
    }
    return chosen;
  }

  /** The lines around a passage's rarest match, and the number of the first. */
  excerpt(original: string, { block }: Passage): { line: number; text: string } {
    const text = original.normalize();
    const lower = plain(text);
    const start = block * BLOCK;
    const found = this.needles
      .toSorted((a, b) => this.weight(b) - this.weight(a))
      .map((needle) => indexOf(lower, needle, start))
      .find((at) => at >= 0 && at < start + 2 * BLOCK);
    const at = found ?? start;
    const before = text.slice(headOf(text, Math.max(0, at - BLOCK / 2)).length, at);
    const isWhole = before.length === at;
    // Whole lines, unless the line of the match is itself too long.
    const from = at - before.length + (isWhole ? 0 : before.indexOf('\n') + 1);
    const piece = headOf(text.slice(from), 2 * BLOCK);
    const lineEnd = from + piece.length === text.length ? piece.length : piece.lastIndexOf('\n');
    const shown = lineEnd > at - from ? piece.slice(0, lineEnd).trimEnd() : `${piece}…`;
    const lead = isWhole || before.includes('\n') ? '' : '…';
    return { line: text.slice(0, from).split('\n').length, text: lead + shown };
  }

  private masksOf(text: string): Uint32Array {
    const masks = new Uint32Array(Math.ceil(text.length / BLOCK));
    this.blocks += masks.length;
    for (const [bit, needle] of this.needles.entries()) {
      for (let at = indexOf(text, needle, 0); at >= 0; ) {
        const block = Math.floor(at / BLOCK);
        masks[block] = (masks[block] ?? 0) | (1 << bit);
        needle.blocks++;
        at = indexOf(text, needle, (block + 1) * BLOCK);
      }
    }
    return masks;
  }

  private weightOf(mask: number): number {
    return sum(this.needles.entries(), ([bit, needle]) => (mask & (1 << bit) ? this.weight(needle) : 0));
  }

  private weight({ share, blocks }: Needle): number {
    return share * Math.log(1 + this.blocks / (1 + blocks));
  }
}

/** In lower case, and as long as before. Only the Turkish dotted capital would grow. */
function plain(text: string): string {
  return text.normalize().replaceAll('İ', 'i').toLowerCase();
}

/** What a word's other forms start with: `retr` for "retries", to find "retry". */
function stemOf(word: string): string {
  const stem = /^[a-z]+$/.test(word) ? stemmer(word).replace(/i$/, '') : word;
  return stem.length >= 4 && word.startsWith(stem) ? stem : word;
}

function indexOf(text: string, needle: Needle, from: number): number {
  let at = text.indexOf(needle.text, from);
  const isInside = (): boolean => IN_WORD.test(text.charAt(at - 1) + text.charAt(at + needle.text.length));
  while (at >= 0 && needle.isWholeWord && isInside()) at = text.indexOf(needle.text, at + needle.text.length);
  return at;
}
