// `toolkit/transcripts`: the readers behind `stats` and `replay`.

import type { RequestEvent, TranscriptEvent } from '../core/transcripts/events.ts';
import { RequestSet } from '../core/transcripts/request-set.ts';
import { Sources } from '../engines/usage/sources/find.ts';
import { readEvents, readRequestsInto } from '../engines/usage/sources/read.ts';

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
export async function* readTranscripts({ paths, onSkip }: ReadOptions = {}): AsyncIterable<TranscriptEvent> {
  // An empty list must not fall back on the user's own transcripts.
  if (paths?.length === 0) return;
  const sources = await Sources.find(process.env, paths);
  // The pipeline goes on to complete a request from its later rows, so the caller gets a copy.
  for (const event of readEvents(sources, {})) if (event.type !== 'file-end') yield { ...event };
  for (const skipped of sources.skips.list()) onSkip?.(skipped);
}

/** Each billed request once, however many rows, files and forks repeat it. */
export async function readRequests({ paths, onSkip }: ReadOptions = {}): Promise<RequestEvent[]> {
  if (paths?.length === 0) return [];
  const sources = await Sources.find(process.env, paths);
  const requests = new RequestSet();
  readRequestsInto(requests, sources);
  for (const skipped of sources.skips.list()) onSkip?.(skipped);
  return requests.billed();
}
