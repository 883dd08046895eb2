import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { decodeText, readIfPresent } from '../../files/read.ts';
import type { Thread, TranscriptEvent } from '../../transcripts/events.ts';
import { count, type Fields, fields, list, text, textOf, time } from '../../transcripts/fields.ts';
import { MAX_LINE_BYTES } from '../../transcripts/lines.ts';
import type { Reading, TranscriptReader } from '../../transcripts/reader.ts';
import { rowsOf, UNDATED, unknownType } from '../../transcripts/rows.ts';
import { callOf } from './calls.ts';
import { configDir } from './paths.ts';

const NOTICES = new Set(['info', 'warning', 'error']);
/** A message of the host's own, or hooks' context before what the user typed. */
const FROM_THE_HOST = /^<(?:session_context|state_snapshot)>.*|^<hook_context>.*<\/hook_context>\s*/s;
const SHELL_FRAME = /^(?:<untrusted_context>\n)?Output: (.*?)(?:\n(?:Exit Code|Process Group PGID): .*)?$/s;

export const reader: TranscriptReader = {
  locate: (env) => [join(configDir(env), 'tmp')],
  endings: ['.jsonl', '.json'],
  recognises: (head) => /^\s*\{[^{]*"projectHash"\s*:/.test(head),
  read: (path, reading = {}) => new Chat(path, reading).events(),
};

/** Chats are in `<project>/chats/`, and a file beside that folder names the project's path. */
function projectOf(path: string): string {
  const at = path.lastIndexOf(`${sep}chats${sep}`);
  const folder = at === -1 ? dirname(path) : path.slice(0, at);
  return readIfPresent(join(folder, '.project_root'))?.toString().trim() || basename(folder);
}

class Chat {
  private readonly path: string;
  private readonly reading: Reading;
  private thread: Thread;
  /** A message is written again each time that it changes. */
  private readonly told = new Set<string>();

  constructor(path: string, reading: Reading) {
    this.path = path;
    this.reading = reading;
    const resumed = reading.bookmark?.state as Thread | undefined;
    this.thread = resumed ?? { host: 'gemini', session: basename(path), project: projectOf(path) };
  }

  *events(): Generator<TranscriptEvent> {
    for (const row of this.path.endsWith('.json') ? [this.document()] : rowsOf(this.path, this.reading)) {
      if (row.projectHash !== undefined) this.start(row);
      const isMessage = row.type !== undefined;
      const messages = isMessage ? [row] : list(row.messages ?? fields(row.$set).messages);
      for (const message of messages) yield* this.message(fields(message));
    }
  }

  /** Older versions keep a chat as one JSON document. */
  private document(): Fields {
    if (statSync(this.path).size > MAX_LINE_BYTES)
      throw new Error(`a JSON document over ${MAX_LINE_BYTES / 2 ** 20} MiB`);
    return fields(JSON.parse(decodeText(readFileSync(this.path))));
  }

  private start(header: Fields): void {
    const id = text(header.sessionId) || this.thread.session;
    const folder = basename(dirname(this.path));
    // A subagent's chat is in a folder that is named after its session.
    const place =
      header.kind === 'subagent' ? { session: folder === 'chats' ? id : folder, agent: id } : { session: id };
    this.thread = { ...this.thread, ...place };
    if (this.reading.bookmark) this.reading.bookmark.state = this.thread;
  }

  private isNew(key: string): boolean {
    return this.told.size < this.told.add(key).size;
  }

  private *message(row: Fields): Generator<TranscriptEvent> {
    if (row.type !== 'user' && row.type !== 'gemini') {
      if (!NOTICES.has(text(row.type))) this.reading.skip?.(unknownType(row.type));
      return;
    }
    const stamp = { thread: this.thread, at: time(row.timestamp) };
    const id = `${this.thread.session}:${text(row.id) || stamp.at}`;
    if (row.tokens && stamp.at === 0) this.reading.skip?.(UNDATED);
    else if (row.tokens) {
      const { input, cached, tool, output, thoughts } = fields(row.tokens);
      const cacheRead = Math.min(count(cached), count(input));
      const written = count(output) + count(thoughts);
      const usage = {
        input: count(input) - cacheRead + count(tool),
        cacheWrite: 0,
        cacheWrite1h: 0,
        cacheRead,
        output: written,
      };
      yield { type: 'request', ...stamp, id, model: text(row.model) || 'unknown', api: 'google', usage };
    }
    if (this.reading.requestsOnly) return;
    const words = textOf(row.content);
    if (words && this.isNew(id)) {
      const added = row.type === 'user' ? (FROM_THE_HOST.exec(words)?.[0] ?? '') : '';
      if (added) yield { type: 'text', ...stamp, role: 'host', text: added };
      const role = row.type === 'gemini' ? 'assistant' : 'user';
      if (added !== words) yield { type: 'text', ...stamp, role, text: words.slice(added.length) };
    }
    for (const call of list(row.toolCalls)) yield* this.call(fields(call), stamp);
  }

  private *call(row: Fields, stamp: { thread: Thread; at: number }): Generator<TranscriptEvent> {
    const name = text(row.name);
    const args = fields(row.args);
    const server = /^mcp_([^_]+)_/.exec(name)?.[1];
    const call = callOf(text(row.id), name, args);
    const skill = name === 'activate_skill' ? call.subject : undefined;
    if (this.isNew(`call ${call.id}`))
      yield { type: 'call', ...stamp, call, input: JSON.stringify(args), server, skill };
    if (!row.result || !this.isNew(`result ${call.id}`)) return;
    const response = fields(fields(fields(list(row.result)[0]).functionResponse).response);
    const delivered = text(response.output) || text(response.error);
    const failed = row.status === 'error' || (call.kind === 'shell' && /\nExit Code: -?[1-9]/.test(delivered));
    const output = call.kind === 'shell' ? SHELL_FRAME.exec(delivered)?.[1] : undefined;
    yield { type: 'result', ...stamp, call, result: { text: output ?? delivered, failed }, delivered };
  }
}
