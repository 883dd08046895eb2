import type { Span } from './json/span.ts';

/** What every API's history comes down to. With `encoded`, a call's `input` is a string: JSON, or any text. */
export type Item =
  | { is: 'call'; id?: string; name: string; input?: Span; encoded?: 'json' | 'text' }
  | { is: 'result'; id?: string; content?: Span }
  | { is: 'other'; byModel: boolean; byUser?: boolean; bytes: number };

export type CallItem = Extract<Item, { is: 'call' }>;
