// The replies follow the usage types of the Anthropic and OpenAI SDKs.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { countRequests } from '../../engines/usage/sources/requests.ts';
import { totalsOf } from '../../engines/usage/stats/totals.ts';
import { listen } from '../harness/loopback.ts';
import { sendEvents } from '../harness/model/mock.ts';
import { scopeIn } from '../measure/scope.ts';
import { claude, START, scratchFolder } from '../measure/transcripts.ts';
import { Rig } from './rig.ts';

const OPUS = 'claude-opus-5-6';

/** Relays one request for each list of events. */
async function proxyState(host, path, body, ...answers) {
  const waiting = [...answers];
  const upstream = await listen((request, response) =>
    request.resume().on('end', () => sendEvents(response, waiting.shift())),
  );
  const rig = await Rig.start({ upstream: upstream.url, now: () => START });
  onTestFinished(async () => {
    await rig.dispose();
    upstream.close();
  });
  for (const _ of answers) {
    const before = rig.billed.length;
    const headers = { 'content-type': 'application/json', authorization: 'Bearer made-up' };
    await (await fetch(rig.url(host) + path, { method: 'POST', headers, body: JSON.stringify(body) })).text();
    await expect.poll(() => rig.billed.length).toBeGreaterThan(before);
  }
  const folder = { ...scratchFolder(), home: rig.home };
  const stats = async () => {
    const scope = await scopeIn(folder);
    return totalsOf(countRequests(scope).requests, scope.prices);
  };
  return { rig, stats, transcript: (rows) => folder.write(join('.claude/projects/a/a.jsonl'), rows) };
}

const streamed = (usage) => [
  {
    type: 'message_start',
    message: { id: 'msg_1', model: OPUS, usage: { input_tokens: 1, inference_geo: usage.inference_geo } },
  },
  { type: 'message_delta', usage: { ...usage, inference_geo: undefined } },
];
const toClaude = (...usages) =>
  proxyState('claude', '/v1/messages', { model: OPUS, messages: [] }, ...usages.map(streamed));

test('iterations, searches and a region count on the wire, and once beside the transcript', async () => {
  const usage = {
    input_tokens: 1000,
    output_tokens: 0,
    inference_geo: 'us',
    server_tool_use: { web_search_requests: 2 },
    iterations: [
      { type: 'compaction', input_tokens: 50_000 },
      { type: 'advisor_message', model: 'claude-fable-5-2', input_tokens: 20_000 },
      { type: 'message', input_tokens: 1000 },
    ],
  };
  const { rig, stats, transcript } = await toClaude(usage);
  const costUsd = expect.closeTo(1.1 * (0.204 + 0.16) + 0.02, 9);
  expect(rig.records.requests.spentSince(0)).toEqual(costUsd);
  const expected = { requests: 3, input: 71_000, webSearches: 2, costUsd };
  expect(await stats()).toMatchObject(expected);
  transcript([claude.row('assistant', { message: { id: 'msg_1', model: OPUS, usage } })]);
  expect(await stats()).toMatchObject(expected);
});

test('fast mode and a fallback that only the last event names', async () => {
  const fallback = { type: 'fallback_message', model: 'claude-sonnet-5-6', input_tokens: 1e6 };
  const { rig } = await toClaude({ input_tokens: 1e6, speed: 'fast' }, { input_tokens: 1e6, iterations: [fallback] });
  expect(rig.billed.map(({ cost_usd }) => cost_usd)).toEqual([8, 2]);
});

test('replies that share an id are matched with their own rows, and a total adds no call that the wire saw', async () => {
  const { stats, transcript } = await toClaude({ input_tokens: 1 }, { input_tokens: 20 }, { input_tokens: 300 });
  const total = { type: 'cost-state', sessionId: 's1', modelUsage: { [OPUS]: { inputTokens: 21 } } };
  transcript([...[1, 20].map((input) => claude.reply('msg_1', { model: OPUS, input, at: input })), total]);
  expect(await stats()).toMatchObject({ requests: 3, input: 321 });
});

test('OpenAI’s searches and service tier reach stats', async () => {
  const output = ['search', 'open_page'].map((type) => ({ type: 'web_search_call', action: { type } }));
  const response = {
    id: 'resp_1',
    model: 'gpt-6.3-astra',
    service_tier: 'priority',
    output,
    usage: { input_tokens: 1e5 },
  };
  const { stats } = await proxyState('codex', '/responses', { model: response.model, input: [] }, [
    { type: 'response.completed', response },
  ]);
  expect(await stats()).toMatchObject({ webSearches: 1, costUsd: 1.61 });
});
