import * as v from 'valibot';
import { SESSION_SOURCES } from '../../core/kernel/events.ts';
import { lenient } from '../../core/text/validate.ts';

/** An `mcp_tool` hook gets objects as JSON text and missing fields as "". A command hook gets them as they are. */
export const embedded = <S extends v.GenericSchema>(schema: S) =>
  v.union([schema, v.pipe(v.string(), v.parseJson(), schema)]);

const text = v.optional(v.string(), '');

const common = {
  session_id: v.string(),
  transcript_path: text,
  cwd: text,
  agent_id: text,
  agent_type: text,
  model: text,
};
const call = {
  tool_name: v.string(),
  tool_use_id: text,
  tool_input: embedded(v.record(v.string(), v.unknown())),
};

/**
 * Our mod adds this field. `can-expand`: the agent has our tool. `replaces`: the mod asks, and applies the reply itself.
 * `handled`: it has done so, and the same result now passes our hook in the settings.
 */
const result = { ...call, toolkit_mod: lenient(v.picklist(['can-expand', 'replaces', 'handled'])) };

const payload = <const N extends string, E extends v.ObjectEntries>(name: N, entries: E) =>
  v.object({ hook_event_name: v.literal(name), ...common, ...entries });

export const PayloadSchema = v.variant('hook_event_name', [
  payload('PreToolUse', call),
  payload('PostToolUse', { ...result, tool_response: v.unknown() }),
  payload('PostToolUseFailure', { ...result, error: v.string() }),
  // A source that we do not know, such as a fork, may well carry the earlier context.
  payload('SessionStart', { source: v.fallback(v.picklist(SESSION_SOURCES), 'resume') }),
  payload('SubagentStart', {}),
  payload('UserPromptSubmit', { prompt: text }),
  payload('PreCompact', {}),
  payload('SessionEnd', {}),
]);

export type Payload = v.InferOutput<typeof PayloadSchema>;
export type HookName = Payload['hook_event_name'];
export type ToolPayload = Extract<Payload, { tool_name: string }>;
export type ResultPayload = Exclude<ToolPayload, { hook_event_name: 'PreToolUse' }>;

/** The fields that the wiring asks the host to pass. */
export function fieldsOf(name: HookName): string[] {
  return PayloadSchema.options
    .filter(({ entries }) => entries.hook_event_name.literal === name)
    .flatMap(({ entries }) => Object.keys(entries));
}
