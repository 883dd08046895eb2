import { withoutEscapes } from './shapes/terminal.ts';
import { announcedTests } from './shapes/tests/starts.ts';

/** The tests whose start an earlier batch showed. If a later one hid their outcome, they would seem to hang. */
export class RunningTests {
  private starts: string[] = [];

  /** Reads the next batch. Returns how much of it has to pass whole: up to the last of those outcomes. */
  take(batch: string): number {
    const own = batch.split('\n');
    const earlier = this.starts.length;
    const lines = this.starts.concat(own.map(withoutEscapes));
    let last = -1;
    this.starts = [];
    for (const { starts, end } of announcedTests(lines)) {
      const [start = 0] = starts;
      if (end === undefined) this.starts.push(lines[start] ?? '');
      else if (start < earlier) last = Math.max(last, end - earlier);
    }
    return last === -1 ? 0 : own.slice(0, last + 1).join('\n').length + 1;
  }
}
