import { headOf } from '../../../core/kernel/text.ts';
import { termsOf } from '../notes/terms.ts';

const LENGTH = 160;

/** The stretch of a text, on one line, that has the most of the terms. */
export function snippetOf(text: string, terms: readonly string[]): string {
  const line = text.trim().replace(/\s+/g, ' ');
  let best = { start: 0, end: line.length, found: -1 };
  // Stretches overlap by half, so that a match is whole in one of them.
  for (let from = 0; line.length > LENGTH && from < line.length - LENGTH / 2; from += LENGTH / 2) {
    const start = from === 0 ? 0 : boundary(line, from);
    const end = boundary(line, start + LENGTH);
    const present = new Set(termsOf(line.slice(start, end)));
    const found = terms.filter((term) => present.has(term)).length;
    if (found > best.found) best = { start, end, found };
    if (found === terms.length) break;
  }
  return `${best.start > 0 ? '…' : ''}${line.slice(best.start, best.end).trim()}${best.end < line.length ? '…' : ''}`;
}

/** A space just before `at`, if there is one, and never the middle of a character. */
function boundary(line: string, at: number): number {
  if (at >= line.length) return line.length;
  const space = line.slice(at - 20, at).lastIndexOf(' ');
  return space === -1 ? headOf(line, at).length : at - 20 + space;
}
