import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { modelAt } from '../../prices/usage.ts';
import type { RequestEvent, Thread, TranscriptEvent } from '../../transcripts/events.ts';
import { count, type Fields, fields, list, parsed, text, time } from '../../transcripts/fields.ts';
import type { Reading, TranscriptReader } from '../../transcripts/reader.ts';
import { rowsOf, UNDATED, unknownType } from '../../transcripts/rows.ts';
import { configDir, locate } from './paths.ts';
import { Content } from './transcript-content.ts';
import { skimmer } from './transcript-skim.ts';

/** Rows that the host writes for itself. They hold neither usage nor anything that the model reads. */
const BOOKKEEPING =
  /^(?:summary|file-history-.*|queue-operation|.*mode|last-prompt|.*-title|agent-.*|bridge-session|pr-link|tag|api-request.*|tools-used|cost-state|atis-latch|worktree-state)$/;

/** What a resumed reading has to know. */
interface State {
  sideModel?: string;
  subscription?: boolean;
  project?: string;
}

export const reader: TranscriptReader = {
  locate: (env) => [join(configDir(env), 'projects')],
  hasSubscription(env) {
    if (env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN) return false;
    try {
      const { oauthAccount } = parsed(readFileSync(locate(env).state, 'utf8'));
      return text(fields(oauthAccount).billingType).includes('subscription');
    } catch {
      return false;
    }
  },
  endings: ['.jsonl', '.jsonl.record'],
  recognises: (head) =>
    /"(?:parentUuid|leafUuid|isSidechain)"\s*:|"type"\s*:\s*"(?:assistant|file-history-snapshot|queue-operation|api-request-route)"/.test(
      head,
    ) ||
    (/"type"\s*:\s*"user"/.test(head) && /"role"\s*:\s*"user"/.test(head)),
  read: (path, reading = {}) => new Transcript(path, reading).events(),
};

class Transcript {
  private readonly path: string;
  private readonly reading: Reading;
  private readonly state: State;
  private readonly content: Content | undefined;
  private thread: Thread | undefined;

  constructor(path: string, reading: Reading) {
    this.path = path;
    this.reading = reading;
    this.state = (reading.bookmark?.state as State | undefined) ?? {};
    if (reading.bookmark) reading.bookmark.state = this.state;
    this.content = reading.requestsOnly ? undefined : new Content();
  }

  *events(): Generator<TranscriptEvent> {
    for (const row of rowsOf(this.path, this.reading, skimmer())) for (const event of this.eventsOf(row)) yield event;
  }

  private eventsOf(row: Fields): TranscriptEvent[] {
    switch (row.type) {
      case 'assistant':
      case 'user':
        return this.message(row, this.threadOf(row));
      case 'progress': {
        // Some versions log a subagent's messages only here.
        const data = fields(row.data);
        if (data.message === undefined) return [];
        const agent = text(data.agentId) || text(row.parentToolUseID) || 'subagent';
        return this.message({ timestamp: row.timestamp, ...fields(data.message) }, this.threadOf(row, agent));
      }
      case 'attachment': {
        const attachment = fields(row.attachment);
        if (attachment.type === 'model_call') return this.sideCall(row, attachment);
        return this.content?.attachment(row, { thread: this.threadOf(row), at: time(row.timestamp) }) ?? [];
      }
      case 'system':
        return this.compaction(row);
      case 'api-request-route':
        this.state.subscription = /oauth|subscription|claudeai/i.test(text(row.credential));
        return [];
      case 'api-request-shape':
        return this.content?.shape(row, { thread: this.threadOf(row), at: time(row.timestamp) }) ?? [];
      default:
        if (!BOOKKEEPING.test(text(row.type))) this.reading.skip?.(unknownType(row.type));
        return [];
    }
  }

  private threadOf(row: Fields, subagent?: string): Thread {
    const session = text(row.sessionId) || basename(this.path, '.jsonl');
    const agent = subagent ?? (row.isSidechain === true ? text(row.agentId) || 'subagent' : undefined);
    // The agent may change folder later. The one it started in is the project.
    this.state.project ||= text(row.cwd);
    const { project } = this.state;
    const known = this.thread;
    if (known?.session === session && known.agent === agent && known.project === project) return known;
    this.thread = { host: 'claude', session, agent, project };
    return this.thread;
  }

  private message(row: Fields, thread: Thread): TranscriptEvent[] {
    const message = fields(row.message);
    if (message.model === '<synthetic>') return [];
    const id = text(message.id) || text(row.requestId) || text(row.uuid);
    const requests = row.type === 'assistant' ? this.request(row, thread, id, text(message.model), message.usage) : [];
    return this.content ? [...requests, ...this.content.message(row, { thread, at: time(row.timestamp) })] : requests;
  }

  /** Compaction and other calls beside the conversation take two rows: what was sent, then what came. */
  private sideCall(row: Fields, { sent, came }: Fields): RequestEvent[] {
    if (sent) this.state.sideModel = text(fields(sent).model);
    const { requestId, usage } = fields(came);
    const id = text(requestId) || text(row.uuid);
    const requests = this.request(row, this.threadOf(row), id, this.state.sideModel ?? '', usage);
    return requests.map((request) => ({ ...request, aside: true }));
  }

  private request(row: Fields, thread: Thread, id: string, model: string, logged: unknown): RequestEvent[] {
    if (typeof logged !== 'object' || logged === null) return [];
    const at = time(row.timestamp);
    if (at === 0) {
      this.reading.skip?.(UNDATED);
      return [];
    }
    const tokens = fields(logged);
    const lifetimes = fields(tokens.cache_creation);
    const cacheWrite1h = count(lifetimes.ephemeral_1h_input_tokens);
    const cacheWrite =
      count(tokens.cache_creation_input_tokens) || cacheWrite1h + count(lifetimes.ephemeral_5m_input_tokens);
    const usage = {
      input: count(tokens.input_tokens),
      cacheWrite,
      cacheWrite1h: Math.min(cacheWrite1h, cacheWrite),
      cacheRead: count(tokens.cache_read_input_tokens),
      output: count(tokens.output_tokens),
    };
    const { subscription } = this.state;
    const name = id || `${thread.session} ${at}`;
    // Every request has the same fields in the same order, which keeps the code that adds them up fast.
    return [
      {
        type: 'request',
        thread,
        at,
        id: name,
        copyOf: undefined,
        model: modelAt(model || 'unknown', tokens.speed),
        api: 'anthropic',
        tier: undefined,
        usage,
        subscription,
      },
    ];
  }

  private compaction(row: Fields): TranscriptEvent[] {
    if (!text(row.subtype).endsWith('compact_boundary')) return [];
    const calls = row.microcompactMetadata
      ? list(fields(row.microcompactMetadata).compactedToolIds).map(text)
      : undefined;
    return [{ type: 'compaction', thread: this.threadOf(row), at: time(row.timestamp), calls }];
  }
}
