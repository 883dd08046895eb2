import type { Node, QueryMatch } from 'web-tree-sitter';
import { type Definition, enclosing, fullName, type Range, type Structure } from './structure.ts';

export interface FunctionComplexity extends Range {
  /** Unique in its file, and the same when lines move: a second of one name ends in `~2`. */
  name: string;
  /** Cyclomatic: 1, and 1 for each decision outside the functions that it holds. */
  complexity: number;
}

export interface Complexity {
  /** In the order of the file. */
  functions: FunctionComplexity[];
  /** That of its functions, and the decisions outside them. Absent where the parser gave up. */
  total?: number;
  partial?: string;
}

const CALLABLE = new Set(['function', 'method', 'constructor', 'test']);

export function isComplexityMatch({ captures }: QueryMatch): boolean {
  return captures[0]?.name === 'function' || captures[0]?.name === 'decision';
}

/** Turns the matches of a language's `complexity` query into plain data. */
export function complexityFrom({ definitions, partial }: Structure, matches: readonly QueryMatch[]): Complexity {
  if (partial && partial !== 'syntax errors') return { functions: [], partial };
  // A damaged block is read twice.
  const found = new Map<string, { isFunction: boolean; node: Node; start: number; end: number }>();
  for (const { name, node } of matches.filter(isComplexityMatch).flatMap(({ captures }) => captures)) {
    const [start, end] = [node.startIndex, node.endIndex];
    found.set(`${name}:${start}:${end}`, { isFunction: name === 'function', node, start, end });
  }

  const nameOf = namer(definitions);
  const functions: FunctionComplexity[] = [];
  const open: { end: number; counted: FunctionComplexity }[] = [];
  for (const { isFunction, node, start, end } of [...found.values()].sort(
    (a, b) => a.start - b.start || b.end - a.end,
  )) {
    while ((open.at(-1)?.end ?? end) <= start && open.length > 0) open.pop();
    const owner = open.at(-1)?.counted;
    if (isFunction) {
      const { row, column } = node.endPosition;
      const range = { startLine: node.startPosition.row + 1, endLine: column === 0 ? row : row + 1 };
      const counted = { name: nameOf(node, range), ...range, complexity: 1 };
      functions.push(counted);
      open.push({ end, counted });
    } else if (owner) owner.complexity++;
  }
  return { functions, total: found.size, partial };
}

/** Functions have to come outer first, as definitions do: each takes the first free definition that ends with it. */
function namer(definitions: readonly Definition[]): (node: Node, range: Range) => string {
  const free = Map.groupBy(
    definitions.filter(({ kind }) => CALLABLE.has(kind)),
    ({ endLine }) => endLine,
  );
  const uses = new Map<string, number>();
  return (node, { startLine, endLine }) => {
    const candidates = free.get(endLine) ?? [];
    const own = (candidates[0]?.startLine ?? endLine + 1) <= startLine ? candidates.shift() : undefined;
    const outer = own ? undefined : enclosing(definitions, startLine);
    const name = own
      ? fullName(own)
      : `${outer ? `${fullName(outer)}.` : ''}${node.childForFieldName('name')?.text.slice(0, 120).toWellFormed() ?? '<anonymous>'}`;
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return use === 1 ? name : `${name}~${use}`;
  };
}
