import { counted } from '../../../core/kernel/text.ts';
import { type Definition, fullName, signatureOf } from '../syntax/structure.ts';
import { type DraftAnswer, pageOf } from './answer.ts';
import { hashOf } from './fragment.ts';

export interface ParsedFile {
  path: string;
  lines: readonly string[];
  definitions: readonly Definition[];
  partial?: string;
}

export interface OutlineData {
  path: string;
  lines: number;
  symbols: (Definition & { signature: string })[];
  partial?: string;
  next?: number;
  hash: string;
  unchanged?: true;
}

const PAGE = 200;

export function outlineLine(definition: Definition, label: string): string {
  const { depth, startLine, endLine } = definition;
  return `${' '.repeat(Math.min(depth, 8))}${startLine}${endLine > startLine ? `-${endLine}` : ''} ${label}`;
}

/** Markdown's structure is its headings. */
export function headingsOf(path: string, lines: readonly string[]): Definition[] {
  if (!/\.(?:mdx?|markdown)$/i.test(path)) return [];
  const headings: Definition[] = [];
  const open: Definition[] = [];
  let isFenced = false;
  for (const [at, text] of lines.entries()) {
    if (/^\s{0,3}(?:```|~~~)/.test(text)) isFenced = !isFenced;
    const [, marks, name] = /^(#{1,6}) +(\S.{0,119})/.exec(text) ?? [];
    if (isFenced || !marks || !name) continue;
    const depth = marks.length - 1;
    while ((open.at(-1)?.depth ?? -1) >= depth) (open.pop() as Definition).endLine = at;
    const heading = { name, kind: 'heading', owner: '', line: at + 1, startLine: at + 1, endLine: lines.length, depth };
    headings.push(heading);
    open.push(heading);
  }
  return headings;
}

/** A `map` gives each definition's lines, kind and name. `signatures` gives its declaration instead. */
export function answerOutline(
  { path, lines, definitions, partial }: ParsedFile,
  { view, offset, known }: { view: 'map' | 'signatures'; offset: number; known: ReadonlySet<string> },
): DraftAnswer<OutlineData> {
  const { page, next, more } = pageOf(definitions, offset, PAGE);
  const symbols = page.map((definition) => ({ ...definition, signature: signatureOf(definition, lines) }));
  const body = symbols.map((each) =>
    outlineLine(
      each,
      view === 'map' ? `${each.kind} ${each.depth === 0 ? fullName(each) : each.name}` : each.signature,
    ),
  );
  const hash = hashOf(body.join('\n'));
  const about = `${path}, ${counted(lines.length, 'line')}${partial ? ` (partial: ${partial})` : ''}`;
  const data = { path, lines: lines.length, symbols, partial, next, hash };
  if (definitions.length === 0) return { text: `${about}: no definitions. Read it by lines.`, data };
  if (known.has(hash))
    return {
      text: [`== ${about} #${hash} unchanged`, ...more].join('\n'),
      data: { ...data, symbols: [], unchanged: true },
    };
  return { text: [`== ${about} #${hash}`, ...body, ...more].join('\n'), data, hashes: [hash] };
}
