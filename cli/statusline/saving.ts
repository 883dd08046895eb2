// Pricing a session means reading its transcript. So the line shows the last figure, and has it renewed behind it.
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import { renameWhenFree } from '../../core/system/files/rename.ts';
import type { Home } from '../../core/system/home.ts';
import { startSelfBehind } from '../../core/system/self.ts';
import type { SessionStatus } from '../../hosts/status-line.ts';

/** A measurement that has not reported by then is taken to have died. */
const CLAIM_MS = 120_000;

const NoteSchema = v.object({
  net: v.optional(v.object({ costUsd: v.number(), tokenTurns: v.number() })),
  /** Of the transcript, when it was measured. */
  size: v.optional(v.number()),
  notBefore: v.number(),
});

type Note = v.InferOutput<typeof NoteSchema>;

export type ShownSaving = 'off' | 'unmeasured' | NonNullable<Note['net']>;

export const notesFolder = (home: Home): string => home.folder('cache', 'savings');
const notePath = (home: Home, session: string): string => home.folder('cache', 'savings', `${session}.json`);

function readNote(home: Home, session: string): Note {
  try {
    return v.parse(NoteSchema, JSON.parse(readFileSync(notePath(home, session), 'utf8')));
  } catch {
    return { notBefore: 0 };
  }
}

export function writeNote(home: Home, session: string, note: Note): void {
  const draft = `${notePath(home, session)}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(note), { mode: 0o600 });
  renameWhenFree(draft, notePath(home, session));
}

export function isSessionId(session: string | undefined): session is string {
  return session !== undefined && /^\w[\w-]{0,127}$/.test(session);
}

/** The session's net saving as last measured. `undefined` where no pack has ever recorded anything. */
export function savingOf(home: Home, { session, transcripts }: SessionStatus, now: number): ShownSaving | undefined {
  if (home.isOff) return 'off';
  if (!isSessionId(session) || !existsSync(home.store)) return undefined;
  const note = readNote(home, session);
  try {
    const size = statSync(transcripts[0] ?? '').size;
    if (size !== note.size && now >= note.notBefore) {
      home.ensure('cache', 'savings');
      writeNote(home, session, { ...note, notBefore: now + CLAIM_MS });
      startSelfBehind('statusline', '--measure', session, ...transcripts);
    }
  } catch {
    // There is no transcript yet, or the data dir is read-only.
  }
  return note.net ?? 'unmeasured';
}
