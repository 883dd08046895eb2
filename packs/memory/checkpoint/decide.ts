import type { EventOf, Origin } from '../../../core/kernel/events.ts';
import type { Excludes } from '../../../core/kernel/exclusions.ts';
import type { Decision } from '../../../core/kernel/feature.ts';
import { counted } from '../../../core/kernel/text.ts';
import type { PackContext } from '../../../core/session/context.ts';
import { readSession } from '../../../hosts/transcripts.ts';
import { openMemory } from '../database.ts';
import { HOOK_BUSY_MS } from '../recall-items.ts';
import { type Checkpoint, CheckpointBuilder } from './checkpoint.ts';
import { itemsOf, PREFACE } from './render.ts';
import { Checkpoints } from './stored.ts';

/** Writes the checkpoint. After a compaction it is written once more, for hosts that give no warning, and injected. */
export async function decideCheckpoint(
  { type, origin }: EventOf<'pre-compact' | 'session-end' | 'session-start'>,
  context: PackContext,
  excludes: Excludes,
): Promise<Decision> {
  if (type === 'session-start' && context.store().measurements.wasJustFolded(origin))
    return { action: 'continue', reason: 'a fold has kept all that it would say' };
  const fresh = await fromTranscript(origin, context, excludes);
  const db = openMemory(context, { create: fresh !== undefined, busyMs: HOOK_BUSY_MS });
  try {
    const checkpoints = new Checkpoints(db, context.config);
    if (fresh) checkpoints.put(origin, fresh);
    const checkpoint = type === 'session-start' ? (fresh ?? checkpoints.of(origin)) : fresh;
    if (!checkpoint) return { action: 'continue', reason: 'no transcript, or nothing in it' };
    const items = itemsOf(checkpoint);
    const size = counted(items.length, 'item');
    if (type !== 'session-start') return { action: 'continue', reason: `wrote ${size}` };
    return { action: 'inject', reason: size, preface: PREFACE, items };
  } finally {
    db.close();
  }
}

async function fromTranscript(
  origin: Origin,
  { home }: PackContext,
  excludes: Excludes,
): Promise<Checkpoint | undefined> {
  const { events, hasStart } = await readSession(origin, home);
  const builder = new CheckpointBuilder(excludes);
  for (const event of events) if (!event.thread.agent) builder.add(event);
  const checkpoint = builder.checkpoint(origin.project, hasStart);
  return itemsOf(checkpoint).length > 0 ? checkpoint : undefined;
}
