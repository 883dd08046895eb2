import * as v from 'valibot';
import type { ToolResult } from '../../core/kernel/events.ts';

const ResultSchema = v.object({
  content: v.array(v.object({ type: v.literal('text'), text: v.string() })),
  structuredContent: v.optional(v.unknown()),
  isError: v.nullish(v.boolean()),
});

/** A tool's result, and why it has to reach the model whole if it has to. */
export interface HookResult {
  result: ToolResult;
  unreachable?: string;
}

/** An edit or an image has no text for us, but it is still a step of the agent's. */
export const NOT_TEXT: HookResult = { result: { text: '', failed: false }, unreachable: 'not text' };

/** `shows` is what the host gives the model of a result that has both. */
export function readMcpResult(raw: unknown, shows: 'text' | 'structure'): HookResult {
  const parsed = v.safeParse(ResultSchema, raw);
  if (!parsed.success) return NOT_TEXT;
  const { content, structuredContent, isError } = parsed.output;
  const structure = shows === 'structure' && structuredContent ? JSON.stringify(structuredContent) : undefined;
  const result = { text: structure ?? content.map(({ text }) => text).join('\n'), failed: isError === true };
  return { result, unreachable: isError ? 'a replacement would not read as an error' : undefined };
}
