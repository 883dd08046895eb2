// A mod cannot start a compaction while a turn runs. So we lower the host's threshold just ahead of its check, and put
// it back as soon as the check is over. The threshold is the whole process's, and children inherit it.
import type { Engine } from './engine.ts';
import { type ThreadState, threads } from './threads.ts';

/** In case no request follows, as when the user interrupts. */
const RESTORE_AFTER_MS = 10_000;
const LARGEST_WINDOW = '1000000';

type OwnValues = { percent?: string; window?: string };

/**
 * An organisation's guard keeps compactions from a user's mod, so a lowered threshold would only bring a summary. It
 * keeps the hooks' events from us too: the first that we hear says that there is none.
 */
export const compactions: { reachUs?: boolean } = {};

let timer: { cancel(): void } | undefined;
let percent: number | undefined;

export function isLowered(): boolean {
  return percent !== undefined;
}

/** `share` is how full the thread's window is. The threshold goes just under that, so smaller threads stay clear. */
export async function lower(
  $: Engine,
  thread: ThreadState,
  wanted: ThreadState['wanted'],
  share: number,
): Promise<void> {
  const wasLowered = isLowered();
  thread.wanted = wanted;
  for (const other of threads.values()) other.sawLowered = true;
  percent = Math.min(percent ?? 100, Math.max(share * 80, 0.001));
  timer?.cancel();
  timer = $.clock.after(RESTORE_AFTER_MS, () => restore($));
  await inTurn(async () => {
    if (!wasLowered) {
      const own: OwnValues = {
        percent: await $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
        window: await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW'),
      };
      await $.env.set('AUTOCOMPACT_BEFORE_TOOLKIT', JSON.stringify(own));
      // For an older model the host checks no threshold until it is given a window. It cuts this to the model's own.
      await $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', own.window ?? LARGEST_WINDOW);
    }
    if (percent !== undefined) await $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', percent.toFixed(3));
  });
}

/** This thread's check is over. */
export async function release($: Engine, thread: ThreadState): Promise<void> {
  thread.wanted = undefined;
  if (isLowered() && ![...threads.values()].some(({ wanted }) => wanted)) await restore($);
}

/** The user's own values are kept in the environment, so a mod that was reloaded, or a child's, restores them too. */
export async function restore($: Engine): Promise<void> {
  timer?.cancel();
  percent = undefined;
  for (const thread of threads.values()) thread.wanted = undefined;
  await inTurn(async () => {
    const saved = await $.env.get('AUTOCOMPACT_BEFORE_TOOLKIT');
    if (saved === undefined) return;
    const own: OwnValues = JSON.parse(saved);
    await $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', own.percent);
    await $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', own.window);
    await $.env.set('AUTOCOMPACT_BEFORE_TOOLKIT', undefined);
  });
}

let changes: Promise<void> = Promise.resolve();

/** Threads run side by side, and one must not take another's lowered value for the user's. */
function inTurn(change: () => Promise<void>): Promise<void> {
  changes = changes.then(change, change);
  return changes;
}
