// What checkpoints and past tasks take from a transcript.
import { isAbsolute } from 'node:path';
import type { ToolCall } from '../../core/kernel/events.ts';
import { headOf } from '../../core/kernel/text.ts';
import { pathWithin } from '../../core/system/files/paths.ts';
import { redact } from '../../core/text/secrets/redact.ts';

/** A message that only lets the agent go on. */
export const ASSENT =
  /^(?:y|yes|yep|yeah|ok|okay|sure|thanks|thank you|go on|go ahead|continue|proceed|do it|lgtm)\W*$/i;
const PATCHED = /\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)(?:\\n|$)/gm;

/** For an edit tool's call. A patch names its files in its text. */
export function filesChangedBy({ subject }: ToolCall, input: string): string[] {
  const patched = input.includes('*** Begin Patch')
    ? [...input.matchAll(PATCHED)].flatMap(([, file]) => file ?? [])
    : [];
  // A file that is written may itself hold the text of a patch.
  return subject === '' || patched.includes(subject) ? patched : [subject];
}

export function shortPath(file: string, root: string): string {
  return (isAbsolute(file) ? pathWithin(root, file) : undefined) ?? file;
}

/** On one line, and redacted before it is cut. */
export function excerpt(text: string, length: number): string {
  const line = redact(headOf(text, 20 * length))
    .replace(/\s+/g, ' ')
    .trim()
    .toWellFormed();
  return line.length > length ? `${headOf(line, length)}…` : line;
}
