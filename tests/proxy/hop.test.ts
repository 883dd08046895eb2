import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { call, challenge, sendOrder } from '../../packs/proxy/daemon/client.ts';
import { stopDaemon } from '../../packs/proxy/daemon/control.ts';
import { MAX_BODY_BYTES } from '../../packs/proxy/forward/body.ts';
import { listen } from '../harness/loopback.ts';
import { stage, UNBOUND } from './agent.ts';
import { Rig } from './rig.ts';

const KEY = 'sk-ant-made-up-and-secret';
const hello = { model: 'claude-sonnet-4-5', max_tokens: 9, messages: [{ role: 'user', content: 'Hello.' }] };
const USAGE_EVENT = 'data: {"type":"message_start","message":{"id":"msg_1","usage":{"input_tokens":7}}}\n\n';

async function before(handler, { base = '', ...options } = {}) {
  const upstream = await listen(handler);
  const rig = await Rig.start({ upstream: upstream.url + base, ...options });
  onTestFinished(async () => {
    upstream.close();
    await rig.dispose();
  });
  return { rig, upstream };
}

/** Node's own client, which neither decodes a body nor tidies a path. */
async function send(url, { body = JSON.stringify(hello), method = 'POST', ...options } = {}) {
  const outgoing = request(url, { method, agent: false, ...options });
  if (body instanceof Readable) body.pipe(outgoing);
  else outgoing.end(body);
  return (await once(outgoing, 'response'))[0];
}

describe('the official SDKs', () => {
  test.each([true, false])('get their answers, and each bill is recorded once (stream: %s)', async (stream) => {
    const { rig, provider } = await stage();
    const anthropic = new Anthropic({ baseURL: rig.url(), apiKey: KEY }).messages;
    const openai = new OpenAI({ baseURL: rig.url('codex'), apiKey: KEY });
    const [chat, input] = [
      { model: 'gpt-5.5', messages: hello.messages },
      { model: 'gpt-5.5', input: 'Hello. '.repeat(900) },
    ];
    const message = await (stream ? anthropic.stream(hello).finalMessage() : anthropic.create(hello));
    const completion = await (stream
      ? openai.chat.completions.stream(chat).finalChatCompletion()
      : openai.chat.completions.create(chat));
    await openai.responses.create(input);
    const response = await (stream ? openai.responses.stream(input).finalResponse() : openai.responses.create(input));

    expect(provider.last.headers.authorization).toBe(`Bearer ${KEY}`);
    expect(response.usage.input_tokens_details.cached_tokens).toBeGreaterThan(2000);
    expect(rig.billed).toMatchObject([
      { id: message.id, api: 'anthropic', input: message.usage.input_tokens, output: 50 },
      { id: completion.id, api: 'openai', input: completion.usage.prompt_tokens, output: 50 },
      { cache_read: 0 },
      { id: response.id, host: 'codex', input: 0, cache_read: response.usage.input_tokens },
    ]);
    const files = readdirSync(rig.root, { recursive: true }).map((name) => join(rig.root, name));
    expect(files.filter((file) => statSync(file).isFile() && readFileSync(file).includes(KEY))).toEqual([]);
  });

  test('see an unreachable upstream as a 502 in their own format', async () => {
    const { rig, upstream } = await before(() => {});
    upstream.close();
    const options = { apiKey: KEY, maxRetries: 0 };
    const message = expect.stringContaining('could not be reached');
    await expect(new Anthropic({ ...options, baseURL: rig.url() }).messages.create(hello)).rejects.toMatchObject({
      status: 502,
      error: { type: 'error', error: { type: 'api_error', message } },
    });
    await expect(new OpenAI({ ...options, baseURL: rig.url('codex') }).responses.create({})).rejects.toMatchObject({
      status: 502,
      type: 'server_error',
      message,
    });
  });
});

