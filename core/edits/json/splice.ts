import type { Node } from 'jsonc-parser';
import { eolOf, splice } from '../text.ts';
import { endOf } from './tree.ts';

/** Adds and removes members in the style of their neighbours. `removeMember` is the exact inverse of `addMember`. */

const COMMENT = String.raw`//[^\r\n]*|/\*[\s\S]*?\*/`;
const UP_TO_COMMA = new RegExp(String.raw`(?:\s|(?=(${COMMENT}))\1)*,`, 'y');
const COMMENTS_ON_LINE = new RegExp(String.raw`(?:[ \t]*(?:${COMMENT}))*`, 'y');

function matchEnd(pattern: RegExp, text: string, from: number): number | undefined {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** For the text between two members. A block comment may hold `//` too, as in a URL. */
function hasLineComment(gap: string): boolean {
  return gap.match(new RegExp(COMMENT, 'g'))?.some((comment) => comment.startsWith('//')) ?? false;
}

function spaceStart(text: string, before: number): number {
  let at = before;
  while (/[ \t\r\n]/.test(text[at - 1] ?? '')) at--;
  return at;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function styleOf(text: string): { eol: string; unit: string } {
  return { eol: eolOf(text), unit: /^([ \t]+)"/m.exec(text)?.[1] ?? '  ' };
}

/** `indent` is that of the line that the value starts on, or `undefined` to keep it on one line. */
function render(text: string, value: unknown, indent: string | undefined, key?: string): string {
  const { eol, unit } = styleOf(text);
  const body =
    indent === undefined ? JSON.stringify(value) : JSON.stringify(value, null, unit).replaceAll('\n', eol + indent);
  return key === undefined ? body : `${JSON.stringify(key)}: ${body}`;
}

export function addMember(text: string, container: Node, value: unknown, key?: string): string {
  const { eol, unit } = styleOf(text);
  const last = container.children?.at(-1);
  if (!last) {
    const close = endOf(container) - 1;
    const outer = indentAt(text, container.offset);
    const member = render(text, value, outer + unit, key);
    return splice(text, spaceStart(text, close), close, eol + outer + unit + member + eol + outer);
  }
  const trailingComma = matchEnd(UP_TO_COMMA, text, endOf(last));
  const at = matchEnd(COMMENTS_ON_LINE, text, trailingComma ?? endOf(last)) ?? endOf(last);
  const lead = text.slice(spaceStart(text, last.offset), last.offset);
  const onOwnLine = lead.includes('\n') || hasLineComment(text.slice(endOf(last), at));
  const indent = onOwnLine ? indentAt(text, last.offset) : undefined;
  const member = (indent === undefined ? ' ' : eol + indent) + render(text, value, indent, key);
  if (trailingComma !== undefined) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ',');
}

/** Removes an array's item or an object's value, with its key. */
export function removeMember(text: string, node: Node): string {
  const member = node.parent?.type === 'property' ? node.parent : node;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const ownComma = matchEnd(UP_TO_COMMA, text, endOf(member));
  const rest = ownComma === undefined ? text : splice(text, ownComma - 1, ownComma);
  // The line break before the member stays if a line comment above would otherwise swallow what follows.
  const gap = text.slice(previous ? endOf(previous) : (member.parent?.offset ?? 0), member.offset);
  const keepsBreak = hasLineComment(gap) && !/^[ \t]*\r?\n/.test(rest.slice(endOf(member)));
  const without = splice(rest, keepsBreak ? member.offset : spaceStart(text, member.offset), endOf(member));
  if (ownComma !== undefined || !previous) return without;
  const commaBefore = matchEnd(UP_TO_COMMA, without, endOf(previous));
  return commaBefore === undefined ? without : splice(without, commaBefore - 1, commaBefore);
}

export function replaceText(text: string, node: Node, replacement: string): string {
  return splice(text, node.offset, endOf(node), replacement);
}

export function replaceValue(text: string, node: Node, value: unknown): string {
  return replaceText(text, node, render(text, value, indentAt(text, node.offset)));
}

export function textOf(text: string, node: Node): string {
  return text.slice(node.offset, endOf(node));
}
