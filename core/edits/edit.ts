import * as v from 'valibot';
import { ToolkitError } from '../errors.ts';
import { isTable } from '../text/table.ts';

export const FormatNameSchema = v.picklist(['json', 'jsonc', 'toml', 'lines', 'file']);

/** One entry that we want in somebody else's config file. */
export const EditSchema = v.object({
  file: v.string(),
  format: FormatNameSchema,
  /** What the user is told, such as `the MCP server "toolkit"`. */
  label: v.string(),
  /** `set` puts the value at `path`. `append` adds it to the list there. */
  op: v.picklist(['set', 'append']),
  path: v.array(v.string()),
  value: v.unknown(),
  /** The fields that tell our entry from others, even after the user has changed the rest of it. */
  identity: v.optional(v.unknown()),
  /** The entry stays for as long as anything is left at this path, since the host needs it for that too. */
  neededBy: v.optional(v.array(v.string())),
  /** Only we write such an entry. One that is found with no record is adopted, and gives way to `previous`. */
  ours: v.optional(v.object({ previous: v.optional(v.string()) })),
  /** Undoing it leaves its group, empty, if the user has put others after that. */
  keepsPositions: v.optional(v.boolean()),
  /** For a list of groups, as hooks are laid out: the value goes under `key` of a group that has these `fields`. */
  group: v.optional(v.object({ key: v.string(), fields: v.record(v.string(), v.unknown()) })),
});

/** A container that we filled: `was` is its empty text, or null if we made it. */
export const ScaffoldSchema = v.object({ path: v.array(v.string()), was: v.nullable(v.string()) });

export type Edit = v.InferOutput<typeof EditSchema>;
export type Scaffold = v.InferOutput<typeof ScaffoldSchema>;

/** A file's text, without its byte order mark. */
export interface Doc {
  path: string;
  text: string;
}

/** Edits one kind of file as text, so that undoing an edit gives back the same bytes. */
export interface FileFormat {
  /** What a file that we create starts as. */
  blank: string;
  /** The file is ours alone, so it goes with its content even if we did not create it. */
  wholeFile?: boolean;
  /** Throws, naming the line, where the host could not read the file either. */
  parse(doc: Doc): unknown;
  /** Whether the entry is there as we want it. Fields that the user added to it do not matter. */
  holds(doc: Doc, edit: Edit): boolean;
  /** `previous` is the text of a value that was replaced. */
  apply(doc: Doc, edit: Edit): { text: string; previous?: string; scaffold: Scaffold[] };
  /** Does nothing if the entry is no longer there. */
  undo(doc: Doc, edit: Edit, previous: string | undefined): string;
  /** Takes a container out again, or returns `undefined` while it is in use. */
  dismantle(doc: Doc, scaffold: Scaffold): string | undefined;
}

export function problemAt(doc: Doc, offset: number, problem: string, next: string): ToolkitError {
  const line = doc.text.slice(0, offset).split('\n').length;
  return new ToolkitError(`${doc.path}:${line}: ${problem}.`, { next });
}

export function inUse(doc: Doc, offset: number, what: string): ToolkitError {
  return problemAt(doc, offset, `${what} is already in use for something else`, 'Rename or remove it.');
}

export function valueIn(root: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

/** Whether `actual` has everything that `wanted` has. Lists must be equal in length. */
export function covers(actual: unknown, wanted: unknown): boolean {
  if (typeof wanted !== 'object' || wanted === null) return actual === wanted;
  if (typeof actual !== 'object' || actual === null) return false;
  if (Array.isArray(wanted) && !(Array.isArray(actual) && actual.length === wanted.length)) return false;
  return Object.entries(wanted).every(([key, value]) => covers((actual as Record<string, unknown>)[key], value));
}
