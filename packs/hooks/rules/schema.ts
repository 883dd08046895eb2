import * as v from 'valibot';

const pattern = v.pipe(v.string(), v.nonEmpty('expected a pattern'), v.maxLength(2000));
const patterns = v.optional(
  v.pipe(
    v.union([pattern, v.array(pattern)], 'expected a pattern or a list of patterns'),
    v.transform((value) => [value].flat()),
  ),
  [],
);
const lineCount = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));

function table<T extends v.ObjectEntries>(entries: T) {
  return v.strictObject(entries, ({ expected }) => {
    if (expected === 'never') return `there is no such key. The keys are ${Object.keys(entries).join(', ')}`;
    return expected === 'Object' ? 'expected a table' : 'it is missing';
  });
}

export const RuleSchema = v.pipe(
  table({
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
    example: v.optional(v.array(table({ command: v.string(), input: v.string(), output: v.string() })), []),
  }),
  v.check(
    ({ drop, keep, dedupe, head, tail }) => drop.length + keep.length > 0 || dedupe || (head ?? tail) !== undefined,
    'it does nothing. Give it drop, keep, dedupe, head or tail',
  ),
);

export const FileSchema = table({ rule: v.optional(v.array(v.unknown(), 'expected [[rule]] tables'), []) });

export type RuleSource = v.InferOutput<typeof RuleSchema>;
