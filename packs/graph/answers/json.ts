import { runInNewContext } from 'node:vm';
import { type JSONValue, search } from '@jmespath-community/jmespath';
import { type ParseError, parse } from 'jsonc-parser';
import { codeOf, messageOf, ToolkitError, UsageError } from '../../../core/errors.ts';
import { counted } from '../../../core/kernel/text.ts';
import { nearest } from '../../../core/text/nearest.ts';
import { type DraftAnswer, pageOf } from './answer.ts';
import { hashOf } from './fragment.ts';
import { miss, quoted } from './near.ts';
import { MAX_ANSWER_CHARACTERS } from './read.ts';

export interface JsonOptions {
  /** A JSON Pointer if it is empty or starts with a slash, else JMESPath. */
  query: string;
  view?: 'keys' | 'schema';
  offset: number;
  known: ReadonlySet<string>;
}

const MAX_QUERY_MS = 2000;
const KEYS_PAGE = 200;
const SCHEMA = { depth: 6, keys: 40, samples: 20_000 };

/** These are in Node 22, and not yet in TypeScript's library. */
const raw = JSON as unknown as { rawJSON(text: string): unknown; isRawJSON(value: unknown): boolean };

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !raw.isRawJSON(value);
}

/** A whole number that a double would round, such as an id, keeps its digits. Comments and trailing commas pass. */
function parseDocument(path: string, text: string): unknown {
  const exact = (_key: string, value: unknown, context?: { source?: string }): unknown =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context?.source ? raw.rawJSON(context.source) : value;
  try {
    return JSON.parse(text, /\d{16}/.test(text) ? exact : undefined);
  } catch (cause) {
    const errors: ParseError[] = [];
    const value: unknown = cause instanceof SyntaxError ? parse(text, errors, { allowTrailingComma: true }) : undefined;
    if (errors.length === 0 && value !== undefined) return value;
    const line = text.slice(0, errors[0]?.offset).split('\n').length;
    throw new ToolkitError(`${path} is not JSON: it breaks at line ${line}.`, { next: 'Read it by lines.', cause });
  }
}

function follow(document: unknown, pointer: string): { value: unknown } | { missing: string; keys: string[] } {
  let value = document;
  for (const part of pointer.split('/').slice(1)) {
    const key = part.replaceAll('~1', '/').replaceAll('~0', '~');
    if (!isContainer(value) || !Object.prototype.propertyIsEnumerable.call(value, key))
      return { missing: key, keys: isContainer(value) && !Array.isArray(value) ? Object.keys(value) : [] };
    value = value[key];
  }
  return { value };
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return `array of ${value.length}`;
  if (isContainer(value)) return `object of ${counted(Object.keys(value).length, 'key')}`;
  return value === null ? 'null' : raw.isRawJSON(value) ? 'number' : typeof value;
}

/** The shape that the values share, as TypeScript would write it. */
function schemaOf(values: readonly unknown[], depth: number): string {
  const {
    arrays = [],
    objects = [],
    plain = [],
  } = Object.groupBy(values, (value) => (Array.isArray(value) ? 'arrays' : isContainer(value) ? 'objects' : 'plain'));
  const shapes = [...new Set(plain.map(typeOf))];
  if (arrays.length > 0) {
    const items = (arrays as unknown[][]).flat();
    const rest = items.length > SCHEMA.samples ? ` (of the first ${SCHEMA.samples} items)` : '';
    shapes.push(`[${depth === 0 ? '…' : schemaOf(items.slice(0, SCHEMA.samples), depth - 1) + rest}]`);
  }
  if (objects.length > 0) {
    const entries = objects.flatMap((each) => Object.entries(each as object));
    const fields = [...Map.groupBy(entries, ([key]) => key)];
    const shown = fields.slice(0, depth === 0 ? 0 : SCHEMA.keys).map(([key, found]) => {
      const inner = found.map(([, value]) => value);
      return `${JSON.stringify(key)}${found.length < objects.length ? '?' : ''}:${schemaOf(inner, depth - 1)}`;
    });
    if (shown.length < fields.length) shown.push(`…${fields.length - shown.length} more`);
    shapes.push(`{${shown.join(',')}}`);
  }
  return shapes.join('|');
}

function keysOf(value: unknown, offset: number): string {
  const { page, more } = pageOf(isContainer(value) ? Object.keys(value) : [], offset, KEYS_PAGE);
  const rows = page.map((key) => `${quoted(key)} ${typeOf((value as Record<string, unknown>)[key])}`);
  return [typeOf(value), ...rows, ...more].join('\n');
}

function render(value: unknown, { view, offset }: JsonOptions): { text: string; value?: unknown } {
  if (view === 'keys') return { text: keysOf(value, offset) };
  const whole = view ? undefined : JSON.stringify(value);
  if (whole !== undefined && whole.length <= MAX_ANSWER_CHARACTERS) return { text: whole, value };
  let depth = SCHEMA.depth;
  while (depth > 0 && schemaOf([value], depth).length > MAX_ANSWER_CHARACTERS / 4) depth--;
  const schema = schemaOf([value], depth);
  if (whole === undefined) return { text: schema };
  const advice = 'Narrow the query, as with a key or a slice such as [0:20], or read by lines. Its schema:';
  return { text: `Too long: ${typeOf(value)}, ${counted(whole.length, 'character')}. ${advice}\n${schema}` };
}

/** A short expression can ask for an endless result, so the work has a time limit. */
function bounded<T>(query: string, work: () => T): T {
  try {
    return runInNewContext('work()', { work }, { timeout: MAX_QUERY_MS }) as T;
  } catch (cause) {
    const why = codeOf(cause) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? 'it takes too long' : messageOf(cause).slice(0, 200);
    throw new UsageError(`The query ${quoted(query)} failed: ${why}.`, {
      next: 'Give a JSON Pointer such as /scripts/test, or JMESPath such as items[0:5].name.',
      cause,
    });
  }
}

export function readJson(path: string, source: string, options: JsonOptions): DraftAnswer {
  const { query, known } = options;
  const document = parseDocument(path, source);
  return bounded(query, () => {
    const found = /^(?:\/|$)/.test(query) ? follow(document, query) : { value: search(document as JSONValue, query) };
    if ('missing' in found)
      return miss(`${path} has no ${quoted(query)}.`, nearest(found.missing, found.keys), { path });
    const { text, value } = render(found.value, options);
    const hash = hashOf(text);
    if (known.has(hash)) return { text: `== ${path} #${hash} unchanged`, data: { path, hash, unchanged: true } };
    return { text: `== ${path} #${hash}\n${text}`, data: { path, hash, text, value }, hashes: [hash] };
  });
}
