import { isError } from '../error-lines.ts';
import type { LineFilter } from '../filter.ts';

/** Where a frame's moving part starts: a share, a bar or a count of a total. */
const MOVING = /\d[\d.]{0,6} ?%|\[[=#>. -]{8,200}\]|[█░━#]{4}|\d[\d.]{0,12}\w{0,3} ?\/ ?\d/;
const SPINNER = /^\s*[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] /;
const MOVES = /[\d\s.,:?=#>█░▏▎▍▌▋▊▉━╸╺-]+|(?<=\d ?)[kKMG]?i?B/g;
/** The counters of git, Maven, pnpm and dpkg, which reach a log as lines of their own. */
const COUNTER =
  /^(?:(?:remote: )?(?:(?:Counting|Compressing|Writing|Receiving|Unpacking) objects|Resolving deltas|Updating files):(?= +\d+% \()|Progress \(\d\):|Progress: resolved(?= \d+, reused)|\(Reading database \.\.\.)/;

/** What the frames of one indicator share: the label exactly, and the words after it. */
function indicatorOf(frame: string): string | undefined {
  if (frame.length > 500) return undefined;
  const text = frame.replace(SPINNER, '');
  const start = text.search(MOVING);
  if (start === -1) return text === frame ? undefined : text.trim();
  return `${text.slice(0, start).trim()}\n${text.slice(start).replace(MOVES, '')}`;
}

/** A carriage return alone proves nothing: some programs end every line with one. */
function standingFrames(frames: readonly string[]): string[] {
  const indicators = frames.map((frame) => COUNTER.exec(frame)?.[0] ?? indicatorOf(frame));
  return frames.filter(
    (frame, at) => indicators[at] === undefined || indicators[at] !== indicators[at + 1] || isError(frame),
  );
}

export const progress: LineFilter = {
  name: 'progress',
  summary: 'frames of a progress indicator that its next frame overwrites',
  reads: ['output', 'status'],
  apply(lines) {
    if (!lines.some((line) => line.includes('\r') || COUNTER.test(line))) return undefined;
    let count = 0;
    const shown: string[] = [];
    for (const [at, line] of lines.entries()) {
      if (line.includes('\r')) {
        const frames = line.split('\r').filter((frame) => frame.trim() !== '');
        const standing = standingFrames(frames);
        count += frames.length - standing.length;
        shown.push(standing.length < frames.length ? standing.join('\n') : line);
        continue;
      }
      const counter = COUNTER.exec(line)?.[0];
      if (counter && lines[at + 1]?.startsWith(counter) && !line.includes('done') && !isError(line)) count++;
      else shown.push(line);
    }
    return { lines: shown.join('\n').split('\n'), omitted: { 'progress line': count } };
  },
};
