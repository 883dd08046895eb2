// What `stats --pack proxy` credits, against the difference that the proxy really made to the mock's bill.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packSaving } from '../../engines/replay/recorded/pack-saving.ts';
import { scopeIn } from '../measure/scope.ts';
import { claude, jsonl, START } from '../measure/transcripts.ts';
import { stage, UNBOUND } from './agent.ts';

/** A conversation whose second task starts on a cold cache. `meanwhile` runs before each of that task's requests. */
async function credited({ binds = false, meanwhile = () => {} }) {
  const staged = await stage({ binds });
  const { provider, rig } = staged;
  // The store stamps its rows by the system's clock.
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => provider.now);
  onTestFinished(() => clock.mockRestore());
  const one = staged.agent(UNBOUND);
  const rows = [];
  const ask = async (reads) => {
    const [{ usage }] = reads ? await one.read(1) : [await one.turn()];
    const [{ content }, said] = one.messages.slice(-2);
    const where = { session: one.session, at: (provider.now + 1000 - START) / 1000 };
    const { input_tokens: input, cache_read_input_tokens: read, cache_creation_input_tokens: write } = usage;
    const billed = { input, read, write, output: usage.output_tokens, model: UNBOUND };
    rows.push(
      claude.reply(`resp_${provider.answered}`, { ...where, ...billed, content }),
      claude.user(said.content, where),
    );
  };
  for (let n = 0; n < 13; n++) await ask(n < 12);
  provider.now += 3_600_000;
  for (let n = 0; n < 10; n++) {
    meanwhile(n, { ...staged, one });
    await ask(true);
  }
  const path = join(rig.root, 'session.jsonl');
  writeFileSync(path, jsonl(rows));
  const { features, estimated } = await packSaving(await scopeIn(rig, { path: [path] }), 'proxy');
  return { ...features[0], removedUsd: estimated.removed.costUsd };
}

test('a batch that the provider rejected is no saving', async () => {
  expect(await credited({ binds: true })).toMatchObject({ acted: 0, unreached: 8, bytesRemoved: 0, removedUsd: 0 });
});

test('a batch is credited for the requests that carried it, and not after the host has gone direct', async () => {
  const whole = await credited({});
  const goDirect = (n, { one, provider }) => n === 4 && Object.assign(one, { url: () => provider.url });
  const cut = await credited({ meanwhile: goDirect });
  expect(whole).toMatchObject({ acted: 8, unreached: 0 });
  const readUsd = (whole.bytesRemoved / 3) * 0.3e-6;
  expect((whole.removedUsd - cut.removedUsd) / readUsd).toBeCloseTo(6, 0);
});
