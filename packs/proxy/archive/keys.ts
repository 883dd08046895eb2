import { hash } from 'node:crypto';
import type { Origin } from '../../../core/kernel/events.ts';
import type { ToolUse } from '../../../core/kernel/history.ts';
import type { Prompt } from '../../../core/wires/wire.ts';

/** What a conversation's records are stored under. */
export interface Keys {
  model: string;
  /** The upstream's host name. */
  upstream: string;
  trial: string;
  root: string;
  thread: string;
}

/** Forks and resumed sessions share their first tool use. Its text counts too, since some models number their ids from 0. */
export function keysOf(prompt: Prompt, { project, session, agent = '' }: Origin, upstream: string): Keys {
  const { model } = prompt;
  const trial = `${model} ${upstream}`;
  const first = prompt.history.uses[0] as ToolUse;
  const parts = [project, trial, first.call.id, prompt.original(first, 'input'), prompt.original(first, 'result')];
  const root = hash('sha256', JSON.stringify(parts), 'base64url').slice(0, 22);
  return { model, upstream, trial, root, thread: `${session} ${agent}` };
}
