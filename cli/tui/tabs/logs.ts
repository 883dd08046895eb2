import { momentOf } from '../../views/time.ts';
import type { Feed } from '../data/feed.ts';
import type { LogEntry } from '../data/logs.ts';
import { cell, dim, paragraph, type ScreenLine, type Size, type Tone } from '../draw/line.ts';
import { Scroll } from '../draw/scroll.ts';
import { type Hint, placeholderLines, type Tab } from './tab.ts';

const TONES: Record<LogEntry['level'], Tone> = { info: 'dim', warn: 'warn', error: 'bad' };

export class LogsTab implements Tab {
  readonly title = 'Logs';
  private readonly feed: Feed;
  private readonly scroll = new Scroll();
  private readonly wrapped = new WeakMap<LogEntry, { width: number; lines: ScreenLine[] }>();
  private faultsOnly = false;
  private isFollowing = true;

  constructor(feed: Feed) {
    this.feed = feed;
  }

  hints(): Hint[] {
    return [
      ['↑↓', 'scroll'],
      ['End', 'follow'],
      ['f', this.faultsOnly ? 'show all' : 'only faults'],
    ];
  }

  press(key: string): void {
    if (key === 'f') this.faultsOnly = !this.faultsOnly;
    this.scroll.press(key);
    this.isFollowing = key === 'f' || this.scroll.isAtEnd;
  }

  draw({ width, height }: Size): ScreenLine[] {
    const answer = this.feed.read('logs', null);
    const lines = [...(answer.output ?? []), ...this.feed.notes]
      .filter(({ level }) => !this.faultsOnly || level !== 'info')
      .sort((a, b) => a.at - b.at)
      .flatMap((entry) => this.linesOf(entry, width));
    if (!answer.output) lines.push(...placeholderLines(answer, 'Reading the logs', width));
    if (lines.length > 0) return this.scroll.lines(lines, height, this.isFollowing ? lines.length - 1 : undefined);
    const what = "Faults, what packs do when a session starts, what is fetched back and the packs' own logs";
    return paragraph(this.faultsOnly ? 'No faults.' : `Nothing is logged yet. ${what} appear here.`, width);
  }

  private linesOf(entry: LogEntry, width: number): ScreenLine[] {
    const known = this.wrapped.get(entry);
    if (known?.width === width) return known.lines;
    const { at, level, source, text } = entry;
    const lead = [dim(`${momentOf(at).slice(5)} `), ...cell(level, 6, TONES[level]), ...cell(source, 10, 'accent')];
    const lines = paragraph(text, width, undefined, lead);
    this.wrapped.set(entry, { width, lines });
    return lines;
  }
}
