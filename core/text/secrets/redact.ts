// The one secret detector. Its rules are large, so no hook of a tool call loads it.
import { passwords } from './passwords.ts';
import { MARK, type Medium, type Secret } from './secret.ts';
import { certainTokens, likelyTokens } from './tokens.ts';

const COLOUR = /\x1b\[[\d;]{0,20}[mK]/g;
const ESCAPED_BREAK = /\\[nrt]/g;

/** A colour or a `\n` ends in a letter, which would join the token after it to a word. Places stay as they are. */
function without(pattern: RegExp, text: string): string {
  return text.replace(pattern, ({ length }) => ' '.repeat(length));
}

/** Whether a text has a private key, or a token of a form that leaves no doubt. */
export function holdsKey(text: string): boolean {
  return certainTokens(without(ESCAPED_BREAK, without(COLOUR, text))).length > 0;
}

/** In order. Those that overlap are one. */
function secretsIn(text: string, medium: Medium): Secret[] {
  const plain = without(COLOUR, text);
  const spaced = without(ESCAPED_BREAK, plain);
  const found = [...certainTokens(spaced), ...likelyTokens(spaced, medium), ...passwords(plain, medium)];
  const secrets: Secret[] = [];
  for (const secret of found.sort((a, b) => a.start - b.start)) {
    const last = secrets.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else secrets.push(secret);
  }
  return secrets;
}

/** Takes out what is likely a secret, and adds its kind to `found`. Redacting twice changes nothing more. */
export function redact(
  text: string,
  found: string[] = [],
  { medium = 'text', mark = MARK }: { medium?: Medium; mark?: string } = {},
): string {
  const secrets = secretsIn(text, medium);
  for (const { kind } of secrets) found.push(kind);
  const kept = secrets.map(({ start }, at) => text.slice(secrets[at - 1]?.end ?? 0, start));
  return [...kept, text.slice(secrets.at(-1)?.end ?? 0)].join(mark);
}

/** The same for every string in JSON data. A string is judged with its key, as in `"password": "..."`. */
export function redactData<T>(data: T, found: string[]): T {
  return JSON.parse(JSON.stringify(data), (key, value: unknown) => {
    if (typeof value !== 'string') return value;
    const named = `${key}: "${value}"`;
    if (value.length > 500 || redact(named) !== `${key}: "${MARK}"`) return redact(value, found);
    if (value !== MARK) found.push('assigned secret');
    return MARK;
  });
}
