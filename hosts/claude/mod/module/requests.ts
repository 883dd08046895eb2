// Follows each request for its size, and brings back a conversation whose fold the provider has refused.
import type { Engine, Next, StepInput, StepResult, StepStream } from './engine.ts';
import { ask } from './link.ts';
import { EXPAND_TOOL, nameOf, type ThreadState, threadOf } from './threads.ts';
import { compactions, isLowered, lower, release } from './threshold.ts';

export async function* followRequest($: Engine, e: StepInput, next: Next<StepInput, StepStream>): StepStream {
  const thread = threadOf(e.agentId);
  // The history has shrunk, and we were not asked: the host has summarised early, and must not again.
  if (thread.wanted && e.messageCount < (thread.messageCount ?? 0)) compactions.reachUs = false;
  await release($, thread);
  Object.assign(thread, {
    model: e.model,
    messageCount: e.messageCount,
    isWorking: true,
    isSummarising: false,
    sawLowered: isLowered(),
  });
  const { untried } = thread;
  const result = untried === 'fold' ? yield* firstAfterFold($, thread, next(e), next.signal) : yield* next(e);
  const { usage } = result;
  // If the plain text fails too, the fold was not at fault, whenever a later request succeeds.
  if (untried === 'flatten') thread.untried = undefined;
  if (!usage) return result;
  thread.tokens =
    usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens + usage.output_tokens;
  thread.untried = undefined;
  if (untried === 'flatten') await ask($, { type: 'refused', thread: await nameOf($, thread) });
  return result;
}

/**
 * The host does not say why a request failed. A refusal is a stream of one chunk, its error, whereas an outage starts
 * with a chunk for each retry. So the first chunk waits for the second.
 */
async function* firstAfterFold($: Engine, thread: ThreadState, stream: StepStream, signal: AbortSignal): StepStream {
  const first = await stream.next();
  if (first.done) return first.value;
  let step = await stream.next();
  if (step.done && step.value.stopReason === null && !signal.aborted) return yield* goOn($, thread, step.value);
  yield first.value;
  for (; !step.done; step = await stream.next()) yield step.value;
  return step.value;
}

/** The turn goes on only after a call, so the failed request is answered with a harmless one. */
async function* goOn($: Engine, thread: ThreadState, result: StepResult): StepStream {
  thread.untried = undefined;
  await lower($, thread, 'flatten', 0);
  yield { kind: 'tool', index: 0, id: `toolu_toolkit_${Date.now()}`, name: EXPAND_TOOL };
  yield { kind: 'input', index: 0, json: '{"id":"0000000000"}' };
  yield { kind: 'stop', stopReason: 'tool_use', usage: null };
  return { ...result, stopReason: 'tool_use' };
}
