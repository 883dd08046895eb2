import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { listIfPresent } from '../../files/read.ts';
import { Home } from '../../installation/home.ts';
import { connect, type Database } from '../../store/database.ts';
import type { RequestEvent, Thread, TranscriptEvent } from '../../transcripts/events.ts';
import { count, type Fields, fields, parsed, text, time } from '../../transcripts/fields.ts';
import type { Reading, TranscriptReader } from '../../transcripts/reader.ts';
import { UNDATED } from '../../transcripts/rows.ts';
import { callOf } from './calls.ts';

type Stamp = { thread: Thread; at: number };

export const reader: TranscriptReader = {
  isDatabase: true,
  locate(env) {
    const dir = join(env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode');
    // Each release channel but the stable one has a database of its own.
    const channels = listIfPresent(dir).filter((name) => /^opencode-.+\.db$/.test(name));
    const named = env.OPENCODE_DB ? [env.OPENCODE_DB] : [];
    return [...new Set(['opencode.db', ...channels, ...named].map((name) => resolve(dir, name)))];
  },
  endings: ['.db'],
  recognises: (head) => head.startsWith('SQLite format 3\0'),
  *read(path, reading = {}) {
    const db = connect(reading.home ?? Home.locate(), path, { readonly: true, fileMustExist: true });
    try {
      const tables = db.prepare("SELECT name FROM sqlite_master WHERE name IN ('session', 'message')").all();
      if (tables.length === 2) yield* eventsIn(db, reading);
    } finally {
      db.close();
    }
  },
};

function* eventsIn(db: Database, reading: Reading): Generator<TranscriptEvent> {
  const messages = db.prepare<[string], Fields>('SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id');
  const parts = reading.requestsOnly
    ? undefined
    : db.prepare<[string], string>('SELECT data FROM part WHERE message_id = ? ORDER BY id').pluck();
  const firstMade = new Map<string, string>();
  const sessions = db.prepare<[], Fields>(
    'SELECT id, parent_id, directory, time_created FROM session ORDER BY time_created',
  );
  for (const session of sessions.all()) {
    const id = text(session.id);
    if (reading.session !== undefined && reading.session !== id) continue;
    const parent = text(session.parent_id);
    const thread = {
      host: 'opencode',
      session: parent || id,
      agent: parent ? id : undefined,
      project: text(session.directory),
    };
    for (const row of messages.all(id)) {
      const message = parsed(text(row.data));
      if (message.role === undefined) reading.skip?.('a message that is not JSON');
      const stamp = { thread, at: time(fields(message.time).created) || time(row.time_created) };
      const request = requestOf(text(row.id), message, stamp);
      if (request?.at === 0) reading.skip?.(UNDATED);
      else if (request) {
        // A fork copies its parent's messages under new ids, with times from before its own start.
        const key = `${request.at} ${JSON.stringify(request.usage)}`;
        if (!firstMade.has(key)) firstMade.set(key, request.id);
        else if (request.at < time(session.time_created)) request.copyOf = firstMade.get(key);
        yield request;
      }
      if (message.summary === true) yield { type: 'compaction', ...stamp };
      for (const part of parts?.all(text(row.id)) ?? []) yield* contentOf(parsed(part), message, stamp);
    }
  }
}

function requestOf(id: string, message: Fields, stamp: Stamp): RequestEvent | undefined {
  const tokens = fields(message.tokens);
  const input = count(tokens.input);
  const cacheWrite = count(fields(tokens.cache).write);
  const cacheRead = count(fields(tokens.cache).read);
  const read = input + cacheWrite + cacheRead;
  // Versions differ on whether `output` holds the reasoning. The total tells.
  const holdsReasoning = count(tokens.total) === read + count(tokens.output);
  const output = count(tokens.output) + (holdsReasoning ? 0 : count(tokens.reasoning));
  if (message.role !== 'assistant' || read + output === 0) return undefined;
  return {
    type: 'request',
    ...stamp,
    id,
    model: text(message.modelID) || 'unknown',
    api: text(message.providerID) || 'unknown',
    usage: { input, cacheWrite, cacheWrite1h: 0, cacheRead, output },
    aside: message.summary === true,
  };
}

function* contentOf(part: Fields, message: Fields, stamp: Stamp): Generator<TranscriptEvent> {
  if (part.type === 'text') {
    const role = part.synthetic || message.summary === true ? 'host' : message.role === 'user' ? 'user' : 'assistant';
    yield { type: 'text', ...stamp, role, text: text(part.text) };
  }
  if (part.type !== 'tool') return;
  const name = text(part.tool);
  const state = fields(part.state);
  const input = fields(state.input);
  const call = callOf(text(part.callID), name, input);
  const server = call.kind === 'mcp' ? name.split('_')[0] : undefined;
  const skill = name === 'skill' ? call.subject : undefined;
  yield { type: 'call', ...stamp, call, input: JSON.stringify(input), server, skill };
  if (state.status !== 'completed' && state.status !== 'error') return;
  const delivered = text(state.output) || text(state.error);
  const threw = state.status === 'error';
  const result = { text: delivered, failed: threw || count(fields(state.metadata).exit) > 0 };
  const unreachable = threw ? 'the host lets no hook replace a failed call' : undefined;
  yield { type: 'result', ...stamp, call, result, delivered, unreachable };
}
