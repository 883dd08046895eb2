import * as v from 'valibot';
import { grouped, headOf } from '../../../core/kernel/text.ts';

export const MAX_TEXT_BYTES = 256 * 1024;
export const DEFAULT_KIND = 'note';
/** In place of a project's name, for a note that is the user's. */
export const USER = '';

const DERIVED_TITLE_LENGTH = 80;

export interface Note {
  id: string;
  project: string;
  title: string;
  text: string;
  kind: string;
  tags: string[];
  source: string;
  pinned: boolean;
  supersededBy?: string;
  /** The files that it named, and that existed, when it was written. */
  files: string[];
  created: number;
  updated: number;
}

const line = (most: number) =>
  v.pipe(
    v.string(),
    v.transform((text) =>
      text
        .toWellFormed()
        .trim()
        .replace(/\s*[\r\n]\s*/g, ' '),
    ),
    v.maxLength(most, `it is longer than ${grouped(most)} characters`),
  );

export const TextSchema = v.pipe(
  v.string(),
  v.check((text) => text.trim() !== '', 'it is empty'),
  v.maxBytes(MAX_TEXT_BYTES, `it is larger than ${MAX_TEXT_BYTES / 1024} KiB. Split it into several notes`),
  v.transform((text) => text.toWellFormed()),
);

/** What a caller says about a note. */
export const DraftSchema = v.object({
  text: TextSchema,
  title: v.optional(line(1000)),
  kind: v.optional(line(100)),
  tags: v.optional(v.pipe(v.array(line(200)), v.maxLength(200, 'there are more than 200'))),
  source: v.optional(line(2000)),
});

export type NoteDraft = v.InferOutput<typeof DraftSchema>;

/** The title of a note that was given none. */
export function titleFrom(text: string): string {
  const first = (/\S.*/.exec(text)?.[0] ?? '').trimEnd();
  if (first.length <= DERIVED_TITLE_LENGTH) return first;
  return `${headOf(first, DERIVED_TITLE_LENGTH).replace(/\s+\S{0,20}$/, '')}…`;
}

export function scopeOf({ project }: Note): 'user' | 'project' {
  return project === USER ? 'user' : 'project';
}
