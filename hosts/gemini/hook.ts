import * as v from 'valibot';
import type { AgentEvent, Origin } from '../../core/kernel/events.ts';
import type { HookAdapter } from '../host.ts';
import { type GeminiPayload, type GeminiToolPayload, PayloadSchema } from './payload.ts';
import { plainReply } from './reply.ts';
import { toolExchange } from './tool-hook.ts';

export const adapter: HookAdapter = {
  receive(raw, env, projectOf) {
    const parsed = v.safeParse(PayloadSchema, raw);
    if (!parsed.success) return undefined;
    const payload = parsed.output;
    const origin: Origin = {
      host: 'gemini',
      session: payload.session_id,
      project: projectOf(payload.cwd),
      transcript: payload.transcript_path || undefined,
    };
    if ('tool_name' in payload) return toolExchange(payload, origin, env);
    return { event: lifecycleEvent(payload, origin), reply: plainReply };
  },
};

function lifecycleEvent(payload: Exclude<GeminiPayload, GeminiToolPayload>, origin: Origin): AgentEvent {
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { type: 'session-start', origin, source: payload.source };
    case 'BeforeAgent':
      return { type: 'prompt', origin, text: payload.prompt };
    case 'PreCompress':
      return { type: 'pre-compact', origin };
    case 'SessionEnd':
      return { type: 'session-end', origin };
  }
}
