import { contextOf } from '../prices/usage.ts';
import type { RequestEvent } from './events.ts';

/** Long enough to be random. Some gateways count from `chatcmpl-1`, or give every reply the same id. */
export function isRandomId(id: string): boolean {
  return id.length >= 20;
}

/** Whether two sightings with the same id are one request. Readers date all rows of a reply by its first. */
export function isSameRequest(a: RequestEvent, b: RequestEvent): boolean {
  const [agent, other] = [a.thread.agent, b.thread.agent];
  // A reader that makes an id itself starts it with the thread's. A gateway's id may hold a colon too.
  if (a.id.startsWith(`${a.thread.session}:`) || (agent !== undefined && a.id.startsWith(`${agent}:`))) return true;
  const [read, otherRead] = [contextOf(a.usage), contextOf(b.usage)];
  // A subagent may replay its parent, and its own rows are repeated in its parent's file. Two subagents run apart.
  const isInOneLine =
    a.thread.session === b.thread.session && (agent === undefined || other === undefined || agent === other);
  // A copy keeps its time, though a host may blank its counts.
  if (a.at === b.at) return isInOneLine || read === otherRead || read === 0 || otherRead === 0;
  if (read !== otherRead || read === 0) return false;
  return isRandomId(a.id) || (isInOneLine && (agent ?? other) !== undefined);
}

/** Two sightings of one request share one of these. */
export function keysOf({ id, at, usage }: RequestEvent): string[] {
  const read = contextOf(usage);
  return read === 0 ? [`${id} at ${at}`] : [`${id} at ${at}`, `${id} read ${read}`];
}

/** The requests that repeat another under an id of their own. Of copies whose original is gone, the first stands for it. */
export function copiesAmong(requests: readonly RequestEvent[], hasId: (id: string) => boolean): Set<RequestEvent> {
  const copies = new Set<RequestEvent>();
  const claimed = new Set<string>();
  let threads: Set<string> | undefined;
  const isParentHere = (copyOf: string): boolean => {
    threads ??= new Set(requests.map(({ thread }) => thread.agent ?? thread.session));
    return threads.has(copyOf.slice(0, copyOf.lastIndexOf(':')));
  };
  for (const request of requests) {
    const { copyOf, aliases } = request;
    if ((copyOf !== undefined && hasId(copyOf)) || aliases?.some(hasId)) copies.add(request);
    // A parent that is here and lacks the request did not make it.
    else if (aliases && (copyOf === undefined || !isParentHere(copyOf))) {
      if (aliases.some((alias) => claimed.has(alias))) copies.add(request);
      for (const alias of aliases) claimed.add(alias);
    }
  }
  return copies;
}
