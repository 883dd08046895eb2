import { hash } from 'node:crypto';
import type { ToolCall } from '../../../core/kernel/events.ts';

/** What differs between two runs that fail in the same way: durations, clock times, addresses and process ids. */
const VOLATILE =
  /\b(?:\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|secs?|seconds)\b|0x[0-9a-f]{6,16}\b|pid[ =:]{1,3}\d{1,9})|\d\d:\d\d:\d\d(?:[.,]\d{1,9})?/gi;

export function digest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 22);
}

/** A command's other arguments, such as its description, do not change what runs. */
export function callFingerprint({ name, kind, subject, input }: ToolCall): string {
  return digest(JSON.stringify([name, subject, kind === 'shell' ? undefined : input], sortKeys));
}

export function failureFingerprint(text: string): string {
  return digest(text.replace(VOLATILE, ''));
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
