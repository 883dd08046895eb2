import * as v from 'valibot';
import { DraftSchema, type Note, scopeOf } from '../notes/note.ts';

/** A row of an import, before it is checked. */
export interface ImportEntry {
  /** `line 12`, or a file's name. It is asked for only if the row is bad. */
  where(): string;
  data?: unknown;
  /** Why it could not even be read. */
  fault?: string;
}

const LAST_MOMENT = Date.UTC(9999, 0);

function millisecondsOf(time: string | number): number {
  // A number this small is in seconds.
  if (typeof time === 'number' || /^\d{9,}(?:\.\d+)?$/.test(time))
    return Math.round(+time < 1e11 ? +time * 1000 : +time);
  // `Date.parse` would guess at 03/04/2026, and finds a date in "sprint 5".
  const isClear = /^\s*\d{4}[-/.]\d|(?=.*\b\d{4}\b).*\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/iy.test(
    time,
  );
  return isClear ? Date.parse(time) : Number.NaN;
}

const moment = v.pipe(
  v.union([v.string(), v.number()]),
  v.transform(millisecondsOf),
  v.check((time) => time >= 0 && time < LAST_MOMENT, 'expected a date such as 2026-01-31T12:00:00Z'),
);
const name = v.pipe(v.union([v.string(), v.number()]), v.transform(String));
const commaList = v.pipe(
  v.string(),
  v.transform((text) => text.split(',')),
);

export const RowSchema = v.object(
  {
    ...DraftSchema.entries,
    title: v.optional(v.pipe(name, DraftSchema.entries.title.wrapped)),
    tags: v.optional(v.pipe(v.union([v.array(name), commaList]), DraftSchema.entries.tags.wrapped)),
    id: v.optional(name),
    scope: v.optional(v.string()),
    project: v.optional(v.string()),
    pinned: v.optional(v.boolean()),
    supersededBy: v.optional(name),
    files: v.optional(v.array(v.string())),
    created: v.optional(moment),
    updated: v.optional(moment),
  },
  'it is missing',
);

export type ImportRow = v.InferOutput<typeof RowSchema>;

const OTHER_NAMES = {
  content: 'text',
  body: 'text',
  name: 'title',
  type: 'kind',
  category: 'kind',
  createdat: 'created',
  updatedat: 'updated',
};
const OWN_NAMES = new Map(Object.keys(RowSchema.entries).map((key) => [key.toLowerCase(), key]));
const ALIASES = new Map(Object.entries(OTHER_NAMES));

/** Keys in any letter case and the names that other tools use, with `null` as absent. The rest go to `ignored`. */
export function withOurKeys(data: object, ignored: Set<string>): Record<string, unknown> {
  const [own, aliased]: [Record<string, unknown>, Record<string, unknown>] = [{}, {}];
  for (const [key, value] of Object.entries(data)) {
    const plain = key.toLowerCase().replace(/[\s_-]/g, '');
    const [into, ours] = OWN_NAMES.has(plain) ? [own, OWN_NAMES.get(plain)] : [aliased, ALIASES.get(plain)];
    if (!ours) ignored.add(key);
    else if (value !== null) into[ours] = value;
  }
  return { ...aliased, ...own };
}

/** A note as it is exported and as `--json` shows it. Without its project, it is imported into the one at hand. */
export function rowOf(note: Note, { withProject = false } = {}) {
  const { id, title, text, kind, tags, source, pinned, supersededBy, files } = note;
  const scope = scopeOf(note);
  const project = withProject && scope === 'project' ? note.project : undefined;
  const [created, updated] = [note.created, note.updated].map((time) => new Date(time).toISOString());
  return { id, title, text, kind, tags, source, scope, project, pinned, supersededBy, files, created, updated };
}
