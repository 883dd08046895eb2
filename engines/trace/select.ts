import { ToolkitError } from '../../core/errors.ts';
import type { Trace } from '../../core/store/trace.ts';
import type { TraceEntry } from '../../core/store/trace-entry.ts';
import type { Context } from '../context.ts';

const ALL = Number.POSITIVE_INFINITY;

/** Oldest first: the entry with that number, or else all entries about that call, answer or original. */
export function entriesNamed({ command }: Context, trace: Trace | undefined, id: string): TraceEntry[] {
  const numbered = /^\d{1,15}$/.test(id) ? trace?.recent({ id: Number(id) }) : undefined;
  const found = numbered?.length ? numbered : id === '' ? [] : trace?.recent({ about: id, limit: ALL });
  if (found?.length) return found.reverse();
  throw new ToolkitError(`The trace has nothing under "${id}". It may have expired.`, {
    next: `See what it has: ${command('trace --all')}`,
  });
}

/** Oldest first: the session whose id starts so, or with none given, the project's latest. */
export function entriesOfSession(context: Context, trace: Trace | undefined, start?: string): TraceEntry[] {
  const [latest] = trace?.recent({ limit: 1, ...(start ? { session: start } : { project: context.project }) }) ?? [];
  if (!trace || !latest) {
    throw new ToolkitError(`The trace has no session ${start ? `that starts with "${start}"` : 'in this project'}.`, {
      next: `See what it has: ${context.command('trace --all')}`,
    });
  }
  const { host, session } = latest;
  // Commands such as `filter` have no session, so only their project holds them together.
  const scope = session === '' ? { project: latest.project } : { session: start || session };
  const found = trace.recent({ ...scope, limit: ALL }).reverse();
  const own = found.filter((entry) => entry.session === session && entry.host === host);
  if (!start || start === session || own.length === found.length) return own;
  throw new ToolkitError(`Several sessions start with "${start}".`, { next: 'Give more of its id.' });
}
