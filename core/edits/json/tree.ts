import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { pastedFault } from '../../text/pasted.ts';
import { type Doc, problemAt } from '../edit.ts';

/** `lenient` admits comments and trailing commas. */
export function treeOf(doc: Doc, lenient: boolean): Node {
  const errors: ParseError[] = [];
  const root = parseTree(doc.text, errors, { disallowComments: !lenient, allowTrailingComma: lenient });
  const [first] = errors;
  if (first) {
    const code = printParseErrorCode(first.error);
    const detail = code === 'InvalidCommentToken' ? 'a comment' : code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
    const problem = `not valid JSON (${detail}), so the host cannot read this file either`;
    const pasted = pastedFault(doc.text, doc.text.slice(0, first.offset).split('\n').length);
    throw problemAt(doc, first.offset, problem, pasted ?? 'Correct that line.');
  }
  return expect(doc, root, 'object', 'the top level');
}

export function expect(doc: Doc, node: Node | undefined, type: 'object' | 'array', name: string): Node {
  if (node?.type === type) return node;
  const problem = `${name} should be an ${type}, but is of type ${node?.type ?? 'empty'}`;
  throw problemAt(doc, node?.offset ?? 0, problem, 'Correct or remove it.');
}

/** Of duplicate keys the last one counts, as it does for the host. */
export function childOf(node: Node | undefined, key: string): Node | undefined {
  if (node?.type !== 'object') return undefined;
  return node.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

export function nodeAt(root: Node, path: readonly string[]): Node | undefined {
  return path.reduce<Node | undefined>(childOf, root);
}

export function itemsOf(node: Node | undefined): Node[] {
  return node?.type === 'array' ? (node.children ?? []) : [];
}

export function endOf(node: Node): number {
  return node.offset + node.length;
}
