/** What the page tells its script about each chart. It travels as JSON, in the canvas's `data-chart`. */

export type Unit = 'dollars' | 'tokens' | 'share';

/** Each is a custom property in the style sheet. */
export type Colour = 'one' | 'two' | 'three' | 'four' | 'five' | 'rest' | 'measured' | 'replayed' | 'miss' | 'ink';

export interface StackSpec {
  kind: 'stack';
  unit: Unit;
  labels: string[];
  /** `null` where there is nothing to draw. */
  series: { name: string; colour: Colour; values: (number | null)[] }[];
}

export interface BarsSpec {
  kind: 'bars';
  unit: Unit;
  colour: Colour;
  bars: { label: string; value: number; interval?: [low: number, high: number] | null }[];
}

export type Point = [request: number, tokens: number];

export interface GrowthSpec {
  kind: 'growth';
  /** The same for all sessions, so that they can be compared. */
  maxTokens: number;
  points: Point[];
  misses: Point[];
  compactions: Point[];
}

export type ChartSpec = StackSpec | BarsSpec | GrowthSpec;
