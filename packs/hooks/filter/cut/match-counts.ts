import { amount, gapMark } from '../filter.ts';
import { placesOf } from '../shapes/matches.ts';

const NUMBERED = /^\d+([:-])/;
/** A match without a line number. Its file has an extension or a folder, which a word before a colon has not. */
const UNNUMBERED = /^((?:[A-Za-z]:\\)?(?=[^:]{0,300}[./\\])[^\s:][^:]{0,300}):/;

/** The file of each line that is a match. Context lines and headings have none. */
function filesOf(lines: readonly string[]): (string | undefined)[] {
  const places = placesOf(lines);
  // Without numbers, a line of context cannot be told from a match.
  const allMatch = lines.every((line) => line === '' || line.includes(':'));
  let heading: string | undefined;
  return lines.map((line, at) => {
    const place = places[at];
    if (place) return line[place.rest - 1] === ':' ? place.file : undefined;
    const separator = NUMBERED.exec(line)?.[1];
    if (separator) return separator === ':' ? heading : undefined;
    if (line !== '--') heading = /^[^\s:]+$/.test(line) ? line : undefined;
    return allMatch ? UNNUMBERED.exec(line)?.[1] : undefined;
  });
}

/** Returns what marks a gap in a search: how many matches each file has in it. */
export function matchCounts(lines: readonly string[]): (start: number, end: number) => string[] {
  const files = filesOf(lines);
  return (start, end) => {
    const inGap = files.slice(start, end);
    const counts = [...Map.groupBy(inGap, (file) => file)].flatMap(([file, all]) =>
      file === undefined ? [] : `[${file}: ${amount(all.length, 'match')} left out]`,
    );
    // The counts alone would not tell of a list of files, or of other lines, in the same gap.
    return inGap.includes(undefined) ? [gapMark({ line: end - start }), ...counts] : counts;
  };
}
