import type { AgentEvent, Origin, SessionStartEvent } from '../../core/kernel/events.ts';

/** Claude Code's names for what happens outside a tool call, which Codex has taken over. */
type LifecyclePayload =
  | { hook_event_name: 'SessionStart'; source: SessionStartEvent['source'] }
  | { hook_event_name: 'UserPromptSubmit'; prompt: string }
  | { hook_event_name: keyof typeof PLAIN };

const PLAIN = { SubagentStart: 'subagent-start', PreCompact: 'pre-compact', SessionEnd: 'session-end' } as const;

export function lifecycleEvent(payload: LifecyclePayload, origin: Origin): AgentEvent {
  if (payload.hook_event_name === 'SessionStart') return { type: 'session-start', origin, source: payload.source };
  if (payload.hook_event_name === 'UserPromptSubmit') return { type: 'prompt', origin, text: payload.prompt };
  return { type: PLAIN[payload.hook_event_name], origin };
}
