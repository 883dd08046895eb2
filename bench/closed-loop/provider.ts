// The provider of one played conversation: the agent's answers, billed by the mock that the proxy's tests use.
import { json } from 'node:stream/consumers';
import { Prices } from '../../core/prices/prices.ts';
import { bindsHistory } from '../../core/wires/models.ts';
import { sendEvents } from '../../tests/harness/model/mock.ts';
import { billMessages, Rejection } from '../../tests/proxy/provider/anthropic.ts';
import { PrefixCache } from '../../tests/proxy/provider/cache.ts';
import { stringsOf } from '../quotes.ts';
import { BYTES_PER_TOKEN, filler } from './agent.ts';

const SUMMARY_TOKENS = 6000;
const prices = new Prices();

/** The host's prompt for a summary follows the last message, and has these words. */
function asksForSummary({ messages }) {
  const said = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const texts = said.flatMap(({ content }) =>
    typeof content === 'string' ? content : content.map(({ text }) => text),
  );
  return texts.some((text) => text?.includes('<summary>') && text.includes('TEXT ONLY') && !text.startsWith('> '));
}

export class Provider {
  totals = { costUsd: 0, requests: 0, summaries: 0, peakTokens: 0 };
  faults = [];
  cache = new PrefixCache();
  /** The signatures given out so far, and those from before the host's latest summary. */
  signed = [];
  summarised = new Set();

  constructor(agent, clock) {
    Object.assign(this, { agent, clock });
  }

  async serve(request, response) {
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    try {
      if (request.method !== 'POST') return send(200, {});
      const body = await json(request);
      if (!request.url.split('?')[0].endsWith('/messages')) return send(200, { input_tokens: 1 });
      sendEvents(response, this.answer(body, request.headers));
    } catch (error) {
      this.faults.push(error instanceof Rejection ? `The provider refused a request: ${error.message}` : error.stack);
      send(400, { type: 'error', error: { type: 'invalid_request_error', message: error.message } });
    }
  }

  answer(body, headers) {
    const { agent, clock, totals, cache } = this;
    const terms = { cache, now: clock.now, bytesPerToken: BYTES_PER_TOKEN, binds: bindsHistory(body.model) };
    const bill = billMessages(this.asRead(body), headers, terms);
    const { thinking, content, output } = this.moveFor(body, bill.blocks);
    const usage = { ...bill.usage, output_tokens: output };
    this.charge(body.model, usage);
    this.signed.push(bill.signature);
    if (content.some(({ type }) => type === 'tool_use')) clock.reach(agent.step.at);
    const blocks = [{ type: 'thinking', thinking, signature: bill.signature }, ...content];
    const message = { id: `msg_${agent.name}_${totals.requests}`, model: body.model, usage };
    return eventsOf(message, blocks, bill.context_management);
  }

  moveFor(body, blocks) {
    const say = (text, output) => ({ thinking: '', content: [{ type: 'text', text }], output });
    if (!body.tools?.length) return say('Aside.', 5);
    if (!asksForSummary(body)) return this.agent.answer(blocks);
    this.totals.summaries += 1;
    this.summarised = new Set(this.signed);
    return say(`<summary>${filler(SUMMARY_TOKENS)}</summary>`, SUMMARY_TOKENS);
  }

  /**
   * Deferred tools and the host's billing line are no part of the prompt. The host keeps its last answer after a summary,
   * so the provider must take that answer's thinking although what stands before it has changed.
   */
  asRead({ tools = [], system = [], messages, ...rest }) {
    const unsigned = (block) => (this.summarised.has(block.signature) ? { type: 'text', text: block.thinking } : block);
    return {
      ...rest,
      tools: tools.filter((tool) => !tool.defer_loading),
      system: [system].flat().filter((block) => !stringsOf(block.text).startsWith('x-anthropic-billing-header')),
      messages: messages.map(({ role, content }) => ({
        role,
        content: typeof content === 'string' ? content : content.map(unsigned),
      })),
    };
  }

  charge(model, billed) {
    const usage = {
      input: billed.input_tokens,
      cacheWrite: billed.cache_creation_input_tokens,
      cacheWrite1h: billed.cache_creation.ephemeral_1h_input_tokens,
      cacheRead: billed.cache_read_input_tokens,
      output: billed.output_tokens,
    };
    const costUsd = prices.costOf({ model, api: 'anthropic', at: Date.now(), usage });
    if (costUsd === undefined) throw new Error(`${model} has no price.`);
    const { totals } = this;
    totals.costUsd += costUsd;
    totals.requests += 1;
    totals.peakTokens = Math.max(totals.peakTokens, usage.input + usage.cacheWrite + usage.cacheRead);
  }
}

/** A message as the Messages API streams it. */
function eventsOf({ usage, ...message }, blocks, context_management) {
  const streamed = (block) =>
    ({
      thinking: [
        { ...block, thinking: '', signature: '' },
        { type: 'thinking_delta', thinking: block.thinking },
        { type: 'signature_delta', signature: block.signature },
      ],
      text: [
        { ...block, text: '' },
        { type: 'text_delta', text: block.text },
      ],
      tool_use: [
        { ...block, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
      ],
    })[block.type];
  const stop_reason = blocks.at(-1).type === 'tool_use' ? 'tool_use' : 'end_turn';
  return [
    { type: 'message_start', message: { ...message, type: 'message', role: 'assistant', content: [], usage } },
    ...blocks
      .map(streamed)
      .flatMap(([content_block, ...deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
    { type: 'message_delta', delta: { stop_reason }, usage, context_management },
    { type: 'message_stop' },
  ];
}
