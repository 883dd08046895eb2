import type { Lexis } from './lexis.ts';

export interface Language {
  name: string;
  extensions: readonly string[];
  /** A file of `vendored.json`, as `<package>/<file>`. */
  grammar: string;
  /**
   * A tree-sitter query, with these captures:
   * - `@definition.KIND` with `@name`, and `@owner` where the class is not the enclosing node. Of two patterns for
   *   one name, the earlier counts.
   * - `@call` and `@type`, on the name that is used.
   * - `@module`, with `@imported` and `@alias` where the statement has them.
   */
  tags: string;
  /** A query that captures each `@function` with a body, and each `@decision` that adds a path through one. */
  complexity: string;
  lexis: Lexis;
  /** Where a bare name may be defined without an import of that name, apart from its own file. */
  reach: 'file' | 'folder' | 'repository';
  /** Whether `name()` in a method may call another method of the class. */
  implicitReceiver?: boolean;
}
