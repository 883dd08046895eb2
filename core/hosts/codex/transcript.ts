import { basename, join } from 'node:path';
import type { RequestEvent, Thread, TranscriptEvent } from '../../transcripts/events.ts';
import { count, type Fields, fields, text, time } from '../../transcripts/fields.ts';
import type { Reading, TranscriptReader } from '../../transcripts/reader.ts';
import { IDLE, rowsOf, type Skim, UNDATED, unknownType } from '../../transcripts/rows.ts';
import { configDir } from './paths.ts';
import { Content, isFromModel } from './transcript-content.ts';

const HEAD_BYTES = 160;
const IDLE_HEAD = /"type":"response_item"|"type":"event_msg","payload":\{"type":"(?!token_count|thread_settings)\w+"/;

const skim: Skim = (line) => (IDLE_HEAD.test(line.toString('latin1', 0, HEAD_BYTES)) ? IDLE : undefined);

/** What a resumed reading has to know. */
interface State {
  thread?: Thread;
  /** The rollout's own id, which for a subagent is not its session's. */
  id?: string;
  parent?: string;
  model?: string;
  tier?: string;
  lastTotal?: string;
}

export const reader: TranscriptReader = {
  locate(env) {
    const dir = configDir(env);
    return [join(dir, 'sessions'), join(dir, 'archived_sessions')];
  },
  endings: ['.jsonl'],
  recognises: (head) => /"type"\s*:\s*"(?:session_meta|turn_context|event_msg|response_item)"/.test(head),
  read: (path, reading = {}) => new Rollout(path, reading).events(),
};

class Rollout {
  private readonly path: string;
  private readonly reading: Reading;
  private readonly state: State;
  private readonly content = new Content();
  /** Usage is logged after the response, and often after its tools ran. These wait, so that the request comes first. */
  private held: TranscriptEvent[] | undefined;

  constructor(path: string, reading: Reading) {
    this.path = path;
    this.reading = reading;
    this.state = (reading.bookmark?.state as State | undefined) ?? {};
    if (reading.bookmark) reading.bookmark.state = this.state;
  }

  *events(): Generator<TranscriptEvent> {
    for (const row of rowsOf(this.path, this.reading, skim)) yield* this.eventsOf(row, fields(row.payload));
    yield* this.release();
  }

  private get thread(): Thread {
    this.state.thread ??= { host: 'codex', session: basename(this.path, '.jsonl'), project: '' };
    return this.state.thread;
  }

  private eventsOf(row: Fields, payload: Fields): TranscriptEvent[] {
    const at = time(row.timestamp);
    switch (row.type) {
      case 'session_meta':
        // A fork goes on to replay its parent's.
        if (this.state.id === undefined) this.start(payload);
        return [];
      case 'turn_context':
        this.state.model = text(payload.model) || this.state.model;
        return this.release();
      case 'event_msg':
        if (payload.thread_settings) this.state.tier = text(fields(payload.thread_settings).service_tier) || undefined;
        return payload.type === 'token_count' ? this.request(payload, at) : [];
      case 'response_item': {
        if (this.reading.requestsOnly) return [];
        if (isFromModel(payload)) this.held ??= [];
        const events = this.content.item(payload, { thread: this.thread, at });
        this.held?.push(...events);
        return this.held ? [] : events;
      }
      case 'compacted':
        return [...this.release(), { type: 'compaction', thread: this.thread, at }];
      // The first repeats what `token_count` says.
      case 'token_usage_record':
      case 'world_state':
        return [];
      default:
        this.reading.skip?.(unknownType(row.type));
        return [];
    }
  }

  private start(meta: Fields): void {
    const id = text(meta.id) || this.thread.session;
    const spawner = text(fields(fields(fields(meta.source).subagent).thread_spawn).parent_thread_id);
    this.state.id = id;
    this.state.parent = text(meta.forked_from_id) || undefined;
    this.state.thread = {
      host: 'codex',
      session: spawner || id,
      agent: spawner ? id : undefined,
      project: text(meta.cwd),
    };
  }

  private request(payload: Fields, at: number): TranscriptEvent[] {
    const { total_token_usage: total, last_token_usage: last } = fields(payload.info);
    if (!last) return [];
    const tokens = fields(last);
    const sums = fields(total);
    // A response has no id in older versions, but the running total is its own.
    const key = total
      ? [sums.input_tokens, sums.cached_input_tokens, sums.output_tokens].map(count).join('.')
      : `${at}`;
    if (key === this.state.lastTotal) return [];
    this.state.lastTotal = key;
    if (at === 0) {
      this.reading.skip?.(UNDATED);
      return [];
    }
    const read = count(tokens.input_tokens);
    const cacheRead = Math.min(read, count(tokens.cached_input_tokens));
    const cacheWrite = Math.min(read - cacheRead, count(tokens.cache_write_input_tokens));
    const output = count(tokens.output_tokens);
    if (read + output === 0) return [];
    const { id = this.thread.session, parent, model = 'unknown' } = this.state;
    const request: RequestEvent = {
      type: 'request',
      thread: this.thread,
      at,
      id: `${id}:${key}`,
      copyOf: parent && `${parent}:${key}`,
      model,
      api: 'openai',
      tier: this.state.tier,
      usage: { input: read - cacheRead - cacheWrite, cacheWrite, cacheWrite1h: 0, cacheRead, output },
      subscription: text(fields(payload.rate_limits).plan_type) !== '',
    };
    return [request, ...this.release()];
  }

  private release(): TranscriptEvent[] {
    const events = this.held ?? [];
    this.held = undefined;
    return events;
  }
}
