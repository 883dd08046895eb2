import { expect, test } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { stage, UNBOUND } from './agent.ts';

const WINDOW = 200_000;
const tokensOf = ({ usage }) => usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
const stubsIn = ({ blocks }) => blocks.filter(({ content }) => content && noticeIdIn(content)).length;
const result = (name, tokens) => ({ name: 'Bash', input: { command: `look ${name}` }, content: 'abc'.repeat(tokens) });

/** A history of some 140,000 tokens, most of which are left out. */
async function stubbed() {
  const staged = await stage({ binds: false, config: 'proxy.archive.age = 1' });
  staged.provider.windowTokens = WINDOW;
  const one = staged.agent(UNBOUND);
  for (let n = 0; n < 9; n++) {
    staged.provider.now += 3_600_000;
    await one.turn(result(n, 15_000));
  }
  expect(tokensOf(one.sent.at(-1))).toBeLessThan(WINDOW / 3);
  return { ...staged, one };
}

test('stubs are given back for good before the history outgrows the window, so the host is told its size', async () => {
  const { one, rig, provider } = await stubbed();
  await one.turn(result('a', 15_000));
  expect(stubsIn(await one.turn(result('b', 20_000)))).toBeGreaterThan(5);
  const whole = await one.turn();
  expect([whole.untouched, tokensOf(whole) > 0.85 * WINDOW]).toEqual([true, true]);
  await rig.restart();
  provider.now += 3_600_000;
  expect([(await one.turn()).untouched, provider.rejected]).toEqual([true, []]);
});

test('after a leap past the window, as many are given back as fit', async () => {
  const { one, provider } = await stubbed();
  await one.turn(result('leap', 90_000));
  const request = await one.turn();
  expect([stubsIn(request) > 0, tokensOf(request) > 0.84 * WINDOW, provider.rejected]).toEqual([true, true, []]);
});
