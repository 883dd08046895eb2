import type { SessionTotal } from '../../core/transcripts/events.ts';
import { type Fields, fields, text } from '../../core/transcripts/fields.ts';
import { gain, keyOf, plus, type Tokens, tokensIn, usageOf } from './transcript-usage.ts';

export const EXEC_ROW = /^(?:thread\.started|turn\.\w+|item\.\w+|error)$/;

export interface ExecState {
  session: string;
  model?: string;
  /** For each thread, the latest total as it was printed, and all that it has used. */
  threads: Record<string, { printed: Tokens; used: Tokens }>;
}

/** `codex exec --json` prints no requests. It ends each turn with the total of its thread, earlier runs included. */
export function execTotal(state: ExecState, row: Fields, at: number): SessionTotal | undefined {
  if (row.type === 'thread.started') state.session = text(row.thread_id) || state.session;
  state.model = text(row.model) || state.model;
  if (!row.usage) return undefined;
  const { session, model = 'unknown', threads } = state;
  const printed = tokensIn(fields(row.usage));
  const before = threads[`@${session}`];
  // A turn uses something, so a total that stands still was counted afresh.
  const isAfresh = before && keyOf(before.printed) === keyOf(printed);
  const used = plus(isAfresh ? printed : gain(printed, before?.printed), before?.used);
  threads[`@${session}`] = { printed, used };
  const thread = { host: 'codex', session, project: '' };
  return { thread, at, id: `${session}:total`, model, api: 'openai', usage: usageOf(used) };
}
