import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream/promises';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import type { ModelReply, Wire } from '../../../core/wires/wire.ts';
import { codingOf } from './body.ts';

/** A longer response, or a longer event of a stream, is relayed and not read. */
const MAX_READ_CHARACTERS = 32 * 1024 * 1024;

/** Reads usage from a copy of the response as it passes. It never holds the response up, and never rejects. */
export async function tap(response: IncomingMessage, wire: Wire): Promise<ModelReply> {
  const reply: ModelReply = {};
  const gather = (json: string): void => {
    // Nearly all events of a stream are text, and need no parsing.
    if (!json.includes('"usage')) return;
    try {
      wire.gather(reply, JSON.parse(json));
    } catch {
      // Whether that is an error is for the client to judge.
    }
  };
  let unread = 0;
  const events = createParser({
    onEvent({ data }) {
      unread = 0;
      gather(data);
    },
  });
  const characters = new StringDecoder('utf8');
  let whole = '';
  let isStream: boolean | undefined;
  const read = (chunk: Buffer): void => {
    if (unread > MAX_READ_CHARACTERS) return;
    const text = characters.write(chunk);
    unread += text.length;
    // Some upstreams give their stream no content type.
    if (text.trim() !== '') isStream ??= !/^\s*[[{]/.test(text);
    if (isStream) events.feed(text);
    else whole += text;
  };

  try {
    const decoder = codingOf(response.headers['content-encoding'])?.decoder();
    response.on('data', decoder ? (chunk) => decoder.write(chunk) : read);
    if (decoder) response.once('close', () => decoder.end());
    await finished(decoder?.on('data', read) ?? response);
  } catch {
    // What was read before the cut has been billed all the same.
  }
  if (unread <= MAX_READ_CHARACTERS) gather(whole);
  return reply;
}
