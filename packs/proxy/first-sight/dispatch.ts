import type { Origin } from '../../../core/kernel/events.ts';
import type { ToolUse } from '../../../core/kernel/history.ts';
import type { ArchiveReader, Omission } from '../../../core/kernel/history-policy.ts';
import type { PackSession } from '../../../core/session/session.ts';
import type { Prompt } from '../../../core/wires/wire.ts';
import type { Routing, ScriptOutput } from '../../../hosts/routing.ts';
import { PACK } from '../name.ts';

export interface FirstSightContext {
  prompt: Prompt;
  origin: Origin;
  routing: Routing;
  session: PackSession;
}

/**
 * Emits a new result as a hook does, and returns what the model is to read instead, if anything. Other packs are asked
 * only about those that no hook could replace.
 */
export async function firstSight(use: ToolUse, context: FirstSightContext): Promise<string | undefined> {
  const { prompt, origin, routing, session } = context;
  if (use.excluded || use.holds || use.expands) return undefined;
  const escaped = routing.escapesHooks(use);
  const text = prompt.original(use, 'result');
  let shown = text;
  // From the end, so that the places of the others hold.
  for (const { command, result, start, end, written } of outputsOf(use, context).toReversed()) {
    const call = { ...use.call, subject: command };
    const { replacement } = await session.dispatch(
      { type: 'tool-result', origin, call, result, noContext: 'the proxy adds no context' },
      origin.host,
      ({ pack, replaces }) => pack === PACK || (escaped && replaces === true),
    );
    if (replacement !== undefined) shown = shown.slice(0, start) + written(replacement) + shown.slice(end);
  }
  return shown === text ? undefined : shown;
}

/** The originals that a replacement points at. The host's transcript has no notice of them, so the archive lets them expire. */
export function originalsOf(
  use: ToolUse,
  replacement: string,
  context: FirstSightContext,
  { idOf }: ArchiveReader,
): Omission[] {
  return outputsOf(use, context)
    .filter(({ result }) => replacement.includes(`expand ${idOf(result.text)}`))
    .map(({ command, result }) => ({ content: result.text, subject: command, calls: [use.call.id] }));
}

function outputsOf(use: ToolUse, { prompt, routing }: FirstSightContext): ScriptOutput[] {
  const text = prompt.original(use, 'result');
  const whole = { command: use.call.subject, result: { text, failed: use.failed }, start: 0, end: text.length };
  return routing.outputsOfScript?.(use.call, prompt.original(use, 'input'), text) ?? [{ ...whole, written: String }];
}
