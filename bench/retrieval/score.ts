import { median } from '../figures.ts';

/** A file counts if any fragment is in it (or overlaps its labelled range), and a line if a fragment holds it. */
export function scoreOf({ files }, fragments) {
  const overlaps = (path, [from, to]) =>
    fragments.some((each) => each.path === path && each.startLine <= to && from <= each.endLine);
  const anchors = files.flatMap(({ path, anchors }) => anchors.map((line) => overlaps(path, [line, line])));
  return {
    files: files.length,
    filesFound: files.filter(({ path, range }) => overlaps(path, range ?? [1, Infinity])).length,
    lines: anchors.length,
    linesFound: anchors.filter(Boolean).length,
  };
}

/** Recall is pooled over the tasks, not averaged. */
export function pooled(scores) {
  const sum = (key) => scores.reduce((total, score) => total + score[key], 0);
  return {
    tasks: scores.length,
    ...Object.fromEntries(['files', 'filesFound', 'lines', 'linesFound'].map((key) => [key, sum(key)])),
    responseTokens: Math.round(sum('responseTokens') / scores.length),
    medianMs: Math.round(median(scores.map(({ ms }) => ms))),
  };
}

/** One sentence for each way in which a family is worse than was accepted, or can no longer be compared. */
export function regressions(accepted, families) {
  return Object.entries(accepted).flatMap(([family, before]) => {
    const now = families[family];
    if (now?.files !== before.files || now.lines !== before.lines)
      return `${family}: its tasks are not the accepted ones`;
    return ['filesFound', 'linesFound'].flatMap((key) =>
      now[key] < before[key] ? `${family}: ${key} fell from ${before[key]} to ${now[key]}` : [],
    );
  });
}
