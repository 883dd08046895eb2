import { messageOf, ToolkitError, UsageError } from '../errors.ts';
import { counted } from '../kernel/text.ts';

export interface LineSelection {
  /** `A-B`, `A-` or `A`, counted from 1. */
  lines?: string;
  /** Keeps the matching lines, each with its number. */
  grep?: string;
}

export async function linesIn(original: string, { lines, grep }: LineSelection): Promise<string> {
  if (lines === undefined && grep === undefined) return original;
  const all = original.split(/(?<=\n)/);
  const [first, last] = lines === undefined ? [1, all.length] : parseRange(lines, all.length);
  const chosen = all.slice(first - 1, last);
  if (grep === undefined) return chosen.join('');
  const matches = await compile(grep);
  return chosen.map((line, at) => (matches(line) ? `${first + at}:${line}` : '')).join('');
}

function parseRange(range: string, total: number): [number, number] {
  const [, from, dash, to] = /^\s*(\d+)(-)?(\d+)?\s*$/.exec(range) ?? [];
  const first = Number(from);
  const last = dash ? Number(to ?? Number.MAX_SAFE_INTEGER) : first;
  if (!(first >= 1 && last >= first)) {
    throw new UsageError(`"${range}" is not a range of lines.`, { next: 'Write it as 10-40, 10- or 10.' });
  }
  if (first > total) {
    throw new ToolkitError(`The original has only ${counted(total, 'line')}.`, { next: `Ask for part of 1-${total}.` });
  }
  return [first, last];
}

/** RE2 matches in linear time, so no pattern can hang the server. */
async function compile(pattern: string): Promise<(line: string) => boolean> {
  const { RE2JS } = await import('re2js');
  try {
    const compiled = RE2JS.compile(pattern);
    return (line) => compiled.test(line.replace(/\r?\n$/, ''));
  } catch (cause) {
    throw new UsageError(`"${pattern}" is not a valid pattern: ${messageOf(cause)}`, {
      next: 'Patterns use RE2 syntax, which has no lookaround or backreferences.',
      cause,
    });
  }
}
