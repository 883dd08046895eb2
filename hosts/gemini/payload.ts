import * as v from 'valibot';
import { SESSION_SOURCES } from '../../core/kernel/events.ts';

const text = v.optional(v.string(), '');

const common = { session_id: v.string(), transcript_path: text, cwd: text };
const call = {
  tool_name: v.string(),
  tool_input: v.record(v.string(), v.unknown()),
  /** Set on a call that a hook has put in the place of another. */
  original_request_name: text,
};

const payload = <const N extends string, E extends v.ObjectEntries>(name: N, entries: E) =>
  v.object({ hook_event_name: v.literal(name), ...common, ...entries });

export const PayloadSchema = v.variant('hook_event_name', [
  payload('BeforeTool', call),
  payload('AfterTool', { ...call, tool_response: v.unknown() }),
  payload('SessionStart', { source: v.fallback(v.picklist(SESSION_SOURCES), 'resume') }),
  payload('BeforeAgent', { prompt: text }),
  // The automatic one fires before every request, compacted or not.
  payload('PreCompress', { trigger: v.literal('manual') }),
  payload('SessionEnd', {}),
]);

export type GeminiPayload = v.InferOutput<typeof PayloadSchema>;
export type GeminiHookName = GeminiPayload['hook_event_name'];
export type GeminiToolPayload = Extract<GeminiPayload, { tool_name: string }>;
