import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { download } from '../../engines/install/source/http.ts';
import { listen } from '../harness/loopback.ts';

const whole = (response) => response.end('whole');
const status = (code, headers) => (response) => response.writeHead(code, headers).end();
const cut = (response) => response.writeHead(200, { 'content-length': 99 }).write('part', () => response.destroy());
const silent = () => {};

test.each([
  ['a cut body starts afresh', [cut, whole], 'whole'],
  ['a silent server is asked again', [silent, whole], 'whole'],
  ['a busy server is asked three times', [status(503), status(502), status(503)], 'the server answered 503.'],
  ['a missing file is asked for once', [status(404)], 'the server answered 404.'],
  ['a wait of over a minute is not waited for', [status(429, { 'retry-after': '61' })], '429 (Retry-After: 61).'],
])('%s', async (_name, answers, expected) => {
  let asked = 0;
  const { close, url } = await listen((_request, response) => (answers[asked++] ?? whole)(response));
  onTestFinished(close);
  const silenceMs = answers.includes(silent) ? 1000 : 30_000;
  expect(await download(url, 'it', silenceMs, text).catch((error) => error.message)).toContain(expected);
  expect(asked).toBe(answers.length);
});
