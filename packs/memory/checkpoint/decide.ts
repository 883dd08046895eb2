import { statSync } from 'node:fs';
import { transcriptReaders } from '../../../core/hosts/transcripts.ts';
import type { EventOf, Origin } from '../../../core/kernel/events.ts';
import type { Decision } from '../../../core/kernel/feature.ts';
import { counted } from '../../../core/kernel/text.ts';
import type { PackContext } from '../../../core/packs/pack.ts';
import { openMemory } from '../database.ts';
import { HOOK_BUSY_MS } from '../recalled.ts';
import { type Checkpoint, Progress } from './checkpoint.ts';
import { itemsOf, PREFACE } from './render.ts';
import { Checkpoints } from './stored.ts';

/** Of a longer transcript only the end is read, so that the hook ends in time. */
const TAIL_BYTES = 64 * 1024 * 1024;

/** Writes the checkpoint. After a compaction it is written once more, for hosts that give no warning, and injected. */
export async function decideCheckpoint(
  { type, origin }: EventOf<'pre-compact' | 'session-end' | 'session-start'>,
  context: PackContext,
): Promise<Decision> {
  const fresh = await fromTranscript(origin, context);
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
  { host, session, transcript, project }: Origin,
  { home }: PackContext,
): Promise<Checkpoint | undefined> {
  const stat = transcript ? statSync(transcript, { throwIfNoEntry: false }) : undefined;
  const reader = stat?.isFile() ? await transcriptReaders[host]?.() : undefined;
  if (!transcript || !stat || !reader) return undefined;
  const progress = new Progress();
  const bookmark = { offset: reader.isDatabase ? 0 : Math.max(0, stat.size - TAIL_BYTES) };
  for (const event of reader.read(transcript, { home, bookmark })) {
    // A file holds one conversation, though a resumed one may have had several ids. A database holds them all.
    if (event.thread.agent || (reader.isDatabase && event.thread.session !== session)) continue;
    progress.add(event);
  }
  const checkpoint = progress.checkpoint(project);
  return itemsOf(checkpoint).length > 0 ? checkpoint : undefined;
}
