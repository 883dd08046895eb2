import { UsageError } from '../../../core/errors.ts';
import { counted } from '../../../core/kernel/text.ts';
import { nearest } from '../../../core/text/nearest.ts';
import { excerpt, MAX_SHOWN_LINE, shownLine } from '../files/text.ts';
import { fullName, type Range, SECONDARY_KINDS } from '../syntax/structure.ts';
import type { DraftAnswer } from './answer.ts';
import { type Fragment, fragmentOf, renderFragment } from './fragment.ts';
import { isNamed } from './names.ts';
import { miss, quoted } from './near.ts';
import type { ParsedFile } from './outline.ts';

export interface ReadData {
  fragments: Fragment[];
  /** The `lines` that give what was cut. */
  next?: string;
}

/** About 6,000 tokens, well below what any host cuts a result to. */
export const MAX_ANSWER_CHARACTERS = 24_000;

/** As much of the range as `room` characters hold. */
export function fitted(
  lines: readonly string[],
  { startLine, endLine }: Range,
  room: number,
): Range & { next?: string } {
  let [line, size] = [startLine, 0];
  for (; line <= endLine; line++) {
    size += Math.min(lines[line - 1]?.length ?? 0, MAX_SHOWN_LINE) + 1;
    if (size > room && line > startLine) return { startLine, endLine: line - 1, next: `${line}-${endLine}` };
  }
  return { startLine, endLine };
}

function draftOf(fragments: Fragment[], next: string | undefined): DraftAnswer<ReadData> {
  const text = [...fragments.map(renderFragment), ...(next ? [`More: lines ${next}`] : [])].join('\n');
  return { text, data: { fragments, next }, hashes: fragments.map(({ hash }) => hash) };
}

/** `wanted` is `A`, `A-B` or `A-`, or `A:COLUMN` for the rest of a long line. */
export function readLines(
  { path, lines }: Pick<ParsedFile, 'path' | 'lines'>,
  wanted: string,
  known: ReadonlySet<string>,
): DraftAnswer<ReadData> {
  const [, from, dash, to, column] = /^(\d+)(?:(-)(\d*)|:([1-9]\d*))?$/.exec(wanted.replaceAll(' ', '')) ?? [];
  const startLine = Number(from);
  const endLine = to ? Number(to) : dash ? Infinity : startLine;
  if (!(startLine >= 1 && endLine >= startLine))
    throw new UsageError(`${quoted(wanted)} is not a range of lines.`, { next: 'Write it as 10-40, counting from 1.' });
  if (startLine > lines.length)
    return { text: `${path} has ${counted(lines.length, 'line')}.`, data: { fragments: [] } };
  if (column) {
    const text = shownLine(lines[startLine - 1] as string, startLine, Number(column), MAX_ANSWER_CHARACTERS);
    return draftOf([fragmentOf({ path, startLine, endLine }, text, known)], undefined);
  }
  const { next, ...range } = fitted(
    lines,
    { startLine, endLine: Math.min(endLine, lines.length) },
    MAX_ANSWER_CHARACTERS,
  );
  return draftOf([fragmentOf({ path, ...range }, excerpt(lines, range), known)], next);
}

export function readSymbol(
  { path, lines, definitions }: ParsedFile,
  name: string,
  known: ReadonlySet<string>,
): DraftAnswer<ReadData> {
  const named = definitions.filter((definition) => isNamed(definition, path, name));
  const primary = named.filter(({ kind }) => !SECONDARY_KINDS.has(kind));
  const found = primary.length > 0 ? primary : named;
  if (found.length === 0) {
    const near = nearest(name, definitions.map(fullName), (each) => each.slice(each.lastIndexOf('.') + 1));
    return miss(`${path} has no ${quoted(name)}.`, near, { fragments: [] });
  }
  const fragments: Fragment[] = [];
  let room = MAX_ANSWER_CHARACTERS;
  for (const definition of found) {
    const { next, ...range } = fitted(lines, definition, room);
    const text = excerpt(lines, range);
    fragments.push(fragmentOf({ path, ...range, symbol: fullName(definition) }, text, known));
    room -= text.length + path.length;
    if (next || (room <= 0 && definition !== found.at(-1)))
      return draftOf(fragments, `${range.endLine + 1}-${found.at(-1)?.endLine}`);
  }
  return draftOf(fragments, undefined);
}
