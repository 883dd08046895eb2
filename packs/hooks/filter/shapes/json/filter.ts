import { parseCommand, programWords } from '../../../../../core/kernel/command.ts';
import type { Filter } from '../../filter.ts';
import { Compactor } from './compact.ts';
import { Scanner } from './scan.ts';

const OPENS = /^(?:\{(?:"|$)|\[(?:[{["]|$))/;

/** Whether each `gh api` in the command writes. It posts when it is given fields and no method. */
function onlyWrites(command: string): boolean {
  const stages = command.includes('gh api ') ? parseCommand(command).flatMap((pipeline) => pipeline.stages) : [];
  const calls = stages.map(({ words }) => programWords(words)).filter(([program]) => program === 'gh');
  const writes = (words: string[]): boolean =>
    !words.some((word) => /^(?:graphql|(?:-X|--method=)?GET)$/i.test(word)) &&
    words.some((word) => /^(?:-[fF]|--(?:raw-)?field|--input|(?:-X|--method=)?(?:POST|PATCH|PUT))$/.test(word));
  return calls.length > 0 && calls.every(writes);
}

export const json: Filter = {
  name: 'json',
  summary: "JSON's indentation, long values that repeat the one above, and an API record's links and empty fields",
  reads: ['output'],
  apply(lines, { subject }) {
    if (!lines.some((line) => OPENS.test(line))) return undefined;
    const text = lines.join('\n');
    const scanner = new Scanner(text);
    const compactor = new Compactor({ isReceipt: onlyWrites(subject) });
    const opener = /^[{[]/gm;
    const pieces: string[] = [];
    let copied = 0;
    for (let start = opener.exec(text)?.index; start !== undefined; ) {
      scanner.at = start;
      const value = scanner.value();
      if (value) {
        pieces.push(text.slice(copied, start), compactor.write(value));
        copied = scanner.at;
      }
      // Pages and the answers to several calls follow each other with no line break.
      opener.lastIndex = Math.max(scanner.at, start + 1);
      start = value && /[{[]/.test(text.charAt(copied)) ? copied : opener.exec(text)?.index;
    }
    const compact = (pieces.join('') + text.slice(copied)).split('\n');
    if (compact.length < lines.length) compactor.count('JSON line break', lines.length - compact.length);
    return { lines: compact, omitted: compactor.omitted };
  },
};
