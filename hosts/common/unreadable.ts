import { readIfPresent } from '../../core/system/files/read.ts';
import type { Blocker } from '../host.ts';

/** Our edits take a byte order mark and trailing commas. `parse` is the host's own reading, which may not. */
export function unreadable(file: string, parse: (text: string) => unknown): Blocker | undefined {
  const text = readIfPresent(file)?.toString();
  if (text === undefined) return undefined;
  try {
    parse(text);
    return undefined;
  } catch {
    const [cause, step] = text.startsWith('\uFEFF')
      ? ['starts with a byte order mark', 'Save it as UTF-8 without one.']
      : ['is not valid JSON', 'Correct it: a trailing comma is the usual cause.'];
    return { reason: `${file} ${cause}, so the host cannot read it`, step };
  }
}
