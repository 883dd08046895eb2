import type { Vocabulary } from './vocabulary.ts';

/** A pair is one number, `rank * POSITIONS + start`, so the least is the best rank, and the leftmost of equals. */
const POSITIONS = 2 ** 32;

function push(heap: number[], value: number): void {
  let at = heap.length;
  for (; at > 0 && (heap[(at - 1) >> 1] as number) > value; at = (at - 1) >> 1)
    heap[at] = heap[(at - 1) >> 1] as number;
  heap[at] = value;
}

function pop(heap: number[]): number {
  const least = heap[0] as number;
  const value = heap.pop() as number;
  let at = 0;
  for (let child = 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && (heap[child + 1] as number) < (heap[child] as number)) child++;
    if ((heap[child] as number) >= value) break;
    heap[at] = heap[child] as number;
    at = child;
  }
  if (heap.length > 0) heap[at] = value;
  return least;
}

/** How many tokens byte-pair merging leaves. With a heap, a line of a million `=` costs n log n and not n squared. */
export function tokensIn(piece: Uint8Array, vocabulary: Vocabulary): number {
  const size = piece.length;
  if (vocabulary.rankOf(piece, 0, size) >= 0) return 1;
  const next = Array.from(piece, (_, at) => at + 1);
  const previous = next.map((at) => at - 2);
  const ranks = next.map(() => -1);
  const heap: number[] = [];
  const offer = (start: number): void => {
    const end = next[next[start] as number];
    const rank = end === undefined ? -1 : vocabulary.rankOf(piece, start, end);
    ranks[start] = rank;
    if (rank >= 0) push(heap, rank * POSITIONS + start);
  };
  for (let start = 0; start < size - 1; start++) offer(start);

  let count = size;
  while (heap.length > 0) {
    const pair = pop(heap);
    const start = pair % POSITIONS;
    if (ranks[start] !== (pair - start) / POSITIONS) continue;
    const absorbed = next[start] as number;
    const end = next[absorbed] as number;
    ranks[absorbed] = -1;
    next[start] = end;
    if (end < size) previous[end] = start;
    count--;
    offer(start);
    if (start > 0) offer(previous[start] as number);
  }
  return count;
}