test.each([
  ['odd but valid JSON', '/v1/messages', '{ "model":"m",\n"messages":[], "n": 12345678901234567890.0, "2":"\\u00e9" }'],
  ['malformed JSON', '/v1/messages', '{"model": "m", "messages": [{'],
  ['nesting without end', '/v1/messages', '['.repeat(200_000)],
  ['bytes that are no text', '/v1/responses', Buffer.from([0xff, 0xfe, 0, 0x22])],
  ['an unknown path', '/v1/files', 'anything'],
])('%s arrives byte for byte, and the answer comes back whole', async (_name, path, body) => {
  const seen = {};
  const answerHeaders = ['Retry-After', '7', 'Set-Cookie', 'a=1', 'Set-Cookie', 'b=2', 'x-should-retry', 'true'];
  const { rig, upstream } = await before(
    async (incoming, response) => {
      Object.assign(seen, { url: incoming.url, headers: incoming.headers, body: await buffer(incoming) });
      response.writeHead(429, answerHeaders).end('Slow down.');
    },
    { base: '/gateway/?tenant=1' },
  );
  const headers = { 'X-Api-Key': KEY, 'x-custom': 'kept', connection: 'close, x-hop', 'x-hop': 'dropped' };
  const response = await send(`${rig.url()}${path}?beta=true`, { body, headers });

  expect(seen.body.equals(Buffer.from(body))).toBe(true);
  expect(seen.url).toBe(`/gateway${path}?tenant=1&beta=true`);
  const own = {
    host: new URL(upstream.url).host,
    connection: 'keep-alive',
    'content-length': String(seen.body.length),
  };
  expect(seen.headers).toEqual({ ...own, 'x-api-key': KEY, 'x-custom': 'kept' });
  expect([response.statusCode, await text(response)]).toEqual([429, 'Slow down.']);
  expect(response.rawHeaders.slice(0, 8)).toEqual(answerHeaders);
});

describe.each([
  ['gzip', gzipSync],
  ['zstd', zstdCompressSync],
])('%s', (encoding, compress) => {
  test('a request passes compressed as it came, and an edited one is compressed again', async () => {
    const { provider, agent, rig } = await stage({ binds: false });
    const one = agent(UNBOUND);
    await one.task(8);
    const body = compress(one.body);
    const headers = { 'content-encoding': encoding, 'x-claude-code-session-id': one.session };
    await text(await send(`${rig.url()}/v1/messages`, { body, headers }));
    expect(provider.last.raw.equals(body)).toBe(true);
    provider.now += 3_600_000;
    await text(await send(`${rig.url()}/v1/messages`, { body, headers }));
    expect(JSON.stringify(provider.last.body)).toContain('[toolkit: left out old result');
    expect(provider.last.headers['content-encoding']).toBe(encoding);
  });

  test('an answer is relayed compressed, and its usage is read', async () => {
    const body = compress(
      '{"responseId":"g1","modelVersion":"gemini-2.5-pro","usageMetadata":{"promptTokenCount":30,"cachedContentTokenCount":10,"candidatesTokenCount":2,"thoughtsTokenCount":3}}',
    );
    const { rig } = await before((_request, response) =>
      response.writeHead(200, { 'content-encoding': encoding }).end(body),
    );
    const response = await send(`${rig.url()}/v1beta/models/gemini-2.5-pro:generateContent`);
    expect((await buffer(response)).equals(body)).toBe(true);
    await vi.waitFor(
      () => expect(rig.billed).toMatchObject([{ api: 'google', input: 20, cache_read: 10, output: 5 }]),
      30_000,
    );
  });
});

