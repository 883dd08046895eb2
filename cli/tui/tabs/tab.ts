import type { QueryState } from '../data/feed.ts';
import { paragraph, type ScreenLine, type Size } from '../draw/line.ts';

export type Hint = [key: string, does: string];

export interface Tab {
  readonly title: string;
  /** The most useful first: the last are dropped where there is no room. */
  hints(): Hint[];
  press(key: string): void;
  draw(size: Size): ScreenLine[];
}

/** What stands in for an answer that has not come: its error, or what is being done for it. */
export function placeholderLines({ error, share }: QueryState<unknown>, doing: string, width: number): ScreenLine[] {
  if (error) return paragraph(`Error: ${error}`, width, 'bad');
  return paragraph(`${doing} ...${share === undefined ? '' : ` ${Math.floor(share * 100)}%`}`, width, 'dim');
}
