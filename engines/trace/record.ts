// The format of a run record. It may come from anyone, so all of it is checked before it is replayed.
import { statSync } from 'node:fs';
import * as v from 'valibot';
import { ToolkitError } from '../../core/errors.ts';
import { SESSION_SOURCES, TOOL_KINDS } from '../../core/kernel/events.ts';
import { readIfPresent } from '../../core/system/files/read.ts';
import { exactText } from '../../core/text/decode.ts';
import { validateJson } from '../../core/text/validate.ts';

export const RECORD_FORMAT = 'toolkit-run-record/1';

const [text, number] = [v.string(), v.number()];
const [maybeText, maybeNumber] = [v.optional(text), v.optional(number)];

const happening = {
  origin: v.object({ host: text, session: text, agent: maybeText, project: text, model: maybeText }),
  noContext: maybeText,
};
const call = v.object({
  id: text,
  name: text,
  kind: v.picklist(TOOL_KINDS),
  subject: text,
  input: v.optional(v.unknown()),
});

const EventSchema = v.variant('type', [
  v.object({ type: v.literal('tool-call'), ...happening, call }),
  v.object({
    type: v.literal('tool-result'),
    ...happening,
    call,
    result: v.object({ text, failed: v.boolean(), hostBytes: maybeNumber }),
    unreachable: maybeText,
    room: v.optional(v.object({ bytes: number, lines: maybeNumber, lineLength: maybeNumber })),
  }),
  v.object({ type: v.literal('session-start'), ...happening, source: v.picklist(SESSION_SOURCES) }),
  v.object({ type: v.literal('prompt'), ...happening, text }),
  v.object({ type: v.picklist(['subagent-start', 'pre-compact', 'session-end']), ...happening }),
]);

const items = v.array(v.object({ id: text, priority: number, text, heading: maybeText }));

const AnswerSchema = v.variant('action', [
  v.object({ action: v.picklist(['continue', 'skip', 'terminate', 'error']), reason: text }),
  v.object({ action: v.literal('replace'), reason: text, text, omitted: text }),
  v.object({ action: v.literal('inject'), reason: text, items, preface: maybeText }),
  v.object({ action: v.literal('refuse'), reason: text, message: text }),
]);

/** All of an outcome that is the same on every run: no times, and no feature that had nothing to say. */
export const ExpectedSchema = v.object({
  steps: v.array(
    v.object({
      pack: text,
      feature: text,
      action: text,
      reason: text,
      bytesBefore: number,
      bytesAfter: number,
      archiveId: maybeText,
      injected: v.optional(v.array(text)),
      omitted: v.optional(v.array(v.object({ id: text, reason: text }))),
    }),
  ),
  reservations: v.array(v.object({ budget: text, amount: number, state: text, spent: number })),
  replacement: maybeText,
  context: maybeText,
  refusal: maybeText,
});

const stamped = { id: number, at: number };

const EventEntrySchema = v.object({
  kind: v.literal('event'),
  ...stamped,
  event: EventSchema,
  packs: v.array(text),
  without: v.optional(v.array(text), []),
  settings: v.optional(v.record(text, v.unknown()), {}),
  /** Whether the record holds the session's events before this one. */
  hasHistory: v.boolean(),
  answers: v.optional(v.record(text, AnswerSchema), {}),
  expected: ExpectedSchema,
});

const TurnEntrySchema = v.object({
  kind: v.literal('turn'),
  ...stamped,
  policies: v.record(text, v.object({ input: v.unknown(), output: v.unknown() })),
});

/** A replay writes these files in a scratch folder, which no path may lead out of. */
const filePath = v.pipe(
  text,
  v.regex(
    /^(?:project\/\.toolkit|packs)(?:\/(?![. ]+(?:\/|$))[^/\\:\0]+)+$/,
    'expected a path below project/.toolkit/ or packs/',
  ),
);

const RecordSchema = v.object({
  format: v.literal(RECORD_FORMAT),
  /** Of the toolkit that wrote it. */
  version: text,
  files: v.optional(v.record(filePath, text), {}),
  entries: v.pipe(v.array(v.variant('kind', [EventEntrySchema, TurnEntrySchema])), v.nonEmpty('it has no entries')),
});

export type RunRecord = v.InferOutput<typeof RecordSchema>;
export type EventEntry = v.InferOutput<typeof EventEntrySchema>;
export type TurnEntry = v.InferOutput<typeof TurnEntrySchema>;
export type Expected = v.InferOutput<typeof ExpectedSchema>;

export function readRecord(path: string): RunRecord {
  const next = 'Write a run record with "toolkit trace export --out FILE", or update toolkit if a newer one wrote it.';
  const bytes = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? undefined : readIfPresent(path);
  if (!bytes) throw new ToolkitError(`There is no file at ${path}.`, { next });
  return validateJson(RecordSchema, exactText(bytes, path), `The run record ${path}`, next);
}

export function recordText(record: RunRecord): string {
  return `${JSON.stringify(record, null, 2)}\n`;
}