describe('the bill', () => {
  const events = (...data) => data.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
  const usage = { input_tokens: 100_000, output_tokens: 0 };

  async function billFor(path, request, answer, config) {
    const { rig } = await before((_request, response) => response.end(answer), {
      config,
      now: () => Date.UTC(2026, 10),
    });
    const response = await send(rig.url() + path, { body: JSON.stringify(request) });
    await text(response);
    return { status: response.statusCode, warning: response.headers['x-toolkit-warning'], ...rig.billed[0] };
  }

  test('is at the service tier that was given, and is reserved at the one that was asked for', async () => {
    const request = (service_tier) => ({ model: 'gpt-5.5', input: 'Go.', service_tier });
    const answer = (tier) =>
      events({ response: { ...request('auto'), usage: null } }, { response: { ...request(tier), usage } });
    const [standard, priority] = [
      await billFor('/responses', request('priority'), answer('default')),
      await billFor('/responses', request('priority'), answer('priority')),
    ];
    expect(priority.cost_usd / standard.cost_usd).toBeCloseTo(2.5);
    const limit = 'proxy.spend = { day_usd = 0.1, action = "refuse" }';
    expect((await billFor('/responses', request(), answer(), limit)).status).toBe(200);
    expect((await billFor('/responses', request('priority'), answer(), limit)).status).toBe(402);
  });

  test('of fast mode is unpriced until the user prices it', async () => {
    const exchange = [
      '/v1/messages',
      { ...hello, speed: 'fast' },
      events({ message: { ...hello, usage: { ...usage, speed: 'fast' } } }),
    ];
    expect(await billFor(...exchange, 'proxy.spend.day_usd = 9')).toMatchObject({
      cost_usd: null,
      warning: expect.stringContaining(`${hello.model}[fast] has no known price`),
    });
    expect((await billFor(...exchange, `prices."${hello.model}[fast]" = { input = 20, output = 1 }`)).cost_usd).toBe(2);
  });
});

describe('a stream', () => {
  async function opened() {
    let source = null;
    const { rig } = await before((_request, response) => {
      source = response.writeHead(200, { 'content-type': 'text/event-stream' });
      source.write(USAGE_EVENT);
    });
    const response = await send(`${rig.url()}/v1/messages`);
    await once(response, 'readable');
    expect(response.read().toString()).toBe(USAGE_EVENT);
    return { rig, source, response };
  }

  test('is relayed as it arrives, and cancelled upstream when the client leaves', async () => {
    const { rig, source, response } = await opened();
    response.destroy();
    await once(source, 'close');
    await vi.waitFor(() => expect(rig.billed).toMatchObject([{ id: 'msg_1', input: 7 }]), 30_000);
  });

  test('that is cut stays visibly cut', async () => {
    const { source, response } = await opened();
    source.destroy();
    await expect(text(response)).rejects.toThrow('aborted');
  });

  test('holds the upstream back while the client does not read', async () => {
    const { source, response } = await opened();
    const chunk = `data: ${'x'.repeat(65_000)}\n\n`;
    let written = 0;
    // Without back-pressure the upstream would never be left waiting, and would reach the limit.
    while (written < 100e6) {
      written += chunk.length;
      if (!source.write(chunk) && !(await Promise.race([once(source, 'drain'), sleep(500, false)]))) break;
    }
    expect(written).toBeLessThan(100e6);
    source.end();
    expect((await buffer(response)).length).toBe(written);
  });

  test('outlives a handover, while the port is free at once', async () => {
    const { rig, source, response } = await opened();
    await sendOrder(rig.proxyState, await challenge(rig.proxyState), 'yield');
    expect(await challenge(rig.proxyState)).toEqual({ is: 'nobody' });
    source.end('data: last\n\n');
    expect(await text(response)).toBe('data: last\n\n');
    await rig.server.ended;
  });
});

test('a client that leaves before the answer cancels the request', async () => {
  const { rig, upstream } = await before(() => {});
  const outgoing = request(`${rig.url()}/v1/messages`, { method: 'POST', agent: false }).on('error', () => {});
  outgoing.end('{}');
  const [, response] = await once(upstream.server, 'request');
  outgoing.destroy();
  await once(response, 'close');
  expect(response.writableEnded).toBe(false);
});

test('a body over the limit gets a 413, and reaches no upstream', async () => {
  const handler = vi.fn();
  const { rig } = await before(handler);
  const body = Readable.from(Array(MAX_BODY_BYTES / 2 ** 20 + 1).fill(Buffer.alloc(2 ** 20, ' ')));
  const response = await send(`${rig.url()}/v1/messages`, { body });
  expect([response.statusCode, JSON.parse(await text(response)).error.type]).toEqual([413, 'request_too_large']);
  expect(handler).not.toHaveBeenCalled();
});

