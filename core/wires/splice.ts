import type { JsonSpan } from '../text/json-span.ts';

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function replaced(span: JsonSpan, value: unknown): Splice {
  return { start: span.start, end: span.end, text: JSON.stringify(value) };
}

export function withField(object: JsonSpan, name: string, value: unknown): Splice {
  const field = object.field(name);
  if (field) return replaced(field, value);
  const comma = object.children.length > 0 ? ',' : '';
  return {
    start: object.end - 1,
    end: object.end - 1,
    text: `${comma}${JSON.stringify(name)}:${JSON.stringify(value)}`,
  };
}

export function withoutField(object: JsonSpan, field: JsonSpan): Splice {
  const at = object.children.indexOf(field);
  const [before, after] = [object.children[at - 1], object.children[at + 1]];
  if (before) return { start: before.end, end: field.end, text: '' };
  return { start: field.key?.start ?? field.start, end: after?.key?.start ?? field.end, text: '' };
}

/** Every byte outside the splices stays as it came. */
export function spliced(source: Buffer, splices: readonly Splice[]): Buffer {
  if (splices.length === 0) return source;
  const parts: Buffer[] = [];
  let at = 0;
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start)) {
    if (start < at) throw new Error('two edits of the request overlap');
    parts.push(source.subarray(at, start), Buffer.from(text));
    at = end;
  }
  return Buffer.concat([...parts, source.subarray(at)]);
}
