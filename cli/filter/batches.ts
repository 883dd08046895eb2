import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { holdsExpectation, holdsHunk, RunningTests } from '../../packs/hooks/index.ts';
import type { OutputFilter } from './output.ts';

const MAX_BATCH_BYTES = 4 * 1024 * 1024;
/** A process that the program left in the background may hold its output open for good. */
const GRACE_MS = 300;
const NEWLINE = 0x0a;

/** Passes output on in filtered batches. No byte waits longer than `holdMs`, so a process that stays alive streams. */
export class Batches {
  private readonly sink: Writable;
  private readonly filter: OutputFilter;
  private readonly holdMs: number;
  private readonly sources: Readable[] = [];
  private readonly running = new RunningTests();
  private held: Buffer[] = [];
  private heldBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<void> = Promise.resolve();
  private isEnding = false;
  private inDiff = false;
  private inLine = false;

  constructor(sink: Writable, filter: OutputFilter, holdMs: number) {
    this.sink = sink;
    this.filter = filter;
    this.holdMs = holdMs;
  }

  take(source: Readable): void {
    if (this.sources.includes(source)) return;
    this.sources.push(source);
    source.on('data', (chunk: Buffer) => {
      this.held.push(chunk);
      this.heldBytes += chunk.length;
      if (this.isEnding) return;
      if (this.heldBytes >= MAX_BATCH_BYTES) void this.flush();
      else this.timer ??= setTimeout(() => this.flush(), this.holdMs);
    });
  }

  /** The command has exited. What it wrote is read at once, whatever the reader's pace, and kept for the last batch. */
  async drain(): Promise<void> {
    this.isEnding = true;
    clearTimeout(this.timer);
    for (const source of this.sources) source.resume();
    const ended = Promise.allSettled(this.sources.map((source) => finished(source, { writable: false })));
    await Promise.race([ended, sleep(GRACE_MS, undefined, { ref: false }).then(() => setImmediate())]);
    for (const source of this.sources) source.destroy();
  }

  /** With `end`, the command is over. Until then an unfinished line, such as a prompt, goes out as it is. */
  flush(end?: { failed: boolean }): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const batch = Buffer.concat(this.held);
    this.held = [];
    this.heldBytes = 0;
    // A slow reader holds the command up, as it would without us.
    for (const source of this.sources) source.pause();
    this.writing = this.writing.then(async () => {
      const bytes = await this.filtered(batch, end);
      if (!this.sink.write(bytes)) await once(this.sink, 'drain');
      for (const source of this.sources) source.resume();
    });
    return this.writing;
  }

  private async filtered(batch: Buffer, end: { failed: boolean } | undefined): Promise<Buffer> {
    const text = batch.toString('latin1');
    const restOfLine = this.inLine ? batch.indexOf(NEWLINE) + 1 || batch.length : 0;
    const from = Math.max(restOfLine, this.running.take(text));
    const to = end ? batch.length : batch.lastIndexOf(NEWLINE) + 1;
    const skips = this.inDiff || to <= from;
    if (batch.length > 0) this.inLine = batch.at(-1) !== NEWLINE;
    // A diff that goes on in a later batch would have no heading there to protect it.
    this.inDiff ||= holdsHunk(text) || holdsExpectation(text);
    if (skips) return batch;
    const { bytes } = await this.filter.apply(batch.subarray(from, to), end?.failed ?? false);
    return Buffer.concat([batch.subarray(0, from), bytes, batch.subarray(to)]);
  }
}
