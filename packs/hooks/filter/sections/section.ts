/**
 * A stretch of a result. No filter sees `verbatim` lines. `matches` are lines of files behind a path or a number,
 * of which only the path may change. `status` loses no path. An `expectation` loses only its colours.
 */
export interface Section {
  kind: 'verbatim' | 'matches' | 'status' | 'expectation' | 'output';
  lines: string[];
}

/** Cuts lines into sections wherever their kind changes. */
export function sectionsBy(lines: readonly string[], kindAt: (line: string, at: number) => Section['kind']): Section[] {
  const sections: Section[] = [];
  let last: Section | undefined;
  for (const [at, line] of lines.entries()) {
    const kind = kindAt(line, at);
    if (last?.kind === kind) last.lines.push(line);
    else {
      last = { kind, lines: [line] };
      sections.push(last);
    }
  }
  return sections;
}