test('a WebSocket is tunnelled, except where its client would fall back to HTTP', async () => {
  const { rig, upstream } = await before(() => {});
  upstream.server.on('upgrade', (incoming, socket) => {
    socket.write(
      `HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n${incoming.headers.authorization} `,
    );
    socket.pipe(socket);
  });
  const open = (path) =>
    request(rig.url('codex') + path, {
      agent: false,
      headers: { connection: 'Upgrade', upgrade: 'websocket', authorization: 'key' },
    }).end();
  const echoed = async (path) => {
    const [, socket, first] = await once(open(path), 'upgrade');
    return first + (await text(socket.end('ping')));
  };
  expect(await echoed('/realtime')).toBe('key ping');
  expect((await once(open('/responses'), 'response'))[0].statusCode).toBe(426);
  writeFileSync(rig.home.offSwitch, '');
  expect((await once(open('/responses'), 'response'))[0].statusCode).toBe(426);
});

describe('the gate', () => {
  test('turns away web pages, wrong tokens and a choice of upstream', async () => {
    const handler = vi.fn();
    const { rig, upstream } = await before(handler);
    const { origin, pathname } = new URL(rig.url());
    const attempts = [
      { headers: { origin: 'http://127.0.0.1:1' } },
      { headers: { 'sec-fetch-site': 'cross-site' } },
      { headers: { host: 'rebound.invalid' } },
      { path: '/v1/messages' },
      { path: `/toolkit/${'0'.repeat(32)}/claude/v1/messages` },
      { path: `${pathname}x/v1/messages` },
      { path: `${pathname}/%2e%2e/admin` },
      { path: `${upstream.url}${pathname}/v1/messages` },
      { path: '/toolkit-control/stop' },
    ];
    for (const attempt of attempts) {
      const response = await send(origin, { path: `${pathname}/v1/messages`, ...attempt });
      expect([attempt, response.resume().statusCode]).toEqual([attempt, 403]);
    }
    expect(handler).not.toHaveBeenCalled();
    expect((await challenge(rig.proxyState)).is).toBe('ours');
  });

  test('takes nobody for our daemon, or stops them, who only passes the challenge on', async () => {
    const { rig } = await before(() => {});
    const asked = [];
    const stranger = await listen(async (incoming, response) => {
      asked.push(incoming.url + incoming.rawHeaders);
      response.end((await call(new URL(rig.url()).origin + incoming.url))[1]);
    });
    onTestFinished(stranger.close);
    expect(await challenge({ ...rig.proxyState, port: stranger.server.address().port })).toEqual({ is: 'stranger' });
    expect(await stopDaemon(rig.home, { ...rig.proxyState, port: stranger.server.address().port }, 0)).toBe('absent');
    expect((await challenge(rig.proxyState)).is).toBe('ours');
    expect(asked.join()).not.toMatch(new RegExp(`${rig.proxyState.token}|${rig.proxyState.secret}`));
  });
});

test('a corporate proxy carries the request, unless the upstream is exempt from it', async () => {
  const carried = [];
  const corporate = await listen((incoming, response) => {
    carried.push([incoming.url, incoming.headers['proxy-authorization']]);
    response.end('by proxy');
  });
  onTestFinished(corporate.close);
  const httpProxy = corporate.url.replace('//', '//ann:pw@');
  const direct = (_request, response) => response.end('direct');
  const [chained, exempt] = [
    await before(direct, { route: { httpProxy } }),
    await before(direct, { route: { httpProxy, noProxy: '127.0.0.0/8' } }),
  ];
  expect(await text(await send(`${chained.rig.url()}/v1/messages`))).toBe('by proxy');
  expect(await text(await send(`${exempt.rig.url()}/v1/messages`))).toBe('direct');
  expect(carried).toEqual([[`${chained.upstream.url}/v1/messages`, `Basic ${btoa('ann:pw')}`]]);
});
