import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Upstreams } from '../../packs/proxy/forward/upstream.ts';
import { listen } from '../harness/loopback.ts';
import { program, testNeeding } from '../harness/needs.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { Rig } from './rig.ts';

testNeeding(program('openssl'))(
  "an upstream or a release with a company's certificate is reached by its CA and proxy",
  async () => {
    const box = Sandbox.create();
    const { root } = box;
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
    expect(await answer({ caFiles: [join(root, 'gone.pem'), cert] })).toBe('200 Hello.');
    expect(await answer({ caFiles: [cert], httpsProxy: corporate.url })).toBe('200 Hello.');
    expect(tunnels).toEqual([`localhost:${port}`]);

    // The installer: with the certificate in the system's store it gets as far as the index, which this is not.
    const args = ['plugin', 'install', 'hooks', '--dry-run', '--from', `https://localhost:${port}`];
    const install = async (env) => (await box.toolkit(args, { env })).stderr;
    expect(await install({})).toContain('self-signed certificate');
    expect(await install({ ALL_PROXY: 'socks5://127.0.0.1:1' })).toMatch(/not an\s+HTTP\s+or\s+HTTPS\s+one/);
    if (process.platform !== 'linux') return;
    expect(await install({ SSL_CERT_FILE: cert, HTTPS_PROXY: new URL(corporate.url).host })).toContain('signature');
    expect(tunnels).toHaveLength(3);
  },
);

test('an upstream that accepts and never shakes hands is given up', async () => {
  const silent = createTcpServer();
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => {
    vi.useRealTimers();
    silent.close();
  });
  const url = new URL(`https://127.0.0.1:${silent.address().port}`);
  const sent = new Upstreams().send({ route: { caFiles: [] }, url, method: 'POST', headers: [] }, Buffer.from('{}'));
  const [socket] = await once(silent, 'connection');
  await once(socket, 'data');
  vi.advanceTimersByTime(30_000);
  socket.destroy();
  await expect(sent).rejects.toThrow('no connection within 30 s');
});
