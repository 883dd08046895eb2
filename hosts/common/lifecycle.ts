import type { AgentEvent, Origin, SessionStartEvent } from '../../core/kernel/events.ts';

/** What happens outside a tool call. Codex uses Claude Code's names, and Gemini CLI has two of its own. */
type LifecyclePayload =
  | { hook_event_name: 'SessionStart'; source: SessionStartEvent['source'] }
  | { hook_event_name: 'UserPromptSubmit' | 'BeforeAgent'; prompt: string }
  | { hook_event_name: 'SubagentStart' | 'PreCompact' | 'PreCompress' | 'SessionEnd' };

export function lifecycleEvent(payload: LifecyclePayload, origin: Origin): AgentEvent {
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { type: 'session-start', origin, source: payload.source };
    case 'UserPromptSubmit':
    case 'BeforeAgent':
      return { type: 'prompt', origin, text: payload.prompt };
    case 'SubagentStart':
      return { type: 'subagent-start', origin };
    case 'PreCompact':
    case 'PreCompress':
      return { type: 'pre-compact', origin };
    case 'SessionEnd':
      return { type: 'session-end', origin };
  }
}
