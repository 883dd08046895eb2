import type { Routing } from '../../../core/hosts/routing.ts';
import type { Origin } from '../../../core/kernel/events.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import type { PackSession } from '../../../core/packs/session.ts';
import type { ToolUse } from '../../../core/wires/history.ts';
import type { Prompt } from '../../../core/wires/wire.ts';
import type { StoredCut } from '../archive/standing.ts';
import { PACK } from '../name.ts';

export interface Sighting {
  prompt: Prompt;
  origin: Origin;
  routing: Routing;
  session: PackSession;
}

/** Emits new results as a hook does. Other packs are asked only about those that no hook could replace. */
export async function firstSight(uses: readonly ToolUse[], sighting: Sighting): Promise<StoredCut[]> {
  const { prompt, origin, routing, session } = sighting;
  const cuts: StoredCut[] = [];
  for (const use of uses.filter(({ holds, expands }) => !holds && !expands)) {
    const result = { text: prompt.original(use, 'result'), failed: use.failed };
    const escaped = routing.escapesHooks(use);
    const { replacement: text } = await session.dispatch(
      { type: 'tool-result', origin, call: use.call, result, noContext: 'the proxy adds no context' },
      origin.host,
      ({ pack, replaces }) => pack === PACK || (escaped && replaces === true),
    );
    if (text === undefined) continue;
    cuts.push({
      id: use.call.id,
      part: 'result',
      bytes: use.resultBytes,
      left: byteLength(text),
      reason: 'filtered',
      text,
    });
  }
  return cuts;
}
