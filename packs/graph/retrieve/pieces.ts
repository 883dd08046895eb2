import type { PlanItem } from '../../../core/kernel/pack-plan.ts';
import { rangesOf } from '../index/chunks.ts';
import type { IndexedFile, Snapshot } from '../index/snapshot.ts';
import { termsOf } from '../index/terms.ts';
import { CONTAINER_KINDS, type Definition, enclosing, type Range } from '../syntax/structure.ts';
import type { RankedFile } from './rank.ts';
import { WEIGHTS } from './weights.ts';

/** A file as the planner sees it. */
export interface CandidateFile {
  file: IndexedFile;
  lines: readonly string[];
  definitions: readonly Definition[];
}

/** Lines that are chosen together: the core of a chunk, or all the rest of it. No two pieces overlap. */
export interface Piece extends Omit<PlanItem, 'cost'> {
  of: CandidateFile;
  chunk: Range;
  ranges: Range[];
  isCore: boolean;
  /** The probability that the task needs the chunk. */
  chance: number;
}

const CHARACTERS_PER_TOKEN = 4;
/** Beside the best chunk, one below this is noise, however much budget is left. */
const NEGLIGIBLE = 0.002;

/** Priority is probability per token, so the likeliest declarations come whole, and the less likely by their best lines. */
export function piecesOf(
  snapshot: Snapshot,
  files: readonly RankedFile[],
  worth: ReadonlyMap<string, number>,
  budget: number,
): Piece[] {
  const floor = NEGLIGIBLE * (files[0]?.chance ?? 0);
  const perFile = Math.max(12, budget / 100);
  return files.flatMap((ranked, place) => {
    if (ranked.chance < floor) return [];
    const { file } = ranked;
    const of = { file, lines: snapshot.lines(file), definitions: snapshot.definitionsIn(file) };
    const chunks = weighChunks(ranked, of);
    const best = chunks[0]?.chunk;
    // What a task is most about comes first and whole, if it leaves room for more.
    const lead = place === 0 && best ? declarationAt(of, best) : undefined;
    const leads = lead !== undefined && sizeOf(of, [lead]) <= WEIGHTS.leadShare * budget;

    return chunks.flatMap(({ chunk, chance }, at) => {
      const isLead = leads && chunk.startLine >= lead.startLine && chunk.endLine <= lead.endLine;
      if (!isLead && at > 0 && (at >= perFile || chance < floor)) return [];
      const core = coreOf(of, chunk, worth);
      const rest = [
        { startLine: chunk.startLine, endLine: core.startLine - 1 },
        { startLine: core.endLine + 1, endLine: chunk.endLine },
      ].filter(({ startLine, endLine }) => startLine <= endLine);
      const density = (value: number, ranges: Range[]): number => value / sizeOf(of, ranges) ** WEIGHTS.costExponent;
      const entry = at === 0 ? WEIGHTS.firstOfFile * ranked.chance : 0;
      const whole = isLead ? 1 + chance : density(chance + entry, [chunk]);
      const first = Math.max(whole, density(WEIGHTS.inCore * chance + entry, [core]));
      const piece = { source: file.path, of, chunk, chance };
      const pieces = [{ ...piece, id: `${chunk.startLine}a`, ranges: [core], isCore: true, priority: first }];
      const second = isLead ? whole : Math.min(whole, density((1 - WEIGHTS.inCore) * chance, rest));
      if (rest.length > 0)
        pieces.push({ ...piece, id: `${chunk.startLine}b`, ranges: rest, isCore: false, priority: second });
      return pieces;
    });
  });
}

function sizeOf({ lines }: CandidateFile, ranges: readonly Range[]): number {
  let characters = 0;
  for (const { startLine, endLine } of ranges) {
    for (let line = startLine; line <= endLine; line++) characters += (lines[line - 1] ?? '').trim().length + 4;
  }
  return 10 + characters / CHARACTERS_PER_TOKEN;
}

function declarationAt({ definitions }: CandidateFile, chunk: Range): Range {
  const around = definitions.findLast(
    ({ startLine, endLine }) => startLine <= chunk.startLine && chunk.endLine <= endLine,
  );
  return around && !CONTAINER_KINDS.has(around.kind) ? around : chunk;
}

/** Shares a file's chance among its chunks, best first. A match in a long function raises its other parts too. */
function weighChunks({ chunks: matched, chance }: RankedFile, of: CandidateFile): { chunk: Range; chance: number }[] {
  const own = new Map(matched.map(({ startLine, score }) => [startLine, score]));
  const all = rangesOf(of.lines, of.definitions).map((chunk) => ({ chunk, declaration: declarationAt(of, chunk) }));
  const bestOf = new Map<Range, number>();
  for (const { chunk, declaration } of all)
    bestOf.set(declaration, Math.max(bestOf.get(declaration) ?? 0, own.get(chunk.startLine) ?? 0));

  const weighed = all.map(({ chunk, declaration }) => {
    const alone = own.get(chunk.startLine) ?? 0;
    const score = alone + WEIGHTS.sameDeclaration * ((bestOf.get(declaration) ?? 0) - alone);
    const size = sizeOf(of, [chunk]) ** WEIGHTS.sizeExponent;
    // A file that matches by its path alone is read from the top.
    return { chunk, chance: matched.length === 0 ? 1 / chunk.startLine : size * score ** WEIGHTS.chunkSharpness };
  });
  const total = weighed.reduce((sum, each) => sum + each.chance, 0);
  for (const each of weighed) each.chance *= chance / total;
  return weighed.filter((each) => each.chance > 0).sort((a, b) => b.chance - a.chance);
}

const COMMENT = /^\s*(?:\/\/|\/?\*|#\s)/;

/** The few lines of a chunk that hold most of the task's terms. */
function coreOf({ lines, definitions }: CandidateFile, chunk: Range, worth: ReadonlyMap<string, number>): Range {
  const size = Math.round(WEIGHTS.coreLines);
  if (chunk.endLine - chunk.startLine < size + 2) return chunk;
  const declared = enclosing(definitions, chunk.endLine)?.line;
  const scores = lines.slice(chunk.startLine - 1, chunk.endLine).map((line, at) => {
    const score = [...new Set(termsOf(line))].reduce((sum, term) => sum + (worth.get(term) ?? 0), 0);
    return (
      score * (chunk.startLine + at === declared ? WEIGHTS.declaredLine : COMMENT.test(line) ? WEIGHTS.comment : 1)
    );
  });
  let [best, most] = [0, -1];
  for (let at = 0; at + size <= scores.length; at++) {
    // What follows a match says more than what comes before it, so the window leans forward.
    const score = scores
      .slice(at, at + size)
      .reduce((sum, each, offset) => sum + each * (1 - 0.1 * Math.abs(offset - 1)), 0);
    if (score > most) [best, most] = [at, score];
  }
  return { startLine: chunk.startLine + best, endLine: chunk.startLine + best + size - 1 };
}
