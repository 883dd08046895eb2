import type { Indexed } from '../notes/search-index.ts';
import { type Concept, stopTerms } from './query.ts';

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.5;
const TITLE_WEIGHT = 2;
const RELATED_WEIGHT = 0.8;
/** Words that the best notes share lift other notes that have them. */
const FEEDBACK = { notes: 5, terms: 12, weight: 0.2, characters: 1000 };

export interface Statistics {
  notes: number;
  meanLength: number;
  notesWith(term: string): number;
}

type Scored = Indexed & { score: number; damping: number };

/**
 * BM25 again, over the notes that FTS5 found. FTS5 cannot weigh terms, and it would count a note that has five
 * words for one thing five times.
 */
export function rank(pool: readonly Indexed[], concepts: readonly Concept[], statistics: Statistics): number[] {
  const { notes, meanLength, notesWith } = statistics;
  const rarity = (noteCount: number): number =>
    Math.log(1 + (Math.max(notes - noteCount, 0) + 0.5) / (noteCount + 0.5));
  const scored = pool.map((note): Scored => {
    const length = (occurrences(note.head, ' ') + occurrences(note.body, ' ') - 2) / meanLength;
    return { ...note, score: 0, damping: SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length) };
  });

  for (const { own, related } of concepts) {
    const noteCount = [...related, own ?? ''].reduce((sum, term) => sum + notesWith(term), 0);
    const forms = related.map((term) => ({ needle: ` ${term} `, weight: RELATED_WEIGHT * rarity(noteCount) }));
    if (own) forms.push({ needle: ` ${own} `, weight: rarity(notesWith(own)) });
    for (const note of scored) {
      note.score += forms.reduce((best, { needle, weight }) => Math.max(best, weight * presence(note, needle)), 0);
    }
  }
  scored.sort(bestFirst);

  // The best notes keep their places: feedback from their own words would only favour them.
  const [top, others] = [scored.slice(0, FEEDBACK.notes), scored.slice(FEEDBACK.notes)];
  const asked = new Set(concepts.map(({ own }) => own));
  const feedback = new Map<string, number>();
  for (const { head, body, score } of others.length > 0 ? top : []) {
    const terms = new Set(`${head}${body}`.slice(0, FEEDBACK.characters).split(' '));
    for (const term of terms) {
      if (term === '' || asked.has(term) || stopTerms.has(term) || notesWith(term) < 2) continue;
      feedback.set(term, (feedback.get(term) ?? 0) + (score * rarity(notesWith(term))) / Math.sqrt(terms.size));
    }
  }
  const strongest = [...feedback].sort((a, b) => b[1] - a[1]).slice(0, FEEDBACK.terms);
  for (const [term, strength] of strongest) {
    const weight = (FEEDBACK.weight * rarity(notesWith(term)) * strength) / (strongest[0]?.[1] ?? 1);
    for (const note of others) note.score += weight * presence(note, ` ${term} `);
  }
  return [...top, ...others.sort(bestFirst)].map(({ seq }) => seq);
}

function presence({ head, body, damping }: Scored, needle: string): number {
  const count = TITLE_WEIGHT * occurrences(head, needle) + occurrences(body, needle);
  return (count * (SATURATION + 1)) / (count + damping);
}

function occurrences(terms: string, needle: string): number {
  let count = 0;
  for (let at = terms.indexOf(needle); at !== -1; at = terms.indexOf(needle, at + 1)) count++;
  return count;
}

function bestFirst(a: Scored, b: Scored): number {
  return b.score - a.score || b.updated - a.updated || b.seq - a.seq;
}
