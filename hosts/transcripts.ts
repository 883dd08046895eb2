import type { TranscriptReader } from '../core/transcripts/reader.ts';
import { hosts } from './registry.ts';

/** The hosts that keep their usage on this machine. */
export const transcriptReaders: Readonly<Record<string, () => Promise<TranscriptReader>>> = Object.fromEntries(
  Object.entries(hosts).flatMap(([name, { transcripts }]) => (transcripts ? [[name, transcripts]] : [])),
);
