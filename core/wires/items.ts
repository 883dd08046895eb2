import type { JsonSpan } from '../text/json-span.ts';

/** What every API's history comes down to. With `encoded`, a call's `input` is a string: JSON, or any text. */
export type WireItem =
  | { is: 'call'; block: JsonSpan; id?: string; name: string; input?: JsonSpan; encoded?: 'json' | 'text' }
  | { is: 'result'; id?: string; content?: JsonSpan; failed: boolean }
  | { is: 'other'; byModel: boolean; byUser?: boolean; bytes: number };

export type CallItem = Extract<WireItem, { is: 'call' }>;
