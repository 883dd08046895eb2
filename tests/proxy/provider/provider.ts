import { buffer } from 'node:stream/consumers';
import { gunzipSync, zstdDecompressSync } from 'node:zlib';
import { listen } from '../../harness/loopback.ts';
import { billMessages, messageEvents, messageOf, Rejection } from './anthropic.ts';
import { PrefixCache } from './cache.ts';
import { billOpenAi, completionEvents, completionOf, responseEvents, responseOf } from './openai.ts';

const DECODERS = { gzip: gunzipSync, zstd: zstdDecompressSync };

/** The billing mock. Its fields may be changed between requests. `last` is the latest request that it answered. */
export class Provider {
  cache = new PrefixCache();
  now = Date.UTC(2026, 10, 2, 12);
  bytesPerToken = 3;
  outputTokens = 50;
  /** Whether it answers 400 to a changed history under signed thinking. */
  binds = true;
  /** Whether it drops OpenAI's reasoning after a changed prefix. */
  dropsReasoning = false;
  windowTokens = Number.POSITIVE_INFINITY;
  answered = 0;
  rejected = [];
  last;

  answer(path, body, headers) {
    const id = `resp_${this.answered + 1}`;
    const isMessages = path.endsWith('/messages');
    const bill = isMessages ? billMessages(body, headers, this) : billOpenAi(body, this);
    const [form, eventsOf] = isMessages
      ? [messageOf, messageEvents]
      : path.includes('/responses')
        ? [responseOf, responseEvents]
        : [completionOf, completionEvents];
    const whole = form(id, body, bill, this.outputTokens);
    this.answered++;
    this.last = { body, headers, blocks: bill.blocks, dropped: bill.dropped, usage: whole.usage };
    return { whole, events: eventsOf(whole) };
  }

  async listen() {
    const { url, close } = await listen(async (request, response) => {
      const raw = await buffer(request);
      try {
        const body = JSON.parse(DECODERS[request.headers['content-encoding']]?.(raw) ?? raw);
        const { whole, events } = this.answer(request.url.split('?')[0], body, request.headers);
        this.last.raw = raw;
        response.writeHead(200, { 'content-type': body.stream ? 'text/event-stream' : 'application/json' });
        const frame = (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
        response.end(body.stream ? events.map(frame).join('') : JSON.stringify(whole));
      } catch (error) {
        this.rejected.push(error.message);
        response.writeHead(error instanceof Rejection ? 400 : 500, { 'content-type': 'application/json' });
        response.end(
          JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message: error.message } }),
        );
      }
    });
    return Object.assign(this, { url, close });
  }
}
