import * as v from 'valibot';
import type { Origin } from '../../core/kernel/events.ts';
import { lifecycleEvent } from '../common/lifecycle.ts';
import type { HookAdapter } from '../host.ts';
import { PayloadSchema } from './payload.ts';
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
