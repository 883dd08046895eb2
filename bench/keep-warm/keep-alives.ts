// A transcript as it would have been with keep-alives: requests that only read the cache, just before it would expire.
import { contextOf } from '../../core/prices/usage.ts';
import { MINUTE_MS } from '../../core/time.ts';

/** A keep-alive asks for one word, and the model may think a little first. */
const TOKENS = { input: 30, output: 50 };
/** It is sent when this much of the cache's lifetime has passed. */
const DUE = 11 / 12;

/** `most` are sent in each pause of a main conversation, the one that never ends included, if its cache lasts `minutes`. */
export function withKeepAlives(events, most, minutes) {
  const lifetime = minutes * MINUTE_MS;
  const isTurn = (event) => event.type === 'request' && !event.aside && !event.thread.agent;
  const rowsById = Map.groupBy(events.filter(isTurn), ({ id }) => id);
  const turns = [...rowsById.values()].map(([first]) => first);
  const sent = new Map();
  let lasts = 0;
  for (const [at, turn] of turns.entries()) {
    const { cacheRead, cacheWrite, cacheWrite1h } = turn.usage;
    if (cacheWrite > 0) lasts = cacheWrite1h > 0 ? 60 : 5;
    if (lasts !== minutes) continue;
    const next = turns[at + 1];
    const pause = (next?.at ?? Number.POSITIVE_INFINITY) - turn.at;
    const count = Math.max(0, Math.min(most, Math.floor(pause / (DUE * lifetime))));
    const cached = cacheRead + cacheWrite;
    const usage = { ...TOKENS, cacheRead: cached, cacheWrite: 0, cacheWrite1h: 0 };
    const keepAlive = (_, n) => {
      const id = `${turn.id}-alive-${n}`;
      return { ...turn, id, requestId: id, aliases: undefined, at: turn.at + (n + 1) * DUE * lifetime, usage };
    };
    sent.set(turn, Array.from({ length: count }, keepAlive));
    const isBridged = pause > lifetime && pause <= (count * DUE + 1) * lifetime;
    if (isBridged && next.model === turn.model && contextOf(next.usage) >= cached)
      for (const row of rowsById.get(next.id)) row.usage = asHit(row.usage, cached);
  }
  return events.flatMap((event) => [event, ...(sent.get(event) ?? [])]);
}

function asHit(usage, cached) {
  const cacheRead = Math.max(usage.cacheRead, Math.min(cached, usage.cacheRead + usage.cacheWrite));
  const cacheWrite = usage.cacheWrite + usage.cacheRead - cacheRead;
  return { ...usage, cacheRead, cacheWrite, cacheWrite1h: Math.min(usage.cacheWrite1h, cacheWrite) };
}
