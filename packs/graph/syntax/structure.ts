/** Lines count from 1, and ranges include both ends. */
export interface Range {
  startLine: number;
  endLine: number;
}

/** The range starts at the comments and decorators above the declaration. */
export interface Definition extends Range {
  name: string;
  kind: string;
  /** The class, type or module that it belongs to, else empty. */
  owner: string;
  /** The line of its name. */
  line: number;
  /** How many definitions enclose it. */
  depth: number;
}

/** `receiver` is the word before the dot: empty for a bare name, and `?` after any other expression. */
export type Reference = [name: string, line: number, kind: 'call' | 'type' | 'value', receiver: string];

/** `name` is absent where a whole module is imported, and `module` is empty where a file renames its own export. */
export interface Import {
  module: string;
  name?: string;
  alias?: string;
  /** `alias` names the module's default export, and not the module. */
  isDefault?: boolean;
}

export interface Structure {
  /** In the order of the file, outer before inner. */
  definitions: Definition[];
  references: Reference[];
  imports: Import[];
  /** Why some of it may be missing. */
  partial?: string;
}

export const CONTAINER_KINDS: ReadonlySet<string> = new Set(['class', 'struct', 'interface', 'enum', 'impl', 'module']);

/** Kinds that repeat or describe a name, and are not where it is defined. */
export const SECONDARY_KINDS: ReadonlySet<string> = new Set(['impl', 'prototype', 'constructor', 'test']);

export function fullName({ owner, name, kind }: Definition): string {
  return owner && kind !== 'test' ? `${owner}.${name}` : name;
}

/** The innermost definition that holds the line. */
export function enclosing<T extends Range>(definitions: readonly T[], line: number): T | undefined {
  return definitions.findLast(({ startLine, endLine }) => startLine <= line && line <= endLine);
}

const MAX_SIGNATURE_LINES = 12;
const MAX_SIGNATURE_LENGTH = 200;

/** The declaration up to its body, on one line. */
export function signatureOf({ line, endLine, kind }: Definition, lines: readonly string[]): string {
  let signature = '';
  let open = 0;
  for (let at = line; at <= Math.min(endLine, line + MAX_SIGNATURE_LINES); at++) {
    const text = (lines[at - 1] ?? '').slice(0, 2 * MAX_SIGNATURE_LENGTH).trim();
    signature += signature && !signature.endsWith('(') && !text.startsWith(')') ? ` ${text}` : text;
    open += text.split('(').length - text.split(')').length;
    // Type parameters may take lines of their own too.
    open += Number(text.endsWith('<')) - Number(text.startsWith('>'));
    if (open <= 0 || kind === 'test' || kind === 'variable') break;
  }
  signature = signature.replace(/[{:]$/, '').trimEnd();
  return signature.length > MAX_SIGNATURE_LENGTH
    ? `${signature.slice(0, MAX_SIGNATURE_LENGTH).toWellFormed()}…`
    : signature;
}
