import type { ArchiveReader, FoldEvent, HistoryDecision } from '../../core/kernel/history-policy.ts';
import { historyOf } from '../../core/kernel/messages.ts';
import { counted, grouped } from '../../core/kernel/text.ts';
import { fold } from './fold/fold.ts';
import { Omissions } from './fold/omissions.ts';
import { roundsOf } from './fold/rounds.ts';
import { archiveWhole } from './fold/stretch.ts';
import { contextTokensOf } from './when.ts';

/** With more than this share of a full context left, the next fold would be due at once. */
const MOST_LEFT = 0.65;
/** A fold that keeps more of the history's bytes than this has found nothing to take out. */
const UNCHANGED = 0.9;
/** In a small window, a shorter tail is still better than a summary. */
const ROOMS = [1, 1 / 2, 1 / 4];

/** The folded history. Where that would leave too much, the host's own compaction goes ahead, with all archived first. */
export function decideFold(event: FoldEvent, archive: ArchiveReader): HistoryDecision {
  const { trigger, history, contextTokens } = event;
  const isFull = trigger === 'auto' || trigger === 'ceiling';
  for (const room of isFull ? ROOMS : [1]) {
    const { messages, omissions, calls } = fold(event, archive, room);
    const { bytes } = historyOf(messages).history;
    const share = contextTokens ? contextTokensOf(bytes) / contextTokens : bytes / history.bytes;
    if (bytes > UNCHANGED * history.bytes || (isFull && share > MOST_LEFT)) continue;
    const size = (count: number): string => `${grouped(count / 1000)} KB`;
    const note = `toolkit folded ${counted(calls, 'old call')}: ${size(history.bytes)} of history is now ${size(bytes)}. The agent can expand any of it.`;
    return { reason: trigger, messages, omissions, note };
  }
  if (trigger === 'prompt' || trigger === 'ceiling') return { reason: 'would leave too much' };
  return archiveForSummary(event, archive, 'would leave too much');
}

/** Changes nothing. All that the host's summary will drop can then be searched and expanded. */
export function archiveForSummary(
  { messages, history }: FoldEvent,
  archive: ArchiveReader,
  reason: string,
): HistoryDecision {
  const omissions = new Omissions(archive);
  archiveWhole(roundsOf(messages, history), omissions);
  return { reason, omissions: omissions.all };
}
