import { getNodeValue, type Node } from 'jsonc-parser';
import { covers, type Doc, type Edit, type FileFormat, inUse, type Scaffold } from '../edit.ts';
import { addMember, removeMember, replaceText, replaceValue, textOf } from './splice.ts';
import { childOf, expect, itemsOf, nodeAt, treeOf } from './tree.ts';

function isOurs(node: Node, edit: Edit): boolean {
  return covers(getNodeValue(node), edit.identity ?? edit.value);
}

/** The nodes where the edit's value could be. `anyGroup` also looks in groups whose fields differ from ours. */
function candidates(root: Node, { op, path, group }: Edit, anyGroup = false): Node[] {
  const node = nodeAt(root, path);
  if (op === 'set') return node ? [node] : [];
  if (!group) return itemsOf(node);
  return itemsOf(node)
    .filter((item) => anyGroup || covers(getNodeValue(item), group.fields))
    .flatMap((item) => itemsOf(childOf(item, group.key)));
}

function insert(doc: Doc, root: Node, edit: Edit): { text: string; scaffold: Scaffold[] } {
  const { op, path, group } = edit;
  const containers = op === 'set' ? path.length - 1 : path.length;
  let depth = 0;
  let container = root;
  for (; depth < containers; depth++) {
    const child = childOf(container, path[depth] ?? '');
    if (!child) break;
    container = expect(doc, child, depth === path.length - 1 ? 'array' : 'object', path.slice(0, depth + 1).join('.'));
  }

  const scaffold: Scaffold[] = [];
  if (!container.children?.length) scaffold.push({ path: path.slice(0, depth), was: textOf(doc.text, container) });
  for (let made = depth + 1; made <= containers; made++) scaffold.push({ path: path.slice(0, made), was: null });

  const item = group ? { ...group.fields, [group.key]: [edit.value] } : edit.value;
  if (depth === path.length) return { text: addMember(doc.text, container, item), scaffold };
  const nested = path.slice(depth + 1).reduceRight((value, key) => ({ [key]: value }), op === 'set' ? item : [item]);
  return { text: addMember(doc.text, container, nested, path[depth]), scaffold };
}

export function jsonFormat(lenient: boolean): FileFormat {
  const tree = (doc: Doc): Node => treeOf(doc, lenient);
  /** Empty groups kept the positions of later ones, and have no use once those are gone. */
  const withoutEmptyEnd = (doc: Doc, edit: Edit): string => {
    const last = itemsOf(nodeAt(tree(doc), edit.path)).at(-1);
    const isEmpty = last && childOf(last, edit.group?.key ?? '')?.children?.length === 0;
    return isEmpty ? withoutEmptyEnd({ ...doc, text: removeMember(doc.text, last) }, edit) : doc.text;
  };
  return {
    blank: '{}\n',
    parse: (doc) => getNodeValue(tree(doc)),
    holds: (doc, edit) => candidates(tree(doc), edit).some((node) => covers(getNodeValue(node), edit.value)),

    apply(doc, edit) {
      const root = tree(doc);
      const taken = candidates(root, edit).find((node) => edit.op === 'set' || isOurs(node, edit));
      if (!taken) return insert(doc, root, edit);
      if (edit.identity !== undefined && !isOurs(taken, edit)) throw inUse(doc, taken.offset, edit.path.join('.'));
      return { text: replaceValue(doc.text, taken, edit.value), previous: textOf(doc.text, taken), scaffold: [] };
    },

    undo(doc, edit, previous) {
      const node = candidates(tree(doc), edit, true).findLast((candidate) => isOurs(candidate, edit));
      if (!node) return doc.text;
      if (previous !== undefined) return replaceText(doc.text, node, previous);
      // A group goes with its last hook. One that the user has put other hooks in stays.
      const group = edit.group && node.parent?.children?.length === 1 ? node.parent.parent?.parent : undefined;
      if (!group || !edit.keepsPositions) return removeMember(doc.text, group ?? node);
      if (group.parent?.children?.at(-1) !== group) return removeMember(doc.text, node);
      return withoutEmptyEnd({ ...doc, text: removeMember(doc.text, group) }, edit);
    },

    dismantle(doc, { path, was }) {
      const node = nodeAt(tree(doc), path);
      if (!node?.children) return doc.text;
      if (node.children.length > 0) return undefined;
      const squeezed = textOf(doc.text, node).replace(/\s/g, '');
      if (was === null) return squeezed.length === 2 ? removeMember(doc.text, node) : doc.text;
      return squeezed === was.replace(/\s/g, '') ? replaceText(doc.text, node, was) : doc.text;
    },
  };
}
