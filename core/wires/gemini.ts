import * as v from 'valibot';
import { lenient } from '../text/validate.ts';
import { count, label } from './fields.ts';
import type { Failure, ModelReply, Wire } from './wire.ts';

const ChunkSchema = v.object({
  responseId: label,
  modelVersion: label,
  usageMetadata: lenient(
    v.object({
      promptTokenCount: count,
      cachedContentTokenCount: count,
      toolUsePromptTokenCount: count,
      candidatesTokenCount: count,
      thoughtsTokenCount: count,
    }),
  ),
});

const STATUSES: Record<Failure, string> = {
  forbidden: 'PERMISSION_DENIED',
  credentials: 'UNAUTHENTICATED',
  'too-large': 'INVALID_ARGUMENT',
  budget: 'RESOURCE_EXHAUSTED',
  unreachable: 'UNAVAILABLE',
};

function gather(reply: ModelReply, event: unknown): void {
  // A stream that is not SSE is one list of chunks.
  const parsed = v.safeParse(ChunkSchema, Array.isArray(event) ? event.at(-1) : event);
  if (!parsed.success) return;
  const { responseId, modelVersion, usageMetadata: usage } = parsed.output;
  reply.id ??= responseId;
  reply.model ??= modelVersion;
  if (usage?.promptTokenCount === undefined) return;
  const cacheRead = usage.cachedContentTokenCount ?? 0;
  reply.usage = {
    input: Math.max(0, usage.promptTokenCount - cacheRead) + (usage.toolUsePromptTokenCount ?? 0),
    cacheRead,
    cacheWrite: 0,
    cacheWrite1h: 0,
    output: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
  };
}

/** Requests pass as they came. Only their usage is read. */
export const gemini: Wire = {
  api: 'google',
  serves: (path) => /:(?:streamG|g)enerateContent$/.test(path),
  read: () => undefined,
  gather,
  error: (failure, code, message) => ({ error: { code, message, status: STATUSES[failure] } }),
};
