import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect, test } from 'vitest';
import { classifyFailure } from '../../lib/kernel.ts';

const options = (fetch) => ({ apiKey: 'made-up', baseURL: 'http://127.0.0.1:9', maxRetries: 0, timeout: 50, fetch });
const request = { model: 'm', max_tokens: 1, messages: [] };
const SDKS = {
  anthropic: (fetch, signal) => new Anthropic(options(fetch)).messages.create(request, { signal }),
  openai: (fetch, signal) => new OpenAI(options(fetch)).chat.completions.create(request, { signal }),
};

const answering =
  (status, error = {}, headers = {}) =>
  async () =>
    Response.json({ error }, { status, headers });
const failing = (code) => () =>
  Promise.reject(new TypeError('fetch failed', { cause: Object.assign(new Error(), { code }) }));
const hanging = (_url, { signal }) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

describe.each(Object.entries(SDKS))("what %s's SDK throws", (_name, send) => {
  test.each([
    ['rate-limit', true, answering(429, {}, { 'retry-after': '7' }), 7000],
    ['rate-limit', true, answering(429, {}, { 'retry-after-ms': '1500' }), 1500],
    ['rate-limit', false, answering(429, {}, { 'retry-after': '3600' }), 3_600_000],
    ['quota', false, answering(429, { code: 'insufficient_quota' })],
    ['overloaded', true, answering(529)],
    ['server', true, answering(500)],
    ['server', false, answering(500, {}, { 'x-should-retry': 'false' })],
    ['auth', false, answering(401)],
    ['invalid', false, answering(400, { message: 'timeout must be a number' })],
    ['too-large', false, answering(400, { message: 'prompt is too long: 210000 tokens' })],
    ['network', true, failing('ECONNRESET')],
    ['tls', false, failing('CERT_HAS_EXPIRED')],
    ['timeout', true, hanging],
  ])('%#: %s, retry %s', async (kind, retry, fetch, waitMs = 400) => {
    expect(await send(fetch).catch(classifyFailure)).toEqual({ kind, retry, waitMs });
  });

  test('an abort is final', async () => {
    expect(await send(hanging, AbortSignal.abort()).catch(classifyFailure)).toMatchObject({
      kind: 'aborted',
      retry: false,
    });
  });
});

test('a response, an error in a stream, and anything else', () => {
  const later = new Date(Date.now() + 30_000).toUTCString();
  expect(classifyFailure(new Response('', { status: 503, headers: { 'Retry-After': later } })).waitMs).toBeGreaterThan(
    5000,
  );
  expect(classifyFailure({ type: 'error', error: { type: 'overloaded_error' } })).toMatchObject({ retry: true });
  expect([0, 1, 2, 50].map((attempt) => classifyFailure({ status: 502 }, { attempt }).waitMs)).toEqual([
    400, 800, 1600, 30_000,
  ]);
  const cyclic = new Error('bug');
  cyclic.cause = cyclic;
  for (const other of [cyclic, undefined, 'text'])
    expect(classifyFailure(other)).toMatchObject({ kind: 'unknown', retry: false });
});
