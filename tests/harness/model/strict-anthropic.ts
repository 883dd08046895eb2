// A scripted model that turns down what Anthropic's API would, and counts tokens from the bytes that it receives.
// The rules are from platform.claude.com/docs/en/build-with-claude: `thinking/reference/tool-use`, `extended-thinking`
// and `preserved-thinking`. Their wording there differs from ours.
import { json } from 'node:stream/consumers';
import { bindsHistory } from '../../../core/wires/models.ts';
import { billMessages, Rejection } from '../../proxy/provider/anthropic.ts';
import { PrefixCache } from '../../proxy/provider/cache.ts';
import { listen } from '../loopback.ts';
import { anthropic } from './anthropic.ts';
import { sendEvents } from './mock.ts';

const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
const idsOf = (turn, type, key) => turn?.blocks.flatMap((block) => (block.type === type ? block[key] : [])) ?? [];

/** The API joins messages of one role that follow each other. */
function turnsOf({ messages }) {
  const turns = [];
  for (const message of messages.filter(({ role }) => role !== 'system')) {
    if (turns.at(-1)?.role !== message.role) turns.push({ role: message.role, blocks: [] });
    turns.at(-1).blocks.push(...blocksOf(message));
  }
  return turns;
}

function validate(body) {
  const turns = turnsOf(body);
  if (turns[0].role !== 'user' || turns.at(-1).role !== 'user') throw new Rejection('The user must be first and last.');
  const ids = turns.flatMap((turn) => idsOf(turn, 'tool_use', 'id'));
  if (new Set(ids).size < ids.length) throw new Rejection('tool_use ids must be unique.');
  for (const [at, turn] of turns.entries()) {
    if (turn.blocks.some(({ type, text }) => type === 'text' && !text.trim())) throw new Rejection('Empty text.');
    const calls = idsOf(turns[at - 1], 'tool_use', 'id');
    const answers = idsOf({ blocks: turn.blocks.slice(0, calls.length) }, 'tool_result', 'tool_use_id');
    if (calls.sort().join() !== answers.sort().join())
      throw new Rejection('Results must come first after their calls.');
  }
  const loopStart = turns.findLastIndex((turn) => turn.role === 'user' && turn.blocks[0].type !== 'tool_result') + 1;
  if (body.thinking?.type === 'enabled' && turns[loopStart] && turns[loopStart].blocks[0].type !== 'thinking') {
    throw new Rejection('With a thinking budget, the turn under way must start with a thinking block.');
  }
}

/**
 * A step is `{ text }`, `{ tool, input }` or `{ calls }`, with `thinkingBytes` to fill the context, or a function of the
 * turn. `fails(body)` may return the `{ status, message }` with which to turn a request down. The host's requests for a summary are
 * answered outside the script, and counted in `summaries`.
 */
export async function startStrictModel(script, { fails } = {}) {
  const model = { script, turns: [], errors: [], summaries: [], failures: 0 };
  const cache = new PrefixCache();
  let number = 0;
  const { url, close } = await listen(async (request, response) => {
    const refuse = (status, message) => {
      const error = { type: status === 400 ? 'invalid_request_error' : 'overloaded_error', message };
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ type: 'error', error }));
    };
    try {
      const body = request.method === 'POST' ? await json(request) : {};
      if (!anthropic.isTurn(request, body)) return anthropic.answerAside(request, body, response);
      const failure = fails?.(body);
      if (failure) {
        model.failures++;
        return refuse(failure.status, failure.message ?? 'The test turns this request down.');
      }
      validate(body);
      const prompt = {
        ...body,
        tools: body.tools.filter((tool) => !tool.defer_loading),
        system: body.system.filter(({ text }) => !text.startsWith('x-anthropic-billing-header')),
      };
      // The host keeps its last answer after a summary, thinking and all, and the real API must be taking that.
      const binds = bindsHistory(body.model) && model.summaries.length === 0;
      const bill = billMessages(prompt, request.headers, { cache, now: Date.now(), bytesPerToken: 2.2, binds });
      const turn = { body, headers: request.headers, results: anthropic.resultsIn(body), usage: bill.usage };
      const wantsSummary = turnsOf(body)
        .at(-1)
        .blocks.some(({ text }) => text?.includes('TEXT ONLY'));
      (wantsSummary ? model.summaries : model.turns).push(turn);
      const step = wantsSummary ? { text: '<summary>All is well.</summary>' } : (script.shift() ?? { text: 'Done.' });
      sendEvents(response, eventsOf(typeof step === 'function' ? await step(turn) : step, body, bill, ++number));
    } catch (error) {
      model.errors.push(error);
      refuse(400, error.message);
    }
  });
  return Object.assign(model, { url, close });
}

function eventsOf(step, { model }, { usage, signature }, number) {
  const { text, tool, thinkingBytes = 3, calls = tool ? [step] : [] } = step;
  const thinking = 'hm '.repeat(thinkingBytes / 3);
  const blocks = [
    [
      { type: 'thinking', thinking: '', signature: '' },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ],
    ...(text
      ? [
          [
            { type: 'text', text: '' },
            { type: 'text_delta', text },
          ],
        ]
      : []),
    ...calls.map(({ tool: name, input }, at) => [
      { type: 'tool_use', id: `toolu_${number}_${at}`, name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]),
  ];
  const message = { id: `msg_${number}`, type: 'message', role: 'assistant', model, content: [] };
  return [
    { type: 'message_start', message: { ...message, usage: { ...usage, output_tokens: 1 } } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    {
      type: 'message_delta',
      delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: Math.ceil(thinking.length / 2.2) },
    },
    { type: 'message_stop' },
  ];
}
