// The scripted model's wires, with the billing mock's rules behind them: its usage, its window and its bound reasoning.
import { anthropic } from '../../harness/model/anthropic.ts';
import { sendEvents } from '../../harness/model/mock.ts';
import { itemFor, responses } from '../../harness/model/responses.ts';
import { billMessages, Rejection } from './anthropic.ts';
import { billOpenAi, responseOf } from './openai.ts';

const asksForSummary = ({ messages = [] }) =>
  /<summary>.*TEXT ONLY|TEXT ONLY.*<summary>/.test(JSON.stringify(messages.at(-1)));

/** `provider.summaries` counts the host's compactions, which take no step of the script. With `thinks`, each answer starts with signed thinking. */
export function billedMessages(provider, { thinks = false } = {}) {
  const answer = (body, response, step, number) => {
    try {
      const { usage, signature } = billMessages(
        { ...body, tools: body.tools.filter((tool) => !tool.defer_loading) },
        {},
        provider,
      );
      anthropic.answer(body, response, { ...step, usage, ...(thinks && { signature }) }, number);
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      provider.rejected.push(error.message);
      response.writeHead(400, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message: error.message } }));
    }
  };
  provider.summaries = 0;
  return {
    ...anthropic,
    isTurn: (request, body) => anthropic.isTurn(request, body) && !asksForSummary(body),
    answer,
    answerAside(request, body, response) {
      if (!asksForSummary(body)) return anthropic.answerAside(request, body, response);
      provider.summaries++;
      answer(
        body,
        response,
        { text: '<summary>Some numbers were printed.</summary>' },
        `summary_${provider.summaries}`,
      );
    },
  };
}

/** Each answer starts with reasoning. `provider.dropped` gathers the ids of what was dropped. */
export function billedResponses(provider) {
  provider.dropped = new Set();
  return {
    ...responses,
    answer(body, response, step, number) {
      const bill = billOpenAi(body, provider);
      for (const id of bill.dropped) provider.dropped.add(id);
      const { output, usage, ...rest } = responseOf(`resp_${number}`, body, bill, provider.outputTokens);
      const total_tokens = usage.input_tokens + usage.output_tokens;
      sendEvents(response, [
        { type: 'response.created', response: { id: rest.id } },
        ...[...output, itemFor(step, number)].map((item, output_index) => ({
          type: 'response.output_item.done',
          output_index,
          item,
        })),
        { type: 'response.completed', response: { ...rest, usage: { ...usage, total_tokens } } },
      ]);
    },
  };
}
