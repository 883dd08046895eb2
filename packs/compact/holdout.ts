import type { FoldPolicy } from '../../core/kernel/fold-policy.ts';
import type { PackContext } from '../../core/session/context.ts';
import { whyLeftAlone } from '../../core/session/holdout.ts';
import { foldHoldout } from './settings.ts';

/** The policy, but for the sessions that are held out. A session's draw comes when one of its agents is first due a fold. */
export function withHoldout(policy: FoldPolicy, context: PackContext): FoldPolicy {
  return {
    ...policy,
    when(start, archive) {
      const timing = policy.when(start, archive);
      if (!timing) return undefined;
      const isDue = timing.now || (start.contextTokens ?? 0) >= (timing.ceiling ?? Number.POSITIVE_INFINITY);
      return whyLeftAlone(foldHoldout, context, start.origin, isDue) ? undefined : timing;
    },
    decide(event, archive) {
      const reason = whyLeftAlone(foldHoldout, context, event.origin, true);
      return reason ? { reason } : policy.decide(event, archive);
    },
  };
}
