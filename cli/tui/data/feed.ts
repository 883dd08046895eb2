import { messageOf } from '../../../core/errors.ts';
import type { LogEntry } from './logs.ts';
import {
  type Answerer,
  type QueryInput,
  type QueryName,
  type QueryOutput,
  queryNamed,
  type WorkerProgress,
} from './queries.ts';
import type { Signals } from './signals.ts';

const POLL_MS = 500;
/** After reading transcripts we wait this many times as long as it took, so that a busy agent keeps no core busy here. */
const REST_FACTOR = 5;
const ANSWERS_KEPT = 24;
const NOTES_KEPT = 200;

export interface QueryState<T> {
  /** The last one stays on the screen while the next is worked out. */
  output?: T;
  error?: string;
  /** How much of the reading is done. */
  share?: number;
  at?: number;
}

interface Entry extends QueryState<unknown> {
  name: QueryName;
  input: unknown;
  /** The stamps of its data when it was asked. It is asked again once they differ. */
  basis?: string;
  notBefore: number;
  running?: AbortController;
}

/** Keeps the answers that are on the screen current, and asks for no others. */
export class Feed implements Disposable {
  /** What the dashboard itself did and met, for the log. */
  readonly notes: LogEntry[] = [];
  private readonly answerer: Answerer;
  private readonly path: string[] | undefined;
  private readonly entries = new Map<string, Entry>();
  private readonly listeners = new Set<() => void>();
  private shown = new Set<Entry>();
  private signals: Signals | undefined;
  private renewals = 0;
  private timer: NodeJS.Timeout | undefined;
  private isOpen = true;

  constructor(answerer: Answerer, path?: string[]) {
    this.answerer = answerer;
    this.path = path;
    void this.poll();
  }

  get isOff(): boolean {
    return this.signals?.isOff ?? false;
  }

  get isBusy(): boolean {
    return [...this.shown].some(({ name, running }) => running && queryNamed(name).apart);
  }

  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** What `draw` reads is what is kept current from now on. */
  frame<T>(draw: () => T): T {
    this.shown = new Set();
    const drawn = draw();
    this.askAgain();
    return drawn;
  }

  read<N extends QueryName>(name: N, input: QueryInput<N>): QueryState<QueryOutput<N>> {
    const key = JSON.stringify([name, input]);
    const entry = this.entries.get(key) ?? { name, input, notBefore: 0 };
    // A map keeps the order of insertion, so the first of a name is the one that was read longest ago.
    this.entries.delete(key);
    this.entries.set(key, entry);
    const alike = [...this.entries].filter(([, other]) => other.name === name && !other.running);
    for (const [old] of alike.slice(0, -ANSWERS_KEPT)) this.entries.delete(old);
    this.shown.add(entry);
    return entry as QueryState<QueryOutput<N>>;
  }

  /** Asks once, for a question that changes something. */
  async act<N extends QueryName>(name: N, input: QueryInput<N>): Promise<QueryOutput<N>> {
    const output = await this.answerer.ask(name, input, () => undefined);
    await this.look();
    return output as QueryOutput<N>;
  }

  note(level: LogEntry['level'], text: string): void {
    this.notes.push({ at: Date.now(), level, source: 'dashboard', text });
    this.notes.splice(0, this.notes.length - NOTES_KEPT);
    this.changed();
  }

  renew(): void {
    this.renewals += 1;
    for (const entry of this.entries.values()) entry.notBefore = 0;
  }

  [Symbol.dispose](): void {
    this.isOpen = false;
    clearTimeout(this.timer);
  }

  private async poll(): Promise<void> {
    await this.look();
    if (this.isOpen) this.timer = setTimeout(() => this.poll(), POLL_MS);
  }

  private async look(): Promise<void> {
    const { isOff, isBusy } = this;
    try {
      this.signals = (await this.answerer.ask('signals', { path: this.path }, () => undefined)) as Signals;
    } catch (error) {
      this.signals ??= { transcripts: '', records: '', setup: '', isOff };
      this.warn(`Changes cannot be watched: ${messageOf(error)}`);
    }
    this.askAgain();
    if (isOff !== this.isOff || isBusy !== this.isBusy) this.changed();
  }

  private askAgain(): void {
    const { signals, renewals } = this;
    if (!signals || !this.isOpen) return;
    for (const entry of this.shown) {
      const basis = JSON.stringify([renewals, queryNamed(entry.name).follows.map((signal) => signals[signal])]);
      if (entry.basis === basis || Date.now() < entry.notBefore) continue;
      // One question of each name at a time, so that a key that is held down does not queue one for every row.
      const ahead = [...this.entries.values()].find(({ name, running }) => name === entry.name && running);
      if (!ahead) void this.ask(entry, basis);
      else if (!this.shown.has(ahead)) ahead.running?.abort();
    }
  }

  private async ask(entry: Entry, basis: string): Promise<void> {
    const started = Date.now();
    const running = new AbortController();
    entry.running = running;
    const tell = (progress: WorkerProgress): void => {
      if ('warning' in progress) this.warn(progress.warning);
      else if (entry.output === undefined) {
        entry.share = progress.share;
        this.changed();
      }
    };
    try {
      const output = await this.answerer.ask(entry.name, entry.input, tell, running.signal);
      const rest = queryNamed(entry.name).apart === 'reading' ? REST_FACTOR * (Date.now() - started) : 0;
      Object.assign(entry, { output, error: undefined, basis, at: Date.now(), notBefore: Date.now() + rest });
    } catch (error) {
      // Figures that can no longer be checked are not left standing as if they were live.
      if (!running.signal.aborted) Object.assign(entry, { output: undefined, error: messageOf(error), basis });
    }
    Object.assign(entry, { running: undefined, share: undefined });
    this.askAgain();
    this.changed();
  }

  private warn(text: string): void {
    if (!this.notes.some((note) => note.text === text)) this.note('warn', text);
  }

  private changed(): void {
    for (const listener of this.listeners) listener();
  }
}
