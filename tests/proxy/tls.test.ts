import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { listen } from '../harness/loopback.ts';
import { program, testNeeding } from '../harness/needs.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { Rig } from './rig.ts';

testNeeding(program('openssl'))(
  "an upstream with a company's certificate is reached by its route's CA and proxy",
  async () => {
    const { root } = Sandbox.create();
    const [key, cert] = [join(root, 'key.pem'), join(root, 'cert.pem')];
    const subject = '-subj /CN=localhost -addext subjectAltName=DNS:localhost';
    await execa('openssl', [
      ...`req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 ${subject}`.split(' '),
      '-keyout',
      key,
      '-out',
      cert,
    ]);
    const upstream = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_request, response) =>
      response.end('Hello.'),
    );
    await once(upstream.listen(0, '127.0.0.1'), 'listening');
    const { port } = upstream.address();
    const tunnels = [];
    const corporate = await listen(() => {});
    corporate.server.on('connect', ({ url }, socket) => {
      tunnels.push(url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket
        .on('error', () => {})
        .pipe(connect(port, '127.0.0.1').on('error', () => {}))
        .pipe(socket);
    });
    onTestFinished(() => {
      corporate.close();
      upstream.close();
    });
    const answer = async (route) => {
      const rig = await Rig.start({ upstream: `https://localhost:${port}`, route });
      onTestFinished(() => rig.dispose());
      const response = await fetch(`${rig.url()}/v1/messages`, { method: 'POST', body: '{}' });
      return `${response.status} ${await response.text()}`;
    };

    expect(await answer({})).toMatch(/^502 .*self-signed certificate/);
    expect(await answer({ caFiles: [cert] })).toBe('200 Hello.');
    expect(await answer({ caFiles: [cert], httpsProxy: corporate.url })).toBe('200 Hello.');
    expect(tunnels).toEqual([`localhost:${port}`]);
  },
);
