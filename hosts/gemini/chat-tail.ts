import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { lastLines } from '../../core/system/files/tail.ts';
import { OUR_PREFIX } from './calls.ts';

/** The second is for a chat whose last rows are large, as they are after a compaction. */
const TAIL_BYTES = [256 * 1024, 8 * 1024 * 1024];

const CallSchema = v.object({ id: v.string(), name: v.string(), args: v.unknown() });
const TurnSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ id: v.string(), model: v.optional(v.string()), toolCalls: v.array(CallSchema) }),
);

/** The main agent's latest turn with tool calls. A hook's payload has no call id, agent or model, and the chat does. */
export interface GeminiTurn {
  model?: string;
  calls: v.InferOutput<typeof CallSchema>[];
  /** The history was compacted between the turn before and this one, which no hook reports. */
  followsCompaction: boolean;
}

/** No hook follows a call to our own tools, so a compaction before one has not been reported yet. */
const isHooked = ({ name }: { name: string }): boolean => !name.startsWith(OUR_PREFIX);

export function latestTurn(chat: string): GeminiTurn | undefined {
  let found: GeminiTurn | undefined;
  for (const bytes of TAIL_BYTES) {
    let id: string | undefined;
    const since: string[] = [];
    let reachedEarlier = false;
    for (const line of lastLines(chat, bytes).reverse()) {
      const row = line.includes('"toolCalls"') ? v.safeParse(TurnSchema, line) : undefined;
      if (row?.success && id === undefined) {
        id = row.output.id;
        found = { model: row.output.model, calls: row.output.toolCalls, followsCompaction: false };
      } else if (row?.success && row.output.id !== id && row.output.toolCalls.some(isHooked)) {
        reachedEarlier = true;
        break;
      } else if (id !== undefined) since.push(line);
    }
    const has = (mark: RegExp): boolean => since.some((line) => mark.test(line));
    if (found) found.followsCompaction = has(/^\{"\$patch":.*"removeIds":/) && has(/<state_snapshot>/);
    if (reachedEarlier) break;
  }
  return found;
}

/** The call's id, if the main agent made it. A turn that delegates may have a subagent making the same call. */
export function idIn(turn: GeminiTurn | undefined, name: string, args: unknown): string | undefined {
  if (turn?.calls.some((call) => call.name === 'invoke_agent' && call.name !== name)) return undefined;
  return turn?.calls.find((call) => call.name === name && isDeepStrictEqual(call.args, args))?.id;
}
