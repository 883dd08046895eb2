import { join, resolve } from 'node:path';
import * as v from 'valibot';
import { messageOf, nextStepFor, UsageError } from '../../../core/errors.ts';
import { validate } from '../../../core/text/validate.ts';
import { ENCODINGS, type Encoding } from '../../../core/tokens/count.ts';
import { checkedRoot } from '../files/root.ts';
import type { Vendored } from '../syntax/parsers.ts';

/** A larger file is listed, and not read. */
export const MAX_TEXT_BYTES = 16 * 1024 * 1024;

export interface RepoOptions {
  /** A checkout, a folder of one, or any other folder. */
  root: string;
  /** A folder with the packages of `vendored.json`, such as `node_modules`. Without it, syntax is unavailable. */
  grammars?: string;
  /** Globs as in `.gitignore`, with braces. */
  include?: string[];
  exclude?: string[];
  /** Default: `o200k_base`. */
  encoding?: Encoding;
  /** `false` skips history. */
  git?: boolean;
  /** How many commits of history are read. Default: 1,000. */
  maxCommits?: number;
  /** How many folders of a path name its module. Default: 2. */
  moduleDepth?: number;
}

export const positive = v.pipe(
  v.number(),
  v.safeInteger('expected a whole number'),
  v.minValue(1, 'expected 1 or more'),
);
export const named = v.pipe(v.string(), v.nonEmpty('it is empty'), v.excludes('\0', 'it holds a NUL character'));

const common = {
  root: named,
  grammars: v.optional(named),
  include: v.optional(v.array(v.string()), []),
  exclude: v.optional(v.array(v.string()), []),
  encoding: v.optional(v.picklist(ENCODINGS), 'o200k_base'),
  git: v.optional(v.boolean(), true),
  maxCommits: v.optional(positive, 1000),
  moduleDepth: v.optional(positive, 2),
  out: v.optional(named),
};

/** The options of any command, checked and with their defaults. */
export interface RepoJob
  extends Required<Pick<RepoOptions, 'root' | 'encoding' | 'git' | 'maxCommits' | 'moduleDepth'>> {
  scope: { include: string[]; exclude: string[] };
  vendored: Vendored | undefined;
  /** An absolute path. */
  out: string | undefined;
  /** Whether a file that git tracks counts even if an ignore file lists it. */
  seesTracked?: boolean;
}

/** A fault in what the caller gave exits 2, so that CI can tell it from a gate that failed. */
export function asUsage<T>(check: () => T, next: string): T {
  try {
    return check();
  } catch (cause) {
    throw new UsageError(messageOf(cause), { next: nextStepFor(cause) ?? next, cause });
  }
}

export function checked<Entries extends v.ObjectEntries>(
  options: unknown,
  entries: Entries,
): v.InferOutput<v.ObjectSchema<Entries, undefined>> {
  return asUsage(() => validate(v.object(entries), options, 'An option'), 'Correct it, and try again.');
}

export function jobOf(options: RepoOptions): RepoJob {
  const { root, grammars, include, exclude, out, ...rest } = checked(options, common);
  const real = checkedRoot(root);
  // The scope is recorded, and no receipt may hold the checkout's path.
  const relative = (glob: string): string =>
    [real, resolve(root)].reduce(
      (each, base) => (each.startsWith(`${base}/`) ? `.${each.slice(base.length)}` : each),
      glob,
    );
  return {
    ...rest,
    root: real,
    scope: { include: include.map(relative), exclude: exclude.map(relative) },
    vendored: grammars === undefined ? undefined : (file) => join(grammars, file),
    out: out && resolve(out),
  };
}
