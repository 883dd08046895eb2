import type { Range as Span, Tree } from 'web-tree-sitter';
import type { Definition } from './structure.ts';

const MAX_BLOCKS = 200;

/**
 * After a syntax error, a parser may misread all that follows. These are the top-level blocks of the damaged parts
 * in which it found no definition at the margin: parsed alone, each may be valid. A block starts in column 0 after a blank line.
 */
export function lostBlocks(tree: Tree, lines: readonly string[], definitions: readonly Definition[]): Span[] {
  const { rootNode } = tree;
  const damaged = rootNode.isError ? [rootNode] : rootNode.children.filter((child) => child.hasError);
  const starts: { row: number; index: number }[] = [];
  let index = 0;
  for (const [row, line] of lines.entries()) {
    if (/^[^\s})\]]/.test(line) && !lines[row - 1]) starts.push({ row, index });
    index += line.length + 1;
  }
  const outer = new Set(
    definitions
      .filter(({ depth, line }) => depth === 0 && /^\S/.test(lines[line - 1] ?? ''))
      .map(({ line }) => line - 1),
  );
  const blocks: Span[] = [];
  for (const [at, start] of starts.entries()) {
    const end = starts[at + 1] ?? { row: lines.length, index: index - 1 };
    if (blocks.length === MAX_BLOCKS) break;
    if (lines.slice(start.row, end.row).some((_, offset) => outer.has(start.row + offset))) continue;
    if (!damaged.some((node) => node.startIndex < end.index && start.index < node.endIndex)) continue;
    const startPosition = { row: start.row, column: 0 };
    const endPosition = { row: end.row, column: 0 };
    blocks.push({ startIndex: start.index, endIndex: end.index, startPosition, endPosition });
  }
  return blocks;
}
