import { MEDIA_BYTES, type ToolUse } from '../kernel/history.ts';
import type { JsonSpan } from '../text/json-span.ts';
import { replaced, type Splice } from './splice.ts';

const TEXT_TYPES = ['text', 'input_text'];
const MEDIA_TYPES = ['image', 'document', 'input_image', 'input_file', 'image_url', 'file'];
/** Shorter values of an input, such as its path, stay beside the stub. */
const LONG_VALUE_BYTES = 300;

export function hasType(block: JsonSpan, ...types: string[]): boolean {
  const type = block.get('type');
  return type !== undefined && types.some((name) => type.is(name));
}

/** The size of a string, a block or a list of blocks, in bytes of text that would cost the same. */
export function weightOf(content: JsonSpan | undefined): number {
  if (!content) return 0;
  if (content.isList) return content.items.reduce((sum, block) => sum + weightOf(block), 0);
  if (content.isString) return content.bytes;
  if (hasType(content, ...MEDIA_TYPES)) return Math.min(content.bytes, MEDIA_BYTES);
  // A signature holds the thinking, encrypted and in base64, so the text beside it is not paid for again.
  const sealed = content.get('signature') ?? content.get('encrypted_content');
  if (sealed) return Math.max(content.bytes - sealed.bytes, Math.round(sealed.bytes * 0.75));
  return (hasType(content, ...TEXT_TYPES) ? content.get('text') : content)?.bytes ?? 0;
}

export function nonTextIn(content: JsonSpan | undefined): ToolUse['holds'] {
  if (!content || content.isString) return undefined;
  if (!content.isList) return 'unknown';
  const others = content.items.filter((block) => !hasType(block, ...TEXT_TYPES) || block.get('citations'));
  if (others.length === 0) return undefined;
  return others.every((block) => hasType(block, ...MEDIA_TYPES)) ? 'media' : 'unknown';
}

/** A result's text. One that is more than text is given as the JSON that it came as. */
export function textOf(content: JsonSpan | undefined): string {
  if (!content) return '';
  if (nonTextIn(content)) return content.raw;
  return content.text ?? content.items.map((block) => block.get('text')?.text ?? '').reduce(joinLines, '');
}

function joinLines(text: string, next: string): string {
  return text === '' || text.endsWith('\n') ? text + next : `${text}\n${next}`;
}

/** Replaces the longest value of a call's arguments by `text`, and the other long ones by a mark. The shape stays. */
export function stubbedValues(input: JsonSpan, text: string): Splice[] {
  const long = stringsIn(input).filter(({ bytes }) => bytes >= LONG_VALUE_BYTES);
  return long.toSorted((a, b) => b.bytes - a.bytes).map((value, at) => replaced(value, at === 0 ? text : '[left out]'));
}

function stringsIn(span: JsonSpan): JsonSpan[] {
  return span.isString ? [span] : span.children.flatMap(stringsIn);
}
