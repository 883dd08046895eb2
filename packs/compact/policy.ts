import type { FoldPolicy } from '../../core/kernel/fold-policy.ts';
import type { PackContext } from '../../core/session/context.ts';
import { decideFold } from './decide.ts';
import { isHeldOut } from './holdout.ts';
import { holdoutShare } from './settings.ts';

export function foldPolicy({ config }: PackContext): FoldPolicy {
  return {
    pack: 'compact',
    name: 'fold',
    when: () => undefined,
    refused: () => {},
    deferredTools: async () => [],
    decide: (event, archive) =>
      isHeldOut(event.origin, config.get(holdoutShare)) ? { reason: 'holdout' } : decideFold(event, archive),
  };
}
