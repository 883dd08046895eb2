import type { RequestEvent, TranscriptEvent } from '../../../core/transcripts/events.ts';
import type { TranscriptReader } from '../../../core/transcripts/reader.ts';
import { RequestSet } from '../../../core/transcripts/request-set.ts';
import type { SourceFile } from '../sources/find.ts';
import type { Period } from '../sources/period.ts';
import type { Scope } from '../sources/scope.ts';
import { Calibration } from './calibration.ts';
import { billedRequests, type Conversation, isBilled, type Outline, type Part, sessionKey } from './conversation.ts';
import { spareMemory } from './heap.ts';
import { layOut } from './layout.ts';
import { Recorder } from './recorder.ts';
import { Shelf } from './shelf.ts';

export const EXPORT_SKIP = 'an export, which holds no conversation';

/**
 * What is billed, and how bytes become tokens, is known only after the last file. Until a conversation is opened its
 * parts, which are most of a history, stay compressed. So open one at a time, and keep only sums.
 */
export interface History<Notes = unknown> {
  /** Those with a billed request. */
  conversations: Outline[];
  /** The billed ones, in the conversations' order. */
  requests: RequestEvent[];
  calibration: Calibration;
  open(outline: Outline): Conversation & { notes: Notes };
}

/** Sees one conversation's text as it goes by. */
export interface Watcher<Notes> {
  see(event: TranscriptEvent, part: Part | undefined): Promise<void>;
  /** Returns plain data, which may refer to parts, to be kept with the conversation. */
  end(): Notes;
}

export interface HistoryOptions<Notes> {
  /** Leaves the conversations without parts. */
  requestsOnly?: boolean;
  /** `start` is an empty part at the head of the conversation. */
  watch?(conversation: Conversation, start: Part): Watcher<Notes>;
}

type Contents<Notes> = Pick<Conversation, 'parts' | 'loaded'> & { notes: Notes };

/** Reads every line of the scope's transcripts. */
export async function readHistory<Notes = undefined>(
  scope: Scope,
  options: HistoryOptions<Notes> = {},
): Promise<History<Notes>> {
  const { sources, period, context } = scope;
  spareMemory(scope);
  // An earlier reading of the same files has met the same faults.
  const reported = new Set(sources.skips.list().map(({ path }) => path));
  const outlines: Outline[] = [];
  const shelf = new Shelf<Outline, Contents<Notes>>();
  const requests = new RequestSet();
  const underWay = new Map<string, { recorder: Recorder; watcher?: Watcher<Notes> }>();
  const { files } = sources;

  const shelve = (): void => {
    for (const { recorder, watcher } of underWay.values()) {
      const { thread, turns, asides, parts, loaded } = recorder.conversation;
      const outline = { thread, turns, asides };
      outlines.push(outline);
      shelf.put(outline, { parts, loaded, notes: watcher?.end() as Notes });
    }
    underWay.clear();
  };

  const read = async ({ path }: SourceFile, reader: TranscriptReader, done: number): Promise<void> => {
    let hasTotals = false;
    const events = reader.read(path, {
      total: () => {
        hasTotals = true;
      },
      requestsOnly: options.requestsOnly,
      home: context.home,
      skip: (reason) => reported.has(path) || sources.skips.add(path, reason),
      reach: (offset) => context.progress.reach(done + offset),
    });
    for (const event of events) {
      // A resumed file goes on with one conversation under a new session id. A database holds many, one after another.
      const key = `${reader.isDatabase ? sessionKey(event.thread) : ''} ${event.thread.agent}`;
      let thread = underWay.get(key);
      if (!thread) {
        if (reader.isDatabase) shelve();
        const recorder = new Recorder(event.thread);
        thread = { recorder, watcher: options.watch?.(recorder.conversation, recorder.add('host', '')) };
        underWay.set(key, thread);
      }
      if (event.type === 'request') requests.add(event);
      const part = thread.recorder.take(event);
      if (thread.watcher) await thread.watcher.see(event, part);
    }
    if (hasTotals && underWay.size === 0) sources.skips.add(path, 'a run’s totals, which hold no conversation');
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
      if (format === 'export') sources.skips.add(file.path, EXPORT_SKIP);
      else if (reader) await read(file, reader, done);
    } catch (error) {
      if (!reported.has(file.path)) sources.skips.addError(file.path, error);
    }
    shelve();
    done += file.size;
  }
  context.progress.stop();

  markBilled(outlines, requests, period);
  return historyOf(outlines.filter(isBilled), shelf);
}

/** Of the turns that repeat a request, the first is billed, with the request's final counts. */
function markBilled(outlines: readonly Outline[], requests: RequestSet, period: Period): void {
  const claimed = new Set<RequestEvent>();
  for (const { turns, asides } of outlines) {
    for (const turn of [...turns, ...asides]) {
      const request = requests.billedAs(turn.request);
      if (!request || claimed.has(request)) continue;
      claimed.add(request);
      turn.request = request;
      turn.billed = period.has(request.at);
    }
  }
}

/** Apart from the reading, so that the history does not keep the reading's indexes alive. */
function historyOf<Notes>(conversations: Outline[], shelf: Shelf<Outline, Contents<Notes>>): History<Notes> {
  const calibration = new Calibration(conversations);
  return {
    conversations,
    requests: billedRequests(conversations),
    calibration,
    open(outline) {
      const conversation = { ...outline, ...shelf.get(outline), startTokens: 0 };
      layOut(conversation, calibration);
      return conversation;
    },
  };
}
