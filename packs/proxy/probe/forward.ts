import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { ToolkitError } from '../../../core/errors.ts';
import { baseUrlOf, type Route } from '../../../core/installation/proxy.ts';
import { scratchHome } from '../../../core/installation/scratch-home.ts';
import { readState } from '../../../core/installation/state.ts';
import type { HostCheckContext } from '../../../core/session/probe.ts';
import { readStamp } from '../../../core/system/stamp.ts';
import { wireFor } from '../../../core/wires/registry.ts';
import { keysOf } from '../archive/keys.ts';
import { call } from '../daemon/client.ts';
import { ProxyServer } from '../daemon/server.ts';
import { PACK } from '../name.ts';
import { freshAddress } from '../routes/plan.ts';

export const PROBE_MS = 15_000;

/** The sample is made for these rules, and no budget of the user's is to refuse it. */
const SETTINGS = {
  TOOLKIT_PROXY_MODE: 'compress',
  TOOLKIT_PROXY_ARCHIVE_AGE: '1',
  TOOLKIT_PROXY_ARCHIVE_MIN_BYTES: '400',
  TOOLKIT_PROXY_SPEND_ACTION: 'warn',
};

/**
 * Sends a request through a second server of the proxy, and returns what that forwarded. The server has a scratch data
 * dir, and an upstream on loopback that only reads it, so nothing is billed or recorded.
 */
export async function forwardSample(
  { home: real, loaders }: HostCheckContext,
  route: Route,
  { path, body, sessionHeader }: { path: string; body: string; sessionHeader: string },
): Promise<{ forwarded: string; faults: string[] }> {
  let forwarded = '';
  await using upstream = createServer(async (request, response) => {
    forwarded = await text(request);
    response.writeHead(200, { connection: 'close' }).end();
  });
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(upstream.address() as AddressInfo).port}`;
  const routes = [{ ...route, upstream: `http://${address}`, httpProxy: undefined }];
  const proxy = { ...(await freshAddress()), secret: '', bypassed: false, routes, declined: [] };

  const faults: string[] = [];
  // The hooks pack's filters shorten new results.
  const packs = Object.entries(readState(real).packs).filter(([name]) => name === PACK || name === 'hooks');
  using home = scratchHome(real, Object.fromEntries(packs));
  const identity = { ...readStamp(), supervised: false };
  const log = (line: string): void => void faults.push(line);
  const server = new ProxyServer({ home, loaders, env: SETTINGS, now: Date.now, log, proxy: () => proxy, identity });
  await server.listen();
  try {
    const origin = { host: route.host, session: 'probe', project: home.root };
    const { sessions, conversations } = server.resources.records;
    sessions.note(origin, origin.project, proxy.port, Date.now());
    const prompt = wireFor(path)?.read(Buffer.from(body));
    if (prompt?.history.uses.length) {
      // Its cache has long expired, so no cost keeps an old result whole.
      const { root, thread } = keysOf(prompt, origin, address);
      const account = { lastAt: 0, lastBytes: 0, billed: 0, saved: 0, wouldSave: 0, headBytes: prompt.headBytes };
      conversations.saveAccount(root, thread, account);
    }
    const headers = { [sessionHeader]: origin.session };
    const [status, answer] = await call(baseUrlOf(proxy, route) + path, { headers, body, waitMs: PROBE_MS });
    if (status !== 200) throw new ToolkitError(`the proxy answered ${status}: ${answer}`);
    return { forwarded, faults };
  } finally {
    server.leave('stop');
    await server.ended;
  }
}
