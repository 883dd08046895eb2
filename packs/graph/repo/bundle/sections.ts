import { counted } from '../../../../core/kernel/text.ts';
import type { TokenCounter } from '../../../../core/tokens/count.ts';
import { headingsOf, outlineLine } from '../../answers/outline.ts';
import { linesOf } from '../../files/text.ts';
import { type Definition, signatureOf } from '../../syntax/structure.ts';
import { nameText } from '../output/names.ts';

// A section starts with "=" and ends with a line end. No token spans two sections, so the costs of sections add up.
const MARK = '=== file: ';
const LIKE_MARK = /===(\\*) file: /g;

/** Every mark in the text gains a backslash, so only a header has a bare one, and taking one away undoes it. */
function section(path: string, label: string, text: string): { header: string; body: string } {
  const body = text.replace(LIKE_MARK, '===\\$1 file: ');
  const escaped = body === text ? '' : ', header marks escaped';
  return { header: `${MARK}${nameText(path)} | ${label}${escaped}\n`, body: body.endsWith('\n') ? body : `${body}\n` };
}

export function wholeSection(path: string, text: string): string {
  const { header, body } = section(path, 'whole', text);
  return header + body;
}

/** `tokens` is the count of `text`, which need not be counted again where no token can span the header's end. */
export function wholeCost(path: string, text: string, tokens: number, count: TokenCounter): number {
  const { header, body } = section(path, 'whole', text);
  return body === text && /^\S/.test(body) ? count(header) + tokens : count(header + body);
}

/** Its signatures, and then those of the top level alone. A file with no definitions has neither. */
export function signatureSections(path: string, text: string, parsed: readonly Definition[]): string[] {
  const lines = linesOf(text);
  const all = [...parsed, ...headingsOf(path, lines)];
  const outer = all.filter(({ depth }) => depth === 0);
  return (outer.length < all.length ? [all, outer] : [all])
    .filter(({ length }) => length > 0)
    .map((definitions) => {
      const label = `${definitions === all ? '' : 'top-level '}signatures only, with their places in ${counted(lines.length, 'line')}`;
      const listed = definitions.map((each) => outlineLine(each, signatureOf(each, lines)));
      const { header, body } = section(path, label, listed.join('\n'));
      return header + body;
    });
}
