import * as v from 'valibot';
import { strictTable } from '../../../../core/text/validate.ts';

const pattern = v.pipe(v.string(), v.nonEmpty('expected a pattern'), v.maxLength(2000));
const patterns = v.optional(
  v.pipe(
    v.union([pattern, v.array(pattern)], 'expected a pattern or a list of patterns'),
    v.transform((value) => [value].flat()),
  ),
  [],
);
const lineCount = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));

export const RuleSchema = v.pipe(
  strictTable({
    name: v.pipe(
      v.string(),
      v.regex(/^[\p{L}\p{N}_.-]{1,60}$/u, 'expected letters, digits, dots and dashes, with no spaces'),
    ),
    match: pattern,
    drop: patterns,
    keep: patterns,
    dedupe: v.optional(v.boolean(), false),
    head: lineCount,
    tail: lineCount,
    example: v.optional(v.array(strictTable({ command: v.string(), input: v.string(), output: v.string() })), []),
  }),
  v.check(
    ({ drop, keep, dedupe, head, tail }) => drop.length + keep.length > 0 || dedupe || (head ?? tail) !== undefined,
    'it does nothing. Give it drop, keep, dedupe, head or tail',
  ),
);

export const FileSchema = strictTable({ rule: v.optional(v.array(v.unknown(), 'expected [[rule]] tables'), []) });

export type RuleSource = v.InferOutput<typeof RuleSchema>;
