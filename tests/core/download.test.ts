// Downloads, through corporate proxies on loopback that fail in different ways.
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { download } from '../../engines/install/source/http.ts';
import { listen } from '../harness/loopback.ts';

async function corporateProxy(onRequest, onConnect = () => {}) {
  const { server, url, close } = await listen(onRequest);
  const sockets = [];
  server.on('connect', (request, socket) => {
    sockets.push(socket.on('error', () => {}));
    onConnect(request, socket);
  });
  onTestFinished(() => {
    vi.unstubAllEnvs();
    for (const socket of sockets) socket.destroy();
    return close();
  });
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, url.replace('//', '//me:hunter2@'));
  return url;
}

const fetched = (url, silenceMs = 20_000) => download(url, 'the index', silenceMs, text);

test('a download logs in to the proxy, and goes direct after a redirect to a host that NO_PROXY names', async () => {
  const direct = await listen((request, response) => response.end(`direct ${request.headers['proxy-authorization']}`));
  onTestFinished(direct.close);
  const seen = [];
  await corporateProxy((request, response) => {
    seen.push([request.url, request.headers['proxy-authorization']]);
    response.writeHead(302, { location: direct.url }).end();
  });
  vi.stubEnv('NO_PROXY', '127.0.0.0/8');
  expect(await fetched('http://releases.invalid/index.json')).toBe('direct undefined');
  expect(seen).toEqual([['http://releases.invalid/index.json', `Basic ${btoa('me:hunter2')}`]]);
});

test("a refused tunnel is named, without the proxy's password", async () => {
  await corporateProxy(expect.unreachable, (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  const { message } = await fetched('https://releases.invalid/').catch((error) => error);
  expect(message).toMatch(/^Could not fetch the index: .*403/);
  expect(message).not.toContain('hunter2');
});

test('a proxy that never answers ends the download', async () => {
  await corporateProxy(expect.unreachable);
  await expect(fetched('https://releases.invalid/', 300)).rejects.toThrow(/Could not fetch the index: .*time/i);
});

test('a SOCKS proxy is refused, and never passed over', async () => {
  await corporateProxy(expect.unreachable);
  vi.stubEnv('HTTPS_PROXY', 'socks5://127.0.0.1:1');
  await expect(fetched('https://releases.invalid/')).rejects.toThrow('not an HTTP or HTTPS one');
});
