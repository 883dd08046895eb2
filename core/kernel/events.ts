/** The neutral vocabulary. Every surface (hook, command, replay) turns its payload into these shapes. */

export const EVENT_TYPES = ['tool-result'] as const;

export type EventType = (typeof EVENT_TYPES)[number];

export interface Origin {
  /** The host's name in the registry, or `cli` for a command. */
  host: string;
  session: string;
  /** Set for a subagent, whose context is its own. */
  agent?: string;
  /** The project's root folder. */
  project: string;
  model?: string;
}

export type ToolKind = 'shell' | 'read' | 'edit' | 'search' | 'web' | 'mcp' | 'other';

export interface ToolCall {
  id: string;
  /** The tool's name in its host. */
  name: string;
  kind: ToolKind;
  /** The command, path, pattern or URL that the call is about. */
  subject: string;
}

export interface ToolResult {
  text: string;
  failed: boolean;
  /** Set when the host would cut `text` by itself: how many bytes the model gets if we do nothing. */
  hostBytes?: number;
}

export interface ToolResultEvent {
  type: 'tool-result';
  origin: Origin;
  call: ToolCall;
  result: ToolResult;
  /** Why this result has to reach the model whole: the host cannot replace it, or the agent cannot expand it. */
  unreachable?: string;
}

export type AgentEvent = ToolResultEvent;
