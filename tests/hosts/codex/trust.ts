import { createInterface } from 'node:readline';
import { codexBinary, OFFLINE } from './codex.ts';

/** Plays the user in `/hooks`: Codex itself lists the hooks with their hashes, and writes its own records. */
export async function trustHooks(box) {
  const server = box.run(codexBinary(), [...OFFLINE, 'app-server'], { stdin: 'pipe', buffer: false, all: false });
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  async function request(method, params) {
    server.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value);
      if (id === method && error) throw new Error(error.message);
      if (id === method) return result;
    }
  }
  try {
    await request('initialize', { clientInfo: { name: 'test', version: '1' } });
    const [{ hooks }] = (await request('hooks/list', { cwds: [box.project] })).data;
    const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    await request('config/batchWrite', { edits: [{ keyPath: 'hooks.state', value, mergeStrategy: 'upsert' }] });
    return hooks;
  } finally {
    server.stdin.end();
    await server;
  }
}
