import type { Routing } from '../../../core/hosts/routing.ts';
import type { Origin, ToolCall, ToolResult } from '../../../core/kernel/events.ts';
import type { PackSession } from '../../../core/packs/session.ts';
import type { ToolUse } from '../../../core/wires/history.ts';
import type { Prompt } from '../../../core/wires/wire.ts';
import { PACK } from '../name.ts';

interface Surroundings {
  prompt: Prompt;
  origin: Origin;
  routing: Routing;
  session: PackSession;
}

/**
 * Emits a new result as a hook does, and returns what the model is to read instead, if anything. Other packs are asked
 * only about those that no hook could replace.
 */
export async function firstSight(
  use: ToolUse,
  { prompt, origin, routing, session }: Surroundings,
): Promise<string | undefined> {
  if (use.excluded || use.holds || use.expands) return undefined;
  const escaped = routing.escapesHooks(use);
  const shorten = async (call: ToolCall, result: ToolResult): Promise<string | undefined> => {
    const outcome = await session.dispatch(
      { type: 'tool-result', origin, call, result, noContext: 'the proxy adds no context' },
      origin.host,
      ({ pack, replaces }) => pack === PACK || (escaped && replaces === true),
    );
    return outcome.replacement;
  };
  const text = prompt.original(use, 'result');
  const outputs = routing.outputsOfScript?.(use.call, prompt.original(use, 'input'), text);
  if (!outputs) return shorten(use.call, { text, failed: use.failed });

  let shown = text;
  // From the end, so that the places of the others hold.
  for (const { command, result, start, end, written } of outputs.toReversed()) {
    const shorter = await shorten({ ...use.call, subject: command }, result);
    if (shorter !== undefined) shown = shown.slice(0, start) + written(shorter) + shown.slice(end);
  }
  return shown === text ? undefined : shown;
}
