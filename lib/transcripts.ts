// `toolkit/transcripts`: the readers behind `stats` and `replay`.

import type { RequestEvent, TranscriptEvent } from '../core/transcripts/events.ts';
import type { Reading } from '../core/transcripts/reader.ts';
import { RequestSet } from '../core/transcripts/request-set.ts';
import { Sources } from '../engines/usage/sources/find.ts';

export type { Usage } from '../core/prices/usage.ts';
export type {
  CallEvent,
  CompactionEvent,
  LoadedEvent,
  RequestEvent,
  ResultEvent,
  TextEvent,
  Thread,
  TranscriptEvent,
} from '../core/transcripts/events.ts';

export interface ReadOptions {
  /** Transcripts, or folders above some. By default, the folders in which the hosts keep theirs. */
  paths?: readonly string[];
  /** Told at the end of each kind of file or row that was left out. */
  onSkip?(skipped: { path: string; reason: string; count: number }): void;
}

/** Every event, file by file. A file's content says which host wrote it. Hosts repeat requests, so do not add these up. */
export function readTranscripts(options: ReadOptions = {}): AsyncIterable<TranscriptEvent> {
  return eventsIn(options, {});
}

/** Each billed request once, however many rows, files and forks repeat it. */
export async function readRequests(options: ReadOptions = {}): Promise<RequestEvent[]> {
  const requests = new RequestSet();
  const reading: Reading = { requestsOnly: true, total: (total) => requests.totals.add(total) };
  for await (const event of eventsIn(options, reading)) if (event.type === 'request') requests.add(event);
  return requests.billed();
}

async function* eventsIn({ paths, onSkip }: ReadOptions, reading: Reading): AsyncGenerator<TranscriptEvent> {
  // An empty list must not fall back on the user's own transcripts.
  if (paths?.length === 0) return;
  const sources = await Sources.find(process.env, paths);
  for (const file of sources.files) {
    try {
      const skip = (reason: string): void => sources.skips.add(file.path, reason);
      yield* sources.readers.get(sources.formatOf(file) ?? '')?.read(file.path, { ...reading, skip }) ?? [];
    } catch (error) {
      sources.skips.addError(file.path, error);
    }
  }
  for (const skipped of sources.skips.list()) onSkip?.(skipped);
}
