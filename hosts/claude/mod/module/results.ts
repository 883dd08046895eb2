// What hooks in the settings cannot do for a result: replace a failed call's, and know that a subagent can expand.
import type { ApiBlock } from '../protocol.ts';
import type { Engine, InputOf, NextOf, ResultOf } from './engine.ts';
import { ask } from './link.ts';
import { canExpand, threadOf } from './threads.ts';

type Failure = 'classic.PostToolUseFailure';

/** By call, from the failure until the host stores its result. */
const replacements = new Map<string, { original: string; text: string }>();

/** Our hook in the settings then shortens the result, as it does in the main conversation. */
export async function markAgent(
  _$: Engine,
  e: InputOf<'classic.PostToolUse'>,
  next: NextOf<'classic.PostToolUse'>,
): ResultOf<'classic.PostToolUse'> {
  return next(threadOf(e.agent_id).isOffered ? { ...e, toolkit_mod: 'can-expand' } : e);
}

export async function shortenFailure($: Engine, e: InputOf<Failure>, next: NextOf<Failure>): ResultOf<Failure> {
  if (e.toolkit_mod || !(await canExpand($, threadOf(e.agent_id)))) return next(e);
  const reply = await ask($, { type: 'hook', payload: { ...e, toolkit_mod: 'replaces' } });
  if (reply === undefined) return next(e);
  const { updatedToolOutput: text, additionalContext: hint } = JSON.parse(reply || '{}').hookSpecificOutput ?? {};
  if (text !== undefined) replacements.set(e.tool_use_id, { original: e.error, text });
  const result = await next({ ...e, toolkit_mod: 'handled' });
  return hint ? { ...result, additionalContext: [...(result.additionalContext ?? []), hint] } : result;
}

/** `is_error` stays, and so does whatever the host or another mod has put around the output. */
export async function replaceFailure(
  _$: Engine,
  e: InputOf<'session.append'>,
  next: NextOf<'session.append'>,
): ResultOf<'session.append'> {
  const content = e.message.content.map((block): ApiBlock => {
    const id = block.tool_use_id ?? '';
    const replacement = replacements.get(id);
    replacements.delete(id);
    if (!replacement || typeof block.content !== 'string') return block;
    return { ...block, content: block.content.replace(replacement.original, () => replacement.text) };
  });
  const isSame = content.every((block, at) => block === e.message.content[at]);
  return next(isSame ? e : { ...e, message: { ...e.message, content } });
}
