export type FailureKind =
  | 'rate-limit'
  | 'overloaded'
  | 'server'
  | 'timeout'
  | 'network'
  | 'aborted'
  | 'auth'
  /** Credit or a spend limit has run out. */
  | 'quota'
  /** The request is longer than the model or the server takes. */
  | 'too-large'
  | 'invalid'
  | 'tls'
  | 'unknown';

export interface RetryAdvice {
  kind: FailureKind;
  /** Whether the same request, sent again after `waitMs`, may succeed. */
  retry: boolean;
  /** What the server asked for, or the back-off if that is longer. */
  waitMs: number;
}

export interface RetryOptions {
  /** How many tries have been made before the one that failed. */
  attempt?: number;
  /** A server that asks for a longer wait is not tried again. One minute unless given. */
  maxWaitMs?: number;
}

const BACKOFF_MS = 400;
const MAX_BACKOFF_MS = 30_000;
const MAX_CAUSES = 8;
const TEMPORARY: readonly FailureKind[] = ['rate-limit', 'overloaded', 'server', 'timeout', 'network'];

const BY_STATUS: Readonly<Record<number, FailureKind>> = {
  401: 'auth',
  402: 'quota',
  403: 'auth',
  408: 'timeout',
  413: 'too-large',
  429: 'rate-limit',
  500: 'server',
  502: 'server',
  503: 'overloaded',
  504: 'timeout',
  529: 'overloaded',
};

/** Providers send these under a status that says something else: 429 for no credit, 400 for a full context. */
const BY_WORDS: readonly [FailureKind, RegExp][] = [
  ['quota', /insufficient_quota|billing_error|credit balance is too low/],
  ['too-large', /context_length_exceeded|prompt is too long|maximum context length|exceeds? the context window/],
];

/** For the names, codes and types of an error that has no status, such as one in the middle of a stream. */
const BY_LABEL: readonly [FailureKind, RegExp][] = [
  ['tls', /CERT|SSL|TLS|SIGNATURE/],
  ['timeout', /Timeout|TIMEOUT|TIMEDOUT|timeout_error/],
  ['aborted', /Abort|ABORT_ERR/],
  ['overloaded', /overloaded/],
  ['rate-limit', /rate_limit/],
  ['server', /\b(?:api|server)_error/],
  ['auth', /(?:authentication|permission)_error/],
  ['invalid', /invalid_request_error/],
  [
    'network',
    /\bE(?:CONN\w+|PIPE|NOTFOUND|AI_AGAIN|(?:NET|HOST)(?:UNREACH|DOWN))\b|UND_ERR_SOCKET|(?:Connection|Network)Error/,
  ],
];

/** Says whether a failed request is worth sending again. It takes an SDK's error, a `Response`, or a system error. */
export function classifyFailure(failure: unknown, { attempt = 0, maxWaitMs = 60_000 }: RetryOptions = {}): RetryAdvice {
  const parts = partsOf(failure);
  const kind = kindOf(parts);
  const header = (name: string): string | undefined => parts.map((part) => headerOf(part, name)).find(Boolean);
  const asked = askedWait(header('retry-after-ms'), header('retry-after'));
  const told = header('x-should-retry');
  const isTemporary = told === 'true' || (told !== 'false' && TEMPORARY.includes(kind));
  const backoff = Math.min(BACKOFF_MS * 2 ** attempt, MAX_BACKOFF_MS, maxWaitMs);
  return { kind, retry: isTemporary && asked <= maxWaitMs, waitMs: Math.max(asked, backoff) };
}

type Fields = Readonly<Record<string, unknown>>;

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

/** The failure, with the causes, responses and bodies inside it. */
function partsOf(failure: unknown): Fields[] {
  const parts = [failure].filter(isFields);
  for (const part of parts) {
    if (parts.length < MAX_CAUSES) parts.push(...[part.response, part.error, part.cause].filter(isFields));
  }
  return parts;
}

function kindOf(parts: readonly Fields[]): FailureKind {
  const texts = (pick: (part: Fields) => unknown[]): string =>
    parts
      .flatMap(pick)
      .filter((value) => typeof value === 'string')
      .join(' ');
  const labels = texts((part) => [part.name, part.constructor?.name, part.code, part.type]);
  const words = `${labels} ${texts((part) => [part.message])}`;
  const worded = BY_WORDS.find(([, pattern]) => pattern.test(words))?.[0];
  const statuses = parts.flatMap((part) => [part.status, part.statusCode]);
  const status = statuses.find((value): value is number => typeof value === 'number' && value >= 400);
  if (worded) return worded;
  if (status) return BY_STATUS[status] ?? (status < 500 || status === 501 || status === 505 ? 'invalid' : 'server');
  return BY_LABEL.find(([, pattern]) => pattern.test(labels))?.[0] ?? 'unknown';
}

function headerOf({ headers }: Fields, name: string): string | undefined {
  if (!isFields(headers)) return undefined;
  const value: unknown =
    typeof headers.get === 'function'
      ? headers.get(name)
      : Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
  return value === undefined || value === null ? undefined : String(value);
}

/** `Retry-After` is seconds or a date. */
function askedWait(milliseconds: string | undefined, after: string | undefined = ''): number {
  if (Number(milliseconds) > 0) return Number(milliseconds);
  const wait = /^\d+(?:\.\d+)?$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return Math.max(0, wait || 0);
}
