import type { Context } from '../../../engines/context.ts';
import { replay } from '../../../engines/replay/replay.ts';
import type { Net } from '../../../engines/replay/saving.ts';
import { shippedPacks } from '../../../engines/replay/variants.ts';
import { openScope } from '../../../engines/usage/sources/scope.ts';
import type { ScopeOptions } from './overview.ts';

/** The headline of `replay`, which `isOnTop` of what packs have saved already. `null` with no transcript. */
export async function replayed(
  context: Context,
  options: ScopeOptions,
): Promise<{ net: Net; onDefaultModels?: Net; isOnTop: boolean } | null> {
  const { billed, saved, onDefaultModels, shortenedSessions } = await replay(
    await openScope(context, options),
    await shippedPacks(context),
  );
  return billed.requests > 0
    ? { net: saved.net, onDefaultModels: onDefaultModels?.saved.net, isOnTop: shortenedSessions > 0 }
    : null;
}
