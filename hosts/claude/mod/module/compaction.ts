// Takes the place of the host's compaction, where the pack has a fold to give.
import type { FoldedRow } from '../protocol.ts';
import type { Engine, InputOf, NextOf, ResultOf } from './engine.ts';
import { ask } from './link.ts';
import { canExpand, historyOf, nameOf, type ThreadState, threadOf } from './threads.ts';
import { isLowered, release } from './threshold.ts';

/** The host gives a mod this, to make an element of the screen. */
declare function h(tag: unknown, props: null): unknown;

type Compact = 'session.compact';

export async function compact($: Engine, e: InputOf<Compact>, next: NextOf<Compact>): ResultOf<Compact> {
  const thread = threadOf(e.agentId);
  // A summary made ahead of time is paid for, whether or not it is used.
  if (e.trigger === 'precompute') return thread.timing || isLowered() ? { skip: 'toolkit folds instead' } : next(e);
  const { wanted } = thread;
  const isOurs = e.trigger === 'auto' && (isLowered() || thread.sawLowered === true);
  await release($, thread);
  // A typed /compact, or another mod's, asks for a summary.
  const isAutomatic = e.trigger === 'auto' || (e.trigger === 'plugin' && next.origin?.tier === 'builtin');
  const isAsked = isAutomatic && (wanted !== undefined || !isOurs);
  const folded = isAsked ? await fold($, e, thread, wanted).catch(() => undefined) : undefined;
  if (folded) {
    // The host puts our name before the line.
    if (folded.note) $.ui.log(folded.note.replace(/^toolkit /, ''));
    Object.assign(thread, { untried: wanted === 'flatten' ? wanted : 'fold', tokens: undefined });
    return { messages: folded.rows.flatMap((row) => (typeof row === 'number' ? (e.messages[row] ?? []) : row)) };
  }
  // The host would not have compacted yet without us, so it must not summarise now.
  if (isOurs) {
    if (wanted === 'ceiling' && thread.timing) thread.timing = { now: false };
    return { skip: 'toolkit left the conversation as it is' };
  }
  Object.assign(thread, { isSummarising: true, untried: undefined, tokens: undefined });
  return next(e);
}

async function fold(
  $: Engine,
  e: InputOf<Compact>,
  thread: ThreadState,
  wanted: ThreadState['wanted'],
): Promise<{ rows: FoldedRow[]; note?: string } | undefined> {
  // The provider has not taken our latest fold, perhaps because it is still too long.
  if (thread.untried && !wanted && thread.isWorking) return undefined;
  if (!(await canExpand($, thread))) return undefined;
  const about = { thread: await nameOf($, thread), history: await historyOf($, thread, e.messages) };
  if (wanted === 'flatten') return ask($, { type: 'flatten', ...about });
  const contextTokens = thread.tokens ?? (thread.agent ? undefined : (await $.session.usage()).context.tokens);
  return ask($, { type: 'fold', ...about, trigger: wanted ?? (thread.isWorking ? 'auto' : 'idle'), contextTokens });
}

/** After a fold the host repeats its listings, which the fold has put back already. */
export async function dropRepeatedListing(
  $: Engine,
  e: InputOf<'prompt.attachment'>,
  next: NextOf<'prompt.attachment'>,
): ResultOf<'prompt.attachment'> {
  const result = await next(e);
  const { text } = result;
  if (!text || threadOf(e.agentId).isSummarising) return result;
  const rows = await $.session.messages({ agentId: e.agentId });
  const kind = `<system-reminder>\n${text.split('\n', 1)[0]}`;
  const latest = rows.findLast((row) => row.role === 'user' && row.text.startsWith(kind));
  return latest?.text === `<system-reminder>\n${text}\n</system-reminder>` ? { text: null } : result;
}

/** The screen would draw each of the host's reminders that a fold has built anew as a prompt of the user's. */
export async function hideReminder($: Engine, e: InputOf<'ui.render'>): ResultOf<'ui.render'> {
  return h($.ui.resolve(e).Box, null);
}
