import { codeOf, messageOf } from '../../../core/errors.ts';

export interface Skipped {
  path: string;
  reason: string;
  count: number;
}

/** A file of unknown rows could otherwise give a reason for each. */
const MAX_REASONS_PER_FILE = 20;

const SYSTEM_REASONS: Record<string, string> = {
  EACCES: 'no permission to read it',
  EPERM: 'no permission to read it',
  ELOOP: 'a loop of links',
  ENOENT: 'it is gone, or a link to nothing',
};

/** What was left out of a reading, and why. */
export class Skips {
  private readonly byPath = new Map<string, Map<string, number>>();

  add(path: string, reason: string, count = 1): void {
    const reasons = this.byPath.get(path) ?? new Map<string, number>();
    const key = reasons.has(reason) || reasons.size < MAX_REASONS_PER_FILE ? reason : 'other faults';
    this.byPath.set(path, reasons.set(key, (reasons.get(key) ?? 0) + count));
  }

  addError(path: string, error: unknown): void {
    this.add(path, SYSTEM_REASONS[codeOf(error) ?? ''] ?? `unreadable: ${messageOf(error)}`);
  }

  forget(reason: string): void {
    for (const reasons of this.byPath.values()) reasons.delete(reason);
  }

  list(): Skipped[] {
    return [...this.byPath].flatMap(([path, reasons]) =>
      [...reasons].map(([reason, count]) => ({ path, reason, count })),
    );
  }
}
