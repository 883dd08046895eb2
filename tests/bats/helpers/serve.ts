// Serves a folder on loopback and prints its URL. A first path segment picks a fault, which hits the large artifact.
import { appendFileSync, createReadStream, existsSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { listen } from '../../harness/loopback.ts';

const [root, log] = process.argv.slice(2);
const asked = new Map();
const some = Buffer.alloc(1 << 16);

const faults = {
  cut: (response, size) => response.writeHead(200, { 'content-length': size }).write(some, () => response.destroy()),
  stall: (response, size) => response.writeHead(200, { 'content-length': size }).write(some),
  endless(response) {
    const more = () => {
      while (!response.destroyed && response.write(some));
    };
    response.on('drain', more);
    more();
  },
  cutonce: (response, size, first) => (first ? faults.cut(response, size) : 'serve'),
  // Refuses until the time that it named has passed.
  busy: (response, _size, _first, since) =>
    since < 1900 ? response.writeHead(429, { 'retry-after': '2' }).end() : 'serve',
};

const { server, url } = await listen((request, response) => {
  appendFileSync(log, `${request.url}\n`);
  const [, fault, ...rest] = new URL(request.url, url).pathname.split('/');
  const file = join(root, ...rest);
  if (!existsSync(file)) return response.writeHead(404).end();
  const { size } = statSync(file);
  const first = !asked.has(request.url);
  if (first) asked.set(request.url, Date.now());
  const faulty = faults[fault] && size > 1e6;
  if (faulty && faults[fault](response, size, first, Date.now() - asked.get(request.url)) !== 'serve') return;
  createReadStream(file).pipe(response.writeHead(200, { 'content-length': size }));
});

// It is its own forward proxy too: whatever host is asked for, the request or the tunnel leads back here.
server.on('connect', (request, client) => {
  appendFileSync(log, `CONNECT ${request.url}\n`);
  const back = connect(server.address().port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
  for (const socket of [client, back]) socket.on('error', () => socket.destroy());
  client.pipe(back).pipe(client);
});
console.log(url);
