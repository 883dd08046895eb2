import type { Context } from '../../install/context.ts';
import { shippedPacks } from '../../measure/replay/contenders.ts';
import { replay } from '../../measure/replay/replay.ts';
import type { Net } from '../../measure/replay/saving.ts';
import { openScope } from '../../measure/sources/scope.ts';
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
