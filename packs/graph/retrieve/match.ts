import { sum } from '../../../core/sum.ts';
import { fileOfId, lengthOfId } from '../index/chunks.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { NAME_MARK, PATH_MARK } from '../index/terms.ts';
import type { ParsedTask } from './task.ts';
import { WEIGHTS } from './weights.ts';

/** Scores by the task's words alone. */
export interface Matches {
  /** By chunk id. */
  chunks: Map<number, number>;
  /** By file id: the file's text as one document, and its path. */
  texts: Map<number, number>;
  paths: Map<number, number>;
  /** What each term is worth where it occurs. */
  worth: Map<string, number>;
}

export function rarity(matching: number, all: number): number {
  return Math.log(1 + Math.max(0.5, all - matching + 0.5) / (matching + 0.5));
}

export function saturated(count: number, relativeLength: number, norm: number): number {
  const { saturation } = WEIGHTS;
  return (count * (saturation + 1)) / (count + saturation * (1 - norm + norm * relativeLength));
}

function add(scores: Map<number, number>, key: number, amount: number): void {
  scores.set(key, (scores.get(key) ?? 0) + amount);
}

/** BM25 from FTS5's postings, since its own `bm25()` can neither weigh a query's terms nor score whole files. */
export function match(snapshot: Snapshot, task: ParsedTask): Matches {
  const matches: Matches = { chunks: new Map(), texts: new Map(), paths: new Map(), worth: new Map() };
  const files = snapshot.files.size;
  const chunks = sum(snapshot.files.values(), (file) => file.chunks);
  const terms = sum(snapshot.files.values(), (file) => file.terms);

  for (const [term, weight] of task.terms) {
    const postings = snapshot.postings(term);
    const inFile = new Map<number, number>();
    const inChunks = postings.reduce((count, id, at) => (id === postings[at - 1] ? count : count + 1), 0);
    const worth = weight * rarity(inChunks, chunks);
    for (let at = 0, count = 1; at < postings.length; at++, count++) {
      const id = postings[at] as number;
      if (id === postings[at + 1]) continue;
      add(matches.chunks, id, worth * saturated(count, (lengthOfId(id) * chunks) / terms, WEIGHTS.lengthNorm));
      add(inFile, fileOfId(id), count);
      count = 0;
    }
    if (postings.length > 0) matches.worth.set(term, worth);
    const inNames = snapshot.postings(NAME_MARK + term);
    const nameWorth = WEIGHTS.inName * worth + WEIGHTS.inRareName * weight * rarity(inNames.length, chunks);
    for (const id of inNames) add(matches.chunks, id, nameWorth);

    const fileWorth = weight * rarity(inFile.size, files);
    for (const [file, count] of inFile) {
      const relativeLength = (snapshot.fileWithId(file).terms * files) / terms;
      add(matches.texts, file, fileWorth * saturated(count, relativeLength, WEIGHTS.fileLengthNorm));
    }
    const inPaths = snapshot.postings(PATH_MARK + term);
    for (const id of inPaths) add(matches.paths, fileOfId(id), weight * rarity(inPaths.length, files));
  }
  return matches;
}
