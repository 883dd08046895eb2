import { counted } from '../../../../core/kernel/text.ts';
import { type Filter, rewritingRuns } from '../filter.ts';

const FRAME = /^\s{1,40}(?:at |❯ |from |# \S+:\d+:in )/;
const PYTHON_FRAME = /^ {2,40}File "/;
const GO_FRAME = /^\t\S+\.(?:go|s):\d+/;
const LIBRARY =
  /node_modules[/\\]|[( ]node:|\(<anonymous>\)|(?:site|dist)-packages|[/\\][Ll]ib[/\\]python|<frozen |\/gems\/|\/pkg\/mod\/|\/src\/(?:runtime|testing|net|reflect)\/|at (?:java|javax|jdk|sun|kotlin|scala|(?:worker\.)?org\.(?:junit|apache|gradle|springframework|testng|mockito)|System|Microsoft|Xunit|NUnit)\./;
/** The frames nearest to the error stay, whoever wrote them. */
const NEAREST = 3;

interface Frame {
  length: number;
  library: boolean;
}

/** The frame that starts at this line. Python quotes the source below it, and Go names the function above. */
function frameAt(lines: readonly string[], at: number): Frame | undefined {
  const line = lines[at] ?? '';
  if (FRAME.test(line)) return { length: 1, library: LIBRARY.test(line) && !line.endsWith('{') };
  if (PYTHON_FRAME.test(line)) {
    const quotes = (next = ''): boolean => next.startsWith('    ') && !PYTHON_FRAME.test(next);
    return { length: quotes(lines[at + 1]) ? (quotes(lines[at + 2]) ? 3 : 2) : 1, library: LIBRARY.test(line) };
  }
  const place = lines[at + 1] ?? '';
  return GO_FRAME.test(place) && line.endsWith(')') ? { length: 2, library: LIBRARY.test(place) } : undefined;
}

/** Marks the first line of each frame that can go with `frame`, and its other lines with `more`. */
function markFrames(lines: readonly string[]): Map<number, 'frame' | 'more'> {
  const marks = new Map<number, 'frame' | 'more'>();
  for (let at = 0; at < lines.length; at++) {
    let frame = frameAt(lines, at);
    if (!frame) continue;
    const innermostLast = PYTHON_FRAME.test(lines[at] ?? '');
    const trace: (Frame & { start: number })[] = [];
    for (; frame; frame = frameAt(lines, at)) {
      trace.push({ ...frame, start: at });
      at += frame.length;
    }
    for (const { start, length, library } of innermostLast ? trace.slice(0, -NEAREST) : trace.slice(NEAREST)) {
      for (let line = 0; library && line < length; line++) marks.set(start + line, line === 0 ? 'frame' : 'more');
    }
  }
  return marks;
}

export const stackTraces: Filter = {
  name: 'stack-traces',
  summary: "libraries' frames beyond the three nearest to the error; the project's own frames stay",
  reads: ['output'],
  apply(lines) {
    const marks = markFrames(lines);
    if (marks.size === 0) return undefined;
    return rewritingRuns(
      lines,
      { noun: 'library frame', fewest: 2 },
      (_, at) => marks.has(at),
      (run, start) => {
        const count = run.filter((_, at) => marks.get(start + at) === 'frame').length;
        return { lines: [`    [${counted(count, 'library frame')}]`], count };
      },
    );
  },
};
