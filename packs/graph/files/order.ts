import { compare } from '../../../core/kernel/text.ts';

export function byPath(a: { path: string }, b: { path: string }): number {
  return compare(a.path, b.path);
}
