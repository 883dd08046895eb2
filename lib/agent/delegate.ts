import { ToolkitError } from '../../core/errors.ts';
import { Budget } from '../../core/kernel/budget.ts';
import { grouped } from '../../core/kernel/text.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { Tool } from './tool.ts';

const MAX_DEPTH = 5;

export interface Delegate {
  name: string;
  description: string;
  /** The tools that it may call. By default all but the delegates. */
  tools?: readonly string[];
  /** Reserved from the caller's budget, as a budget of its own. Without it, the two share one. */
  tokens?: number;
  timeoutMs?: number;
  /** Your loop for the task. Its dispatcher has the caller's hooks, filter and archive. */
  run(task: string, scope: { dispatcher: Dispatcher; budget: Budget; signal: AbortSignal }): unknown;
}

/** An agent in this process, as a tool that takes a task. */
export function delegate(agent: Delegate): Tool<{ task: string }> {
  const { name, description, tools, tokens, timeoutMs } = agent;
  return {
    name,
    description,
    timeoutMs,
    delegates: true,
    inputSchema: { type: 'object', properties: { task: { type: 'string' } }, required: ['task'] },
    async run({ task }, { budget: callers, reserve, spawn, signal, delegates }) {
      if (delegates.length >= MAX_DEPTH)
        throw new ToolkitError(`Delegates go ${MAX_DEPTH} deep at most. Do this task yourself.`);
      const reservation = tokens === undefined ? undefined : reserve(callers, tokens);
      if (tokens !== undefined && !reservation) {
        throw new ToolkitError(
          `${name} needs ${grouped(tokens)} tokens, and the budget has ${grouped(callers.available)}.`,
        );
      }
      const budget = reservation ? new Budget(name, reservation.amount) : callers;
      try {
        return await agent.run(task, { dispatcher: spawn(tools, budget, signal), budget, signal });
      } finally {
        // What a delegate spent before it failed, or after its time was up, is spent all the same.
        reservation?.settle(budget.spent);
      }
    },
  };
}
