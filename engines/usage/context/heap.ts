import { sum } from '../../../core/sum.ts';
import { keepHeap } from '../../../core/system/heap.ts';
import type { ReportScope } from '../sources/scope.ts';

const LARGE_BYTES = 200e6;

/**
 * On a large history, trades some speed for the 60 MB that V8 would leave to garbage. It stops the heap's growth and
 * cannot undo it, so a command that counts the requests first calls this before that.
 */
export function spareMemory({ sources }: ReportScope): void {
  if (sum(sources.files, ({ size }) => size) > LARGE_BYTES) keepHeap('small');
}
