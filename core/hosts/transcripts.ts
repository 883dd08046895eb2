import type { TranscriptReader } from '../transcripts/reader.ts';

/** The hosts that keep their usage on this machine. A file goes to the first reader that recognises it. */
export const transcriptReaders: Readonly<Record<string, () => Promise<TranscriptReader>>> = {
  opencode: async () => (await import('./opencode/transcript.ts')).reader,
  gemini: async () => (await import('./gemini/transcript.ts')).reader,
  codex: async () => (await import('./codex/transcript.ts')).reader,
  claude: async () => (await import('./claude/transcript.ts')).reader,
};
