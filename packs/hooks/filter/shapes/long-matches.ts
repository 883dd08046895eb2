import { parseCommand } from '../../../../core/kernel/command.ts';
import { headOf } from '../../../../core/kernel/text.ts';
import { type FilteredCall, gapMark, type LineFilter } from '../filter.ts';

/** Nobody writes such a line by hand: it is minified code or a record of data. */
const LONG_MATCH = 2000;
const AROUND = 200;
const SEARCH = /(?:^|\/)(?:[ef]?grep|rg|ag|ack)$/;
const PLAIN_PATTERN = /^[\w :=/,@"'<>-]+$/;

/** The texts that were searched for. Where a pattern is more than a choice of texts, nobody here knows what it found. */
function soughtBy({ kind, subject }: FilteredCall): string[] {
  const searches = parseCommand(subject)
    .flatMap(({ stages }) => stages)
    .map(({ words }) => words.slice(words.findIndex((word) => SEARCH.test(word)) + 1 || words.length))
    .filter((args) => args.length > 0);
  // An option that takes a value, or inverts the search, leaves it open which word is the pattern.
  const patternOf = (args: string[]): string =>
    args.some((arg) => arg.startsWith('-') && !/^(?:-[rRnHiIEFws]+|--[\w-]+=.*)$/.test(arg))
      ? ''
      : (args.find((arg) => !arg.startsWith('-')) ?? '');
  const texts = (kind === 'shell' ? searches.map(patternOf) : [subject]).flatMap((pattern) => pattern.split(/\\?\|/));
  return texts.every((text) => PLAIN_PATTERN.test(text)) ? texts : [];
}

export const longMatches: LineFilter = {
  name: 'long-matches',
  summary: 'in a search result of more than 2,000 characters, what is far from the text that was searched for',
  reads: ['matches'],
  apply(lines, call) {
    const texts = lines.some((line) => line.length > LONG_MATCH) ? soughtBy(call) : [];
    if (texts.length === 0) return undefined;
    const sought = new RegExp(texts.join('|'), 'gi');
    let count = 0;
    const cut = (line: string): string => {
      const hits = [...line.matchAll(sought)].map(({ index, 0: text }) => ({ start: index, end: index + text.length }));
      if (hits.length === 0) return line;
      let shown = '';
      let [copied, lastEnd] = [0, 0];
      for (const { start, end } of [...hits, { start: line.length, end: line.length }]) {
        if (start - lastEnd > 3 * AROUND) {
          const [from, to] = [headOf(line, lastEnd + AROUND).length, headOf(line, start - AROUND).length];
          shown += line.slice(copied, from) + gapMark({ character: to - from });
          count += to - from;
          copied = to;
        }
        lastEnd = end;
      }
      return shown + line.slice(copied);
    };
    const shown = lines.map((line) => (line.length > LONG_MATCH ? cut(line) : line));
    return { lines: shown, omitted: { character: count } };
  },
};
