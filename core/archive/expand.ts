import { messageOf, ToolkitError, UsageError } from '../errors.ts';
import { counted } from '../kernel/text.ts';
import type { Store } from '../store/store.ts';

export interface ExpandRequest {
  id: string;
  /** `A-B`, `A-` or `A`, counted from 1. */
  lines?: string;
  /** Keeps the matching lines, each with its number. */
  grep?: string;
  /** Limits the lookup to what was archived in this project. */
  project?: string;
}

/** The original, byte for byte, or the lines of it that were asked for. */
export async function expand(store: Store, request: ExpandRequest): Promise<Buffer> {
  const { id, lines, grep, project } = request;
  const found = store.archive.get(id, project);
  if (found.state === 'expired') {
    throw new ToolkitError(`${id} expired from the archive on ${new Date(found.at).toISOString().slice(0, 10)}.`, {
      next: 'Run the command again. archive.max_days and archive.max_mb set how much is kept.',
    });
  }
  if (found.state === 'unknown') {
    throw new ToolkitError(`Nothing is archived as "${id}"${project ? ' in this project' : ''}.`, {
      next: 'Copy the id that follows "expand" in the notice.',
    });
  }
  if (lines === undefined && grep === undefined) return found.content;

  const all = found.content.toString().split(/(?<=\n)/);
  const [first, last] = lines === undefined ? [1, all.length] : parseRange(lines, all.length);
  const chosen = all.slice(first - 1, last);
  if (grep === undefined) return Buffer.from(chosen.join(''));
  const matches = await compile(grep);
  return Buffer.from(chosen.map((line, at) => (matches(line) ? `${first + at}:${line}` : '')).join(''));
}

/** Counts a fetch-back and keeps its original alive. The text is owed to the caller even if this fails. */
export function noteExpand(store: Store, id: string, via: 'tool' | 'command', bytes: number): void {
  try {
    store.archive.touch(id);
    store.measurements.recordExpand(id, via, bytes);
  } catch {
    // The database is locked or read-only.
  }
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
