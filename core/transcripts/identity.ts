import { contextOf } from '../prices/usage.ts';
import type { RequestEvent } from './events.ts';

/** Where a host gives a request no id, the reader names it by the thread's running total of input, cached and output. */
const RUNNING_TOTAL = /(?:^|:)\d+\.\d+\.\d+(?:#\d+)?$/;

/** Long enough to be random. Some gateways count from `chatcmpl-1`, or give every reply the same id. */
export function isRandomId(id: string): boolean {
  return id.length >= 20 && !RUNNING_TOTAL.test(id);
}

/**
 * Whether two sightings with the same id are surely one request. Readers date all rows of a reply by its first.
 * What may be either is kept apart here, for `findCopies` to decide once the counts are final.
 */
export function isSameRequest(a: RequestEvent, b: RequestEvent): boolean {
  if (a.isSum || a.includes || b.includes) return true;
  const [agent, otherAgent] = [a.thread.agent, b.thread.agent];
  const [read, otherRead] = [contextOf(a.usage), contextOf(b.usage)];
  const isSameSession = a.thread.session === b.thread.session;
  // A subagent may replay its parent under new request ids.
  const isParentAndSubagent = isSameSession && (agent === undefined) !== (otherAgent === undefined);
  if (a.requestId && b.requestId && a.requestId !== b.requestId && !isParentAndSubagent) return false;
  const isSameThread = isSameSession && agent === otherAgent;
  if (a.at === b.at) {
    // A copy keeps its time, though a host may blank its counts.
    if (read === otherRead || read === 0 || otherRead === 0) return true;
    // A gateway may start a stream with an estimate. Where the reader made the id, the counts are final.
    return (isSameThread || isParentAndSubagent) && !a.id.startsWith(`${a.thread.session}:`);
  }
  if (RUNNING_TOTAL.test(a.id)) return read === otherRead;
  if (read !== otherRead || read === 0) return false;
  // A subagent's rows are repeated in its parent's file, under other times.
  return isParentAndSubagent || (isSameThread && agent !== undefined) || Boolean(a.requestId && b.requestId);
}

/** Two sightings of one request share one of these. */
export function keysOf({ id, at, usage }: RequestEvent): string[] {
  const read = contextOf(usage);
  return read === 0 ? [`${id} at ${at}`] : [`${id} at ${at}`, `${id} read ${read}`];
}

/** Follows a session's parents to the top. In a cycle, it stops before the first repeat. */
export function topOf(session: string, parentOf: (session: string) => string | undefined): string {
  const line = new Set([session]);
  for (const id of line) line.add(parentOf(id) || id);
  return [...line].at(-1) ?? session;
}
