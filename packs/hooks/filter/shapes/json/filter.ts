import { JsonScanner } from '../../../../../core/text/json-span.ts';
import type { LineFilter } from '../../filter.ts';
import { compact } from './compact.ts';

const MAX_LEVELS = 65;
const OPENS = /^(?:\{(?:"|$)|\[(?:[{["]|$))/;

/** Compacts each document that starts a line. The text around the documents stays. */
export function compacted(text: string): string {
  const scanner = new JsonScanner(text);
  const opener = /^[{[]/gm;
  const pieces: string[] = [];
  let copied = 0;
  for (let start = opener.exec(text)?.index; start !== undefined; ) {
    scanner.at = start;
    const value = scanner.value(MAX_LEVELS);
    if (value) {
      const { raw } = value;
      // A box to tick, or a time in brackets, reads as a list too.
      pieces.push(text.slice(copied, start), /["\n]/.test(raw) ? compact(value) : raw);
      copied = scanner.at;
    }
    // Pages and the answers to several calls follow each other with no line break.
    opener.lastIndex = Math.max(scanner.at, start + 1);
    start = value && /[{[]/.test(text.charAt(copied)) ? copied : opener.exec(text)?.index;
  }
  return pieces.join('') + text.slice(copied);
}

export const json: LineFilter = {
  name: 'json',
  summary: "JSON's indentation and line breaks; every key and value stays",
  reads: ['output'],
  apply(lines) {
    if (!lines.some((line) => OPENS.test(line))) return undefined;
    const shown = compacted(lines.join('\n')).split('\n');
    return { lines: shown, omitted: { 'JSON line break': Math.max(0, lines.length - shown.length) } };
  },
};
