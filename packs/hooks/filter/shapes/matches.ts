import { type LineFilter, rewritingRuns } from '../filter.ts';

const MATCH = /^(?![\dT-]+:)((?:[A-Za-z]:\\)?[^\s:]{1,300}(?::(?!\d+:)[^\s:]{1,300})?):\d+:/;
const NUMBERED = /^\d+[:-]/;

interface Place {
  file: string;
  /** Where the line number starts. */
  rest: number;
}

/** A path may hold `-12-` too, so a context line is read by the file of a match near it. Hosts make one absolute. */
function contextIn(line: string, file: string | undefined): Place | undefined {
  const start = file === undefined ? -1 : line.slice(0, 600).indexOf(`${file}-`);
  if (file === undefined || start === -1) return undefined;
  if (start > 0 && !/^(?:\/|[A-Za-z]:\\)(?:\S*[/\\])?$/.test(line.slice(0, start))) return undefined;
  const rest = start + file.length + 1;
  return /^\d+-/.test(line.slice(rest, rest + 12)) ? { file, rest } : undefined;
}

export function placesOf(lines: readonly string[]): (Place | undefined)[] {
  let file: string | undefined;
  const places = lines.map((line) => {
    const context = contextIn(line, file);
    if (context) return context;
    const found = MATCH.exec(line)?.[1];
    file = found ?? file;
    return found === undefined ? undefined : { file: found, rest: found.length + 1 };
  });
  for (let at = lines.length - 2; at >= 0; at--) {
    const next = places[at + 1];
    places[at] ??= contextIn(lines[at] ?? '', next?.file);
    const before = places[at - 1]?.file;
    if (lines[at] === '--' && next && next.file === before) places[at] = { file: before, rest: 0 };
  }
  return places;
}

export const matches: LineFilter = {
  name: 'matches',
  summary: "a file's path before each search result, which becomes one heading; each line's text stays",
  reads: ['matches'],
  apply(lines) {
    const places = placesOf(lines);
    return rewritingRuns(
      lines,
      { noun: 'shared prefix', fewest: 2 },
      (_, at) => places[at]?.file,
      (run, start) => {
        // A line of another search that has only a number would seem to be of this file.
        if (NUMBERED.test(lines[start + run.length] ?? '')) return undefined;
        const rests = run.map((line, at) => line.slice(places[start + at]?.rest));
        return { lines: [`${places[start]?.file}:`, ...rests], count: run.length - 1 };
      },
    );
  },
};
