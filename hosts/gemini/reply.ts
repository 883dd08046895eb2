import type { Outcome } from '../../core/kernel/dispatch.ts';

/** No reply ever allows or rewrites a call, so the user's policies decide as they do without us. */
export function plainReply({ context, refusal }: Outcome): string {
  if (refusal !== undefined) return JSON.stringify({ decision: 'deny', reason: refusal });
  return context === undefined ? '' : JSON.stringify({ hookSpecificOutput: { additionalContext: context } });
}
