import type { Note } from '../notes/note.ts';
import type { Notes } from '../notes/notes.ts';
import { conceptsOf } from './query.ts';
import { rank } from './rank.ts';
import { snippetOf } from './snippet.ts';

/** How many matches FTS5 may score at once: a share of the notes, within bounds that keep a search quick. */
const MATCHES = { share: 0.05, least: 800, most: 3000 };
const POOL = 40;
const COMPLETIONS = 4;
const MIN_PREFIX = 3;

export interface Hit {
  note: Note;
  snippet: string;
}

/** Any word may match. Any text is a valid query, and one with no words finds nothing. */
export function search(
  notes: Notes,
  query: string,
  { limit, everywhere = false }: { limit: number; everywhere?: boolean },
): Hit[] {
  return notes.reading(() => {
    const { index } = notes;
    const notesWith = counter((term) => index.notesWith(term));
    const concepts = conceptsOf(query).map(({ own, related }) => {
      // A word that no note has may be the start of one, as `kube` is.
      const isUnknown = own !== undefined && own.length >= MIN_PREFIX && notesWith(own) === 0;
      const all = isUnknown ? [...related, ...index.completionsOf(own, COMPLETIONS)] : related;
      return { own, related: all.filter((term) => notesWith(term) > 0) };
    });
    const own = concepts.flatMap((concept) => (concept.own && notesWith(concept.own) > 0 ? concept.own : []));
    const related = [...new Set(concepts.flatMap((concept) => concept.related))];

    const pool = new Set<number>();
    const addMatches = (...groups: string[][]): void => {
      if (groups.some((terms) => terms.length === 0)) return;
      for (const seq of index.best(groups, everywhere ? undefined : notes.projects, POOL + limit)) pool.add(seq);
    };
    const { notes: total, length } = index.size;
    const budget = Math.min(Math.max(total * MATCHES.share, MATCHES.least), MATCHES.most);
    const byRarity = (terms: string[]): string[] => terms.toSorted((a, b) => notesWith(a) - notesWith(b));
    const withinBudget = (terms: string[]): string[] => {
      let matches = 0;
      return byRarity(terms).filter((term) => {
        matches += notesWith(term);
        return matches <= budget;
      });
    };
    // Rare words say the most and cost the least. Common ones only have to tell those matches apart.
    const rare = withinBudget(own);
    const sorted = byRarity(own);
    if (rare.length === own.length || own.length === 1) addMatches(own);
    else if (rare.length > 0) addMatches(rare, own);
    else addMatches(sorted.slice(0, 1), sorted.slice(1));
    const widened = withinBudget([...own, ...related]);
    if (widened.some((term) => !rare.includes(term))) addMatches(widened);
    if (pool.size < limit) addMatches([...own, ...related]);

    const ranked = rank(index.read(pool), concepts, { notes: total, meanLength: length / total, notesWith });
    return ranked.slice(0, limit).map((seq) => {
      const note = notes.at(seq);
      return { note, snippet: snippetOf(note.text, own.length > 0 ? own : related) };
    });
  });
}

/** Remembers its answers. A phrase is taken to be as frequent as its rarest word. */
function counter(count: (term: string) => number): (term: string) => number {
  const known = new Map<string, number>();
  return (term) => {
    const noteCount = known.get(term) ?? Math.min(...term.split(' ').map(count));
    known.set(term, noteCount);
    return noteCount;
  };
}
