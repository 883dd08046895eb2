import type { FoldEvent, HistoryPolicy } from '../../core/kernel/history-policy.ts';
import type { PackContext } from '../../core/session/context.ts';
import { decideFold } from './decide.ts';
import { isHeldOut } from './holdout.ts';
import { holdoutShare } from './settings.ts';

export function foldPolicy({ config }: PackContext): HistoryPolicy<FoldEvent> {
  return {
    pack: 'compact',
    name: 'fold',
    decide: (event, archive) =>
      isHeldOut(event.origin, config.get(holdoutShare)) ? { reason: 'holdout' } : decideFold(event, archive),
  };
}
