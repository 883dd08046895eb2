import { digestOf } from '../../../core/system/files/digest.ts';
import type { Arm, BenchTask, TaskFile } from './task-file.ts';

export interface Slot {
  task: BenchTask;
  arm: Arm;
  repeat: number;
}

function shuffled<T extends { name: string }>(items: readonly T[], salt: string): T[] {
  return items
    .map((item) => ({ item, rank: digestOf(`${salt} ${item.name}`).sha256 }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ item }) => item);
}

/**
 * Round after round over all tasks. A task's arms run back to back, so that they meet the provider in the same state,
 * and they take turns at going first.
 */
export function scheduleOf({ tasks, arms, repeats, seed }: TaskFile): Slot[] {
  const order = shuffled(arms, `${seed}`);
  const ranks = new Map(shuffled(tasks, `${seed}`).map((task, rank) => [task, rank]));
  return Array.from({ length: repeats }, (_, round) => round).flatMap((round) =>
    shuffled(tasks, `${seed} ${round}`).flatMap((task) => {
      const first = ((ranks.get(task) ?? 0) + round) % order.length;
      return [...order.slice(first), ...order.slice(0, first)].map((arm) => ({ task, arm, repeat: round + 1 }));
    }),
  );
}
