import type { TranscriptEvent } from '../../../core/transcripts/events.ts';
import type { TranscriptReader } from '../../../core/transcripts/reader.ts';
import { RequestSet } from '../../../core/transcripts/request-set.ts';
import type { SourceFile } from '../sources/find.ts';
import type { Scope } from '../sources/scope.ts';
import { Calibration } from './calibration.ts';
import { type Conversation, isBilled, type Part, sessionKey } from './conversation.ts';
import { layOut } from './layout.ts';
import { Recorder } from './recorder.ts';

export interface History {
  conversations: Conversation[];
  calibration: Calibration;
}

/** Sees one conversation's text as it goes by. */
export type Watcher = (event: TranscriptEvent, part: Part | undefined) => Promise<void>;

export interface HistoryOptions {
  /** Leaves the conversations without parts. */
  requestsOnly?: boolean;
  /** `start` is an empty part at the head of the conversation. */
  watch?(conversation: Conversation, start: Part): Watcher;
}

/** Reads every line of the scope's transcripts. */
export async function readHistory(scope: Scope, options: HistoryOptions = {}): Promise<History> {
  const { sources, period, context } = scope;
  // An earlier reading of the same files has met the same faults.
  const reported = new Set(sources.skips.list().map(({ path }) => path));
  const conversations: Conversation[] = [];
  const requests = new RequestSet();
  const { files } = sources;

  const read = async ({ path }: SourceFile, reader: TranscriptReader, done: number): Promise<void> => {
    const open = new Map<string, { recorder: Recorder; watcher?: Watcher }>();
    const events = reader.read(path, {
      requestsOnly: options.requestsOnly,
      home: context.home,
      skip: (reason) => reported.has(path) || sources.skips.add(path, reason),
      reach: (offset) => context.progress.reach(done + offset),
    });
    for (const event of events) {
      // A resumed file goes on with one conversation under a new session id. A database holds many, one after another.
      const key = `${reader.isDatabase ? sessionKey(event.thread) : ''} ${event.thread.agent}`;
      let thread = open.get(key);
      if (!thread) {
        if (reader.isDatabase) open.clear();
        const recorder = new Recorder(event.thread);
        thread = { recorder, watcher: options.watch?.(recorder.conversation, recorder.add('host', '')) };
        open.set(key, thread);
        conversations.push(recorder.conversation);
      }
      if (event.type === 'request') requests.add(event);
      const part = thread.recorder.take(event);
      if (thread.watcher) await thread.watcher(event, part);
    }
  };

  context.progress.start(
    'Reading transcripts',
    files.reduce((sum, { size }) => sum + size, 0),
  );
  let done = 0;
  for (const file of files) {
    try {
      const format = sources.formatOf(file);
      const reader = sources.readers.get(format ?? '');
      if (format === 'export') sources.skips.add(file.path, 'an export, which holds no conversation');
      else if (reader) await read(file, reader, done);
    } catch (error) {
      if (!reported.has(file.path)) sources.skips.addError(file.path, error);
    }
    done += file.size;
  }
  context.progress.stop();

  const unclaimed = new Map(requests.billed().map((request) => [request.id, request]));
  for (const turn of conversations.flatMap(({ turns, asides }) => [...turns, ...asides])) {
    turn.request = unclaimed.get(turn.request.id) ?? turn.request;
    turn.billed = unclaimed.delete(turn.request.id) && period.has(turn.request.at);
  }
  const billed = conversations.filter(isBilled);
  const calibration = new Calibration(billed);
  for (const conversation of billed) layOut(conversation, calibration);
  return { conversations: billed, calibration };
}
