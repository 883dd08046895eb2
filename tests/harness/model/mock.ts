import { text } from 'node:stream/consumers';
import { listen } from '../loopback.ts';

/**
 * A scripted model on loopback. `wire` speaks one provider's API.
 *
 * Each step of `script` answers one turn: `{ tool, input }` calls a tool and `{ text }` ends the turn. A step may be
 * an async function of the turn, which holds the request's `body` and the tool `results` in it so far.
 * A step's `inputTokens` is the usage to report, which is what makes a host compact.
 */
export async function startModel(wire, script) {
  const turns = [];
  const errors = [];
  const { url, close } = await listen(async (request, response) => {
    try {
      const raw = await text(request);
      const body = raw ? JSON.parse(raw) : {};
      if (!wire.isTurn(request, body)) return wire.answerAside(request, body, response);
      const turn = { body, headers: request.headers, results: wire.resultsIn(body) };
      const step = script[turns.length] ?? { text: 'Done.' };
      turns.push(turn);
      wire.answer(body, response, typeof step === 'function' ? await step(turn) : step, turns.length);
    } catch (error) {
      errors.push(error);
      response.writeHead(400).end();
    }
  });
  return { url, close, turns, errors };
}

export function sendEvents(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}
