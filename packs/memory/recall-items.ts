/** Who gets the shared budget first. Modes have 80. Within a kind, each further item ranks `step` lower. */
export const PRIORITY = {
  pinned: { first: 72, step: 2 },
  request: { first: 76, step: 7 },
  correction: { first: 68, step: 5 },
  failure: { first: 71, step: 0 },
  todo: { first: 70, step: 2 },
  changed: { first: 69, step: 1 },
  read: { first: 58, step: 1 },
  title: { first: 30, step: 1 },
} as const;

/** The agent waits for its hooks, so they do not wait long for another writer. */
export const HOOK_BUSY_MS = 3000;

export function priorityOf(kind: keyof typeof PRIORITY, place: number): number {
  return PRIORITY[kind].first - place * PRIORITY[kind].step;
}

/** Recalled text stays on its own line, and cannot close the tag that a host wraps it in. */
export function listed(text: string): string {
  return `- ${text
    .trim()
    .replace(/\s*[\r\n\u2028\u2029]\s*/g, ' ⏎ ')
    .replaceAll('</', '<\\/')}`;
}
