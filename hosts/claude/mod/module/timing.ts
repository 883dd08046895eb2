// Asks the pack when to fold, and has the host start a compaction at that moment.
import type { Engine, InputOf, NextOf, ResultOf } from './engine.ts';
import { ask } from './link.ts';
import { canExpand, historyOf, nameOf, type ThreadState, threadOf } from './threads.ts';
import { compactions, lower, release } from './threshold.ts';

/** Under this there is little besides the starting prompt, so the history is not read. */
const SMALL_CONTEXT_TOKENS = 30_000;

/** The host knows nothing of the cache until a resumed conversation's first answer, but for this estimate. */
let isWarmAtResume: boolean | undefined;
let modelAtLastPrompt: string | undefined;
/** The host's own limit. Absent where the user has turned compaction off, and then nothing is folded. */
let compactsAt: number | undefined;

export async function noteStart(
  $: Engine,
  e: InputOf<'classic.SessionStart'>,
  next: NextOf<'classic.SessionStart'>,
): ResultOf<'classic.SessionStart'> {
  if (e.source === 'compact') return next(e);
  const { prompt_cache_likely_expired: isExpired } = e;
  isWarmAtResume = isExpired === undefined ? undefined : !isExpired;
  Object.assign(threadOf(), { tokens: undefined, untried: undefined });
  await noteHeard($);
  return next(e);
}

async function noteHeard($: Engine): Promise<void> {
  if (compactions.reachUs !== undefined) return;
  compactions.reachUs = true;
  await ask($, { type: 'heard' });
}

export async function atPrompt(
  $: Engine,
  e: InputOf<'prompt.submit'>,
  next: NextOf<'prompt.submit'>,
): ResultOf<'prompt.submit'> {
  // A prompt that joins a running turn starts no task.
  if (e.turnId !== undefined) return next(e);
  const thread = threadOf();
  // First, since the turn starts inside `next`.
  await timeTask($, thread, e.text);
  const result = await next(e);
  if (result.drop !== undefined) await endTask($, thread);
  return result;
}

async function timeTask($: Engine, thread: ThreadState, prompt: string): Promise<void> {
  const [{ context, promptCache }, model] = await Promise.all([
    $.session.usage({ breakdown: 'summary' }),
    $.session.model(),
  ]);
  const isWarm = (promptCache?.isWarm ?? isWarmAtResume) && model === (modelAtLastPrompt ?? model);
  const contextTokens = context.tokens ?? 0;
  compactsAt = context.breakdown?.autoCompactThreshold;
  modelAtLastPrompt = model;
  Object.assign(thread, { model, tokens: context.tokens, isWorking: true });
  thread.timing = compactions.reachUs === undefined ? undefined : null;
  if (compactsAt === undefined || !compactions.reachUs) return;
  const isRead = contextTokens >= SMALL_CONTEXT_TOKENS && (await canExpand($, thread));
  const timing = await ask($, {
    type: 'task',
    thread: await nameOf($, thread),
    history: isRead ? await historyOf($, thread, await $.session.messages({})) : undefined,
    prompt,
    contextTokens,
    cache: isWarm === undefined ? undefined : { isWarm, ttl: promptCache?.ttl },
    compactsAt,
  });
  thread.timing = timing ?? null;
  if (isRead && timing?.now) await lower($, thread, 'prompt', contextTokens / context.window);
}

/** All results of the model's calls are in, and its next request is about to be made. */
export async function afterCalls(
  $: Engine,
  e: InputOf<'classic.PostToolBatch'>,
  next: NextOf<'classic.PostToolBatch'>,
): ResultOf<'classic.PostToolBatch'> {
  const result = await next(e);
  // A mod that is loaded into a running session has missed its start.
  await noteHeard($);
  const thread = threadOf(e.agent_id);
  const { tokens = 0 } = thread;
  const isAtCeiling = (): boolean => tokens >= (thread.timing?.ceiling ?? Infinity);
  // A subagent's model is known only now. At the ceiling, the pack may have been switched off since the prompt.
  if (compactsAt === undefined || (thread.timing !== undefined && !isAtCeiling())) return result;
  if (!compactions.reachUs || !(await canExpand($, thread))) return result;
  thread.timing = (await ask($, { type: 'task', thread: await nameOf($, thread), contextTokens: tokens })) ?? null;
  if (isAtCeiling()) await lower($, thread, 'ceiling', tokens / (e.context_window?.context_window_size ?? Infinity));
  return result;
}

export async function afterTurn(
  $: Engine,
  e: InputOf<'turn.complete'>,
  next: NextOf<'turn.complete'>,
): ResultOf<'turn.complete'> {
  await endTask($, threadOf(e.agentId));
  return next(e);
}

async function endTask($: Engine, thread: ThreadState): Promise<void> {
  thread.isWorking = false;
  await release($, thread);
}
