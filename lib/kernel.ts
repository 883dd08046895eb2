// `toolkit`: the kernel, for people who build their own agents. docs/library.md is its manual.
export { ToolkitError } from '../core/errors.ts';
export { Budget, type Reservation, type ReservationRecord } from '../core/kernel/budget.ts';
export type { ToolKind } from '../core/kernel/events.ts';
export {
  type OmissionReason,
  type PackPlan,
  type PlanItem,
  type PlanRules,
  planPack,
} from '../core/kernel/pack-plan.ts';
export { classifyFailure, type FailureKind, type RetryAdvice, type RetryOptions } from '../core/kernel/retry.ts';
export { type Delegate, delegate } from '../core/tools/delegate.ts';
export { type CallOptions, Dispatcher, type DispatcherOptions } from '../core/tools/dispatcher.ts';
export type { CallStep, Envelope } from '../core/tools/envelope.ts';
export type { AfterAnswer, BeforeAnswer, Filter, Hook, Output, Result, Shortened } from '../core/tools/hooks.ts';
export { type McpClient, mcpTools } from '../core/tools/mcp.ts';
export type { Archive } from '../core/tools/originals.ts';
export { Registry, type Skill } from '../core/tools/registry.ts';
export type { Call, CallScope, InputSchema, Tool, ToolInfo } from '../core/tools/tool.ts';
export { anthropic } from '../core/wires/anthropic/format.ts';
export type { Format, PairedFormat, Repaired } from '../core/wires/format.ts';
export { textMarkers } from '../core/wires/markers/format.ts';
export { openaiChat, openaiResponses } from '../core/wires/openai/formats.ts';
export { callFingerprint, failureFingerprint } from './fingerprints.ts';
