import { contextOf } from '../../../core/prices/usage.ts';
import type { Calibration } from './calibration.ts';
import type { ContextPart, Conversation } from './conversation.ts';

/** Hosts drop old reasoning unannounced, which shrinks a context a little. More than this is a rewind. */
const REWIND_BELOW = 0.8;

/** Gives each part its size and place in tokens. The parts of a turn never add up to more than the bill says came. */
export function layOut(conversation: Conversation, calibration: Calibration): void {
  const { turns, parts } = conversation;
  const arriving = Map.groupBy(parts, ({ from }) => from);
  let live: ContextPart[] = [];
  let before = 0;
  for (const [at, { request, compacted }] of turns.entries()) {
    const context = contextOf(request.usage);
    if (!compacted && context < before * REWIND_BELOW)
      for (const part of live) if (part.position + part.tokens > context) part.until = at;
    live = live.filter(({ until }) => until > at);

    const fresh = (arriving.get(at) ?? []).filter(({ until }) => until > at);
    const bytes = fresh.reduce((sum, part) => sum + part.bytes, 0);
    const unexplained = context - conversation.startTokens - live.reduce((sum, { tokens }) => sum + tokens, 0);
    const room = compacted || context <= before ? Math.max(0, unexplained) : context - before;
    const tokens = Math.min(room, bytes / calibration.bytesPerToken(request.model));
    let position = context - tokens;
    if (at === 0) conversation.startTokens = position;
    // A resumed file can start in mid-conversation, with a first request that holds far more than the starting prompt.
    else conversation.startTokens = Math.min(conversation.startTokens, position);
    for (const part of fresh) {
      part.tokens = bytes === 0 ? 0 : (tokens * part.bytes) / bytes;
      part.position = position;
      position += part.tokens;
    }
    live.push(...fresh);
    before = context;
  }
  for (const part of parts) part.until = Math.max(part.from, Math.min(part.until, turns.length));
}
