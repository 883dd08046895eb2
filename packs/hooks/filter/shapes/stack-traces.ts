import { gapMark, type LineFilter, rewritingRuns } from '../filter.ts';

const FRAME = /^\s{1,40}(?:at |❯ |from |# \S+:\d+:in )/;
const PYTHON_FRAME = /^ {2,40}File "/;
const GO_FRAME = /^\t\S+\.(?:go|s):\d+/;
/** Names that only a language's runtime can have. A project may well have a folder named `runtime` or `lib`. */
const RUNTIME =
  /[( ]node:[\w/]+:\d|\(<anonymous>\)$|"<frozen |(?:\/usr(?:\/local)?|(?:\d\.\d|conda|forge)[\w.+-]{0,60}(?:\/x64)?|\/envs\/[\w.-]{1,60})\/lib\/python\d\.\d+\/(?!(?:site|dist)-packages)|at (?:java\.base\/|java\.|jdk\.internal\.|sun\.reflect\.)|^(runtime|testing|reflect|net\/http)\..*\n\t\S*\/src\/\1\//;
/** Python's own library in an unusual place, or a project's folder of the same name. */
const UNSURE = /\/lib\/python\d\.\d+\//;
/** Where package managers put what they install, and the name of the package. */
const INSTALLED =
  /^[\s\S]*(?:[/\\ (]node_modules[/\\](?:@[\w.-]+[/\\])?([\w-]+)|[/\\](?:site|dist)-packages[/\\](\w+)|\/gems\/([\w-]+)-\d+\.\d[\w.]*\/|\/pkg\/mod\/\S*?([\w.-]+)@v\d)/;
/** The frames nearest to the error stay, whoever wrote them. */
const NEAREST = 3;

interface Frame {
  length: number;
  /** The lines that say where it is. */
  place: string;
}

/** The frame that starts at this line. Python quotes the source below it, and Go names the function above. */
function frameAt(lines: readonly string[], at: number): Frame | undefined {
  const line = lines[at] ?? '';
  if (line.length > 1000) return undefined;
  if (FRAME.test(line)) return { length: 1, place: line };
  if (PYTHON_FRAME.test(line)) {
    const quotes = (next = ''): boolean => next.startsWith('    ') && !PYTHON_FRAME.test(next);
    return { length: quotes(lines[at + 1]) ? (quotes(lines[at + 2]) ? 3 : 2) : 1, place: line };
  }
  const place = lines[at + 1] ?? '';
  return GO_FRAME.test(place) && line.endsWith(')') ? { length: 2, place: `${line}\n${place}` } : undefined;
}

const simplified = (text: string): string => text.toLowerCase().replaceAll('_', '-');

/**
 * Tells the frames of one trace that are surely not the project's. A project can be installed like any package, so a
 * package counts only if the trace shows the project elsewhere, and neither those frames nor the command name it.
 */
function libraryTest(trace: readonly Frame[], command: string): (frame: Frame) => boolean {
  const own = trace.filter(({ place }) => ![RUNTIME, INSTALLED, UNSURE].some((shape) => shape.test(place)));
  const names = new Set(simplified(`${command} ${own.map(({ place }) => place).join(' ')}`).match(/[\w-]+/g));
  return ({ place }) => {
    // Node prints an error's fields after its last frame.
    if (place.endsWith('{')) return false;
    const name = INSTALLED.exec(place)?.slice(1).find(Boolean);
    return name === undefined ? RUNTIME.test(place) : own.length > 0 && !names.has(simplified(name));
  };
}

/** Marks the first line of each frame that can go with `frame`, and its other lines with `more`. */
function markFrames(lines: readonly string[], command: string): Map<number, 'frame' | 'more'> {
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
    const distant = innermostLast ? trace.slice(0, -NEAREST) : trace.slice(NEAREST);
    for (const { start, length } of distant.filter(libraryTest(trace, command))) {
      for (let line = 0; line < length; line++) marks.set(start + line, line === 0 ? 'frame' : 'more');
    }
  }
  return marks;
}

export const stackTraces: LineFilter = {
  name: 'stack-traces',
  summary: "libraries' frames beyond the three nearest to the error; the project's own frames stay",
  reads: ['output'],
  apply(lines, { subject }) {
    const marks = markFrames(lines, subject.slice(0, 1000));
    if (marks.size === 0) return undefined;
    return rewritingRuns(
      lines,
      { noun: 'library frame', fewest: 2 },
      (_, at) => marks.has(at),
      (run, start) => {
        const count = run.filter((_, at) => marks.get(start + at) === 'frame').length;
        return { lines: [`    ${gapMark({ 'library frame': count })}`], count };
      },
    );
  },
};
