import { counted } from '../../../core/kernel/text.ts';
import { ERROR_LINE, type Filter } from './filter.ts';

const ESCAPE = /\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|[()][0-9A-B])/g;
const PROGRESS = /^[^%]{0,120}(?:\[[=#>. -]{8,100}\]|[█░▏▎▍▌▋▊▉━]{4})[^%]{0,60}\d%/;

export const escapes: Filter = {
  name: 'escapes',
  apply(lines) {
    if (!lines.some((line) => line.includes('\x1b'))) return undefined;
    return { lines: lines.map((line) => line.replace(ESCAPE, '')), omitted: 'terminal escapes' };
  },
};

export const progress: Filter = {
  name: 'progress',
  apply(lines) {
    let dropped = 0;
    const kept = lines.flatMap((line, at) => {
      const frames = line.split(/\r(?!$)/);
      const overtaken = PROGRESS.test(line) && PROGRESS.test(lines[at + 1] ?? '');
      const shown = frames.filter((frame, i) => (i === frames.length - 1 && !overtaken) || ERROR_LINE.test(frame));
      dropped += frames.length - shown.length;
      return shown;
    });
    return dropped > 0 ? { lines: kept, omitted: counted(dropped, 'progress line') } : undefined;
  },
};
