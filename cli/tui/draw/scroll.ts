import { dim, type ScreenLine } from './line.ts';

const clamp = (value: number, most: number): number => Math.max(0, Math.min(most, value));

/** How far a key moves, or `undefined` for one that does not. */
export function stepOf(key: string, page: number): number | undefined {
  const far = Number.MAX_SAFE_INTEGER / 2;
  return { up: -1, down: 1, 'page-up': -page, 'page-down': page, home: -far, end: far }[key];
}

export function moved(at: number, step: number, count: number): number {
  return clamp(Math.round(at + step), count - 1);
}

/** The part of a long list that is on the screen. */
export class Scroll {
  top = 0;
  page = 1;
  private count = 0;

  get isAtEnd(): boolean {
    return this.top + this.page >= this.count;
  }

  press(key: string): void {
    this.top = clamp(Math.round(this.top + (stepOf(key, this.page) ?? 0)), this.count - this.page);
  }

  /** Moves no further than it must to show the items from `first` to `last`. */
  window<T>(items: readonly T[], height: number, first?: number, last = first): T[] {
    [this.page, this.count] = [Math.max(1, height), items.length];
    if (first !== undefined && last !== undefined) this.top = Math.min(first, Math.max(this.top, last - height + 1));
    this.top = clamp(this.top, items.length - height);
    return items.slice(this.top, this.top + height);
  }

  /** Lines that do not all fit end with one that says where the window is. */
  lines(lines: readonly ScreenLine[], height: number, first?: number, last?: number): ScreenLine[] {
    if (lines.length <= height) return this.window(lines, height);
    const shown = this.window(lines, height - 1, first, last);
    return [...shown, [dim(`${this.top + 1}-${this.top + shown.length} of ${lines.length} lines`)]];
  }
}
