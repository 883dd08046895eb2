import * as v from 'valibot';
import { SESSION_SOURCES } from '../../core/kernel/events.ts';

const text = v.nullish(v.string(), '');

const common = { session_id: v.string(), transcript_path: text, cwd: text, model: text };
const call = { tool_name: v.string(), tool_use_id: v.string(), tool_input: v.unknown() };

const payload = <const N extends string, E extends v.ObjectEntries>(name: N, entries: E) =>
  v.object({ hook_event_name: v.literal(name), ...common, ...entries });

const TOOL_PAYLOADS = [
  payload('PreToolUse', call),
  payload('PostToolUse', { ...call, tool_response: v.unknown() }),
] as const;

export const PayloadSchema = v.variant('hook_event_name', [
  ...TOOL_PAYLOADS,
  // A fork carries the earlier context.
  payload('SessionStart', { source: v.fallback(v.picklist(SESSION_SOURCES), 'resume') }),
  payload('SubagentStart', { agent_id: text }),
  payload('UserPromptSubmit', { agent_id: text, prompt: text }),
  payload('PreCompact', { agent_id: text }),
  payload('SessionEnd', {}),
]);

export type CodexPayload = v.InferOutput<typeof PayloadSchema>;
export type CodexHookName = CodexPayload['hook_event_name'];
export type CodexToolPayload = Extract<CodexPayload, { tool_name: string }>;

/** The fields that a per-tool hook asks for. Codex fails the hook over one that is absent, as `agent_id` mostly is. */
export function toolFieldsOf(name: CodexHookName): string[] | undefined {
  const schema = TOOL_PAYLOADS.find(({ entries }) => entries.hook_event_name.literal === name);
  return schema && Object.keys(schema.entries);
}
