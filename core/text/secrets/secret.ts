export const MARK = '[REDACTED]';

/** Where a secret stands in a text. */
export interface Secret {
  kind: string;
  start: number;
  end: number;
}

/**
 * `text` is what people and programs write: notes, commands, output. In a repository's files far more looks like a
 * secret and is none, so a value there has to look made up at random, and in `code` it has to be in quotes.
 */
export type Medium = 'text' | 'file' | 'code';

/** The group named `value` of each match that `accepts` lets pass. The pattern needs the flags `d` and `g`. */
export function valuesOf(
  text: string,
  kind: string,
  pattern: RegExp,
  accepts: (value: string, match: RegExpExecArray) => boolean,
): Secret[] {
  return [...text.matchAll(pattern)].flatMap((match) => {
    const [start, end] = match.indices?.groups?.value ?? [match.index, match.index + match[0].length];
    const quotes = /^(\\?["'`]).*\1$/s.exec(text.slice(start, end))?.[1]?.length ?? 0;
    const secret = { kind, start: start + quotes, end: end - quotes };
    return accepts(text.slice(secret.start, secret.end), match) ? [secret] : [];
  });
}
