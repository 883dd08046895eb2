import type { QueryCapture } from 'web-tree-sitter';

export const VALUE_CAPTURES: ReadonlySet<string> = new Set(['value', 'symbol', 'parameter', 'local', 'scope', 'skip']);

/** A name that is used without being called, as a function is when it is passed, stored or returned. */
export interface Value {
  name: string;
  start: number;
  line: number;
  /** It is written as a string, a symbol or a key, so syntax cannot say whose it is. */
  isSymbol: boolean;
}

/** What else the query has found at a place. */
export interface NameCaptures {
  text: string;
  /** A call, a type, or the name in a definition or an import. */
  isTaken(start: number): boolean;
  /** A function or an import, which a local name then stands for and does not hide. */
  isDefinition(start: number): boolean;
  hasReceiver(start: number): boolean;
}

interface OpenScope {
  end: number;
  /** Each with the first line on which it shadows an outer name. */
  names: Map<string, number>;
}

const LAST_NAME = /[\p{L}_$][\p{L}\p{N}_$]*[?!=]?$/u;
/** At one place, a scope opens before a name is bound, and a name is bound before it could count as used. */
const ORDER = ['scope', 'skip', 'parameter', 'local', 'symbol', 'value'];

/** The names that may be those of definitions. Parameters and local variables are not, and they are most of all names. */
export function valuesFrom(captures: readonly QueryCapture[], around: NameCaptures): Value[] {
  const marks = captures.map(({ name, node }) => ({ role: name, node, start: node.startIndex }));
  marks.sort((a, b) => a.start - b.start || ORDER.indexOf(a.role) - ORDER.indexOf(b.role));
  const values: Value[] = [];
  let open: OpenScope[] = [];
  let skippedTo = 0;
  for (const { role, node, start } of marks) {
    if (role !== 'scope' && start < skippedTo) continue;
    const end = node.endIndex;
    if (open.some((scope) => scope.end <= start)) open = open.filter((scope) => scope.end > start);
    if (role === 'scope') {
      open.push({ end, names: new Map() });
      continue;
    }
    skippedTo = end;
    if (role === 'skip') continue;
    const [written, line] = [around.text.slice(start, end), node.startPosition.row + 1];
    if (role === 'parameter' || role === 'local') {
      const { names } = open.at(-1) ?? {};
      // On its own line a local may still be assigned the outer name, as in `parse := wrap(parse)`.
      if (names && !names.has(written) && !around.isDefinition(start))
        names.set(written, role === 'local' ? line + 1 : line);
      continue;
    }
    const isSymbol = role === 'symbol';
    const isHidden = (): boolean => open.some(({ names }) => (names.get(written) ?? Infinity) <= line);
    if (around.isTaken(start) || (!isSymbol && isHidden() && !around.hasReceiver(start))) continue;
    const name = isSymbol ? LAST_NAME.exec(written.slice(-200))?.[0] : written;
    if (name) values.push({ name, start, line, isSymbol });
  }
  return values;
}
