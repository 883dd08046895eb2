import type { Node, QueryCapture, QueryMatch } from 'web-tree-sitter';
import { CONTAINER_KINDS, type Definition, type Import, type Reference, type Structure } from './structure.ts';
import { VALUE_CAPTURES, valuesFrom } from './values.ts';

const MAX_NAME_LENGTH = 120;
const AS_MEMBER = new Map([
  ['function', 'method'],
  ['variable', 'field'],
]);
const DEFINITION = 'definition.';
/** Comments, decorators, attributes and template heads. `#include` and `#define` are none of these. */
const PREAMBLE = /^\s*(?:\/\/|\/\*|\*(?:[\s/]|$)|#(?:[\s[#]|$)|@\w|\[[A-Z].*\]\s*$|template\s*<)/;

interface Found {
  pattern: number;
  kind: string;
  node: Node;
  name: Node;
  owner: Node | undefined;
}

/** Turns the matches of a language's `tags` query into plain data. */
export function structureFrom(matches: readonly QueryMatch[], text: string, lines: readonly string[]): Structure {
  const textOf = (node: Node): string => text.slice(node.startIndex, node.endIndex);
  const found = new Map<number, Found>();
  const used = new Map<number, Reference>();
  const imports: Import[] = [];
  const importedAt = new Set<number>();
  const names: QueryCapture[] = [];

  for (const { patternIndex: pattern, captures } of matches) {
    const first = captures[0];
    if (first && VALUE_CAPTURES.has(first.name)) {
      names.push(first);
      continue;
    }
    if (first?.name === 'call' || first?.name === 'type') {
      const { startIndex, startPosition } = first.node;
      if (used.get(startIndex)?.[2] === 'call') continue;
      const name = textOf(first.node).slice(0, MAX_NAME_LENGTH);
      used.set(startIndex, [name, startPosition.row + 1, first.name, receiverBefore(text, startIndex)]);
      continue;
    }
    const captured = (name: string): Node | undefined => captures.find((capture) => capture.name === name)?.node;
    const whole = captures.find((capture) => capture.name.startsWith(DEFINITION));
    const name = captured('name');
    if (whole && name) {
      if ((found.get(name.startIndex)?.pattern ?? pattern) < pattern) continue;
      const kind = whole.name.slice(DEFINITION.length);
      found.set(name.startIndex, { pattern, kind, node: whole.node, name, owner: captured('owner') });
    } else {
      const [module, imported, alias] = ['module', 'imported', 'alias'].map((part) => {
        const node = captured(part);
        if (node) importedAt.add(node.startIndex);
        return node && unquoted(textOf(node));
      });
      imports.push({ module: module ?? '', name: imported, alias, ...(captured('default') && { isDefault: true }) });
    }
  }

  const values = valuesFrom(names, {
    text,
    isTaken: (at) => used.has(at) || found.has(at) || importedAt.has(at),
    isDefinition: (at) => importedAt.has(at) || (found.get(at)?.kind ?? 'variable') !== 'variable',
    hasReceiver: (at) => receiverBefore(text, at) !== '',
  });
  for (const { name, start, line, isSymbol } of values)
    used.set(start, [name.slice(0, MAX_NAME_LENGTH), line, 'value', isSymbol ? '?' : receiverBefore(text, start)]);
  for (const [at, { kind }] of found) if (kind !== 'impl') used.delete(at);
  return { definitions: nest([...found.values()], textOf, lines), references: [...used.values()], imports };
}

function nest(found: Found[], textOf: (node: Node) => string, lines: readonly string[]): Definition[] {
  const definitions: Definition[] = [];
  const open: { start: number; end: number; definition: Definition }[] = [];
  const spans = found.map((each) => ({ ...each, start: each.node.startIndex, end: each.node.endIndex }));
  for (const { node, start, end, ...each } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    // The names of one statement, as in `int a, b`, share a node and are siblings.
    for (
      let top = open.at(-1);
      top && (top.end <= start || (top.start === start && top.end === end));
      top = open.at(-1)
    )
      open.pop();
    const parent = open.at(-1)?.definition;
    const inContainer = parent !== undefined && CONTAINER_KINDS.has(parent.kind);
    if (parent && !inContainer && (each.kind === 'variable' || each.kind === 'prototype')) continue;

    const written = unquoted(textOf(each.name).slice(0, MAX_NAME_LENGTH)).toWellFormed().replace(/\s+/g, ' ');
    const [name = written, scope] = each.kind === 'function' ? written.split('::').reverse() : [];
    const line = each.name.startPosition.row + 1;
    // `exports.f = function f() {}` defines one thing.
    if (parent?.name === name && parent.line === line && !inContainer) continue;

    const stated = each.owner ? textOf(each.owner) : scope;
    const owner = stated?.match(/[\p{L}\w]+/u)?.[0] ?? (inContainer ? parent.name : '');
    const isMember = owner !== '' && (stated !== undefined || parent?.kind !== 'module');
    const { row, column } = node.endPosition;
    // A line such as `@Inject Foo foo;` belongs to the definition before.
    const before = definitions.at(-1);
    const floor = before === parent ? (parent?.line ?? 0) : (before?.endLine ?? 0);
    const definition: Definition = {
      name,
      kind: (isMember && AS_MEMBER.get(each.kind)) || each.kind,
      owner,
      line,
      startLine: withPreamble(node.startPosition.row + 1, lines, floor),
      endLine: Math.max(line, column === 0 ? row : row + 1),
      depth: open.length,
    };
    definitions.push(definition);
    open.push({ start, end, definition });
  }
  return definitions;
}

function withPreamble(line: number, lines: readonly string[], floor: number): number {
  let start = line;
  while (start - 1 > floor && PREAMBLE.test((lines[start - 2] ?? '').slice(0, 300))) start--;
  return start;
}

function receiverBefore(text: string, index: number): string {
  const last = text[index - 1];
  if (last !== '.' && last !== ':' && last !== '>') return '';
  const before = text.slice(Math.max(0, index - 48), index);
  const operator = /(?:\?\.|(?<!\.)\.|::|\??->)$/.exec(before);
  if (!operator) return '';
  let start = operator.index;
  while (start > 0 && /\w/.test(before[start - 1] as string)) start--;
  // In `a.b.name()`, `b` is a field, whatever else has that name.
  const isField = before[start - 1] === '.' || before[start - 1] === '>';
  return (!isField && before.slice(start, operator.index)) || '?';
}

function unquoted(text: string): string {
  return text.replace(/^["'`<]|["'`>]$/g, '');
}
