import { rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { openaiResponses } from '../../core/wires/openai/responses.ts';
// Loaded here, since dispatch would count the time that vitest takes for it against its deadline.
import '../../packs/hooks/filter/engine.ts';
import { keysOf } from '../../packs/proxy/archive/keys.ts';
import { concerns, reportOf } from '../../packs/proxy/report.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { fileText, stage } from './agent.ts';
import { BOUND_GPT, CodexAgent, noisyScript, resultObject } from './codex-agent.ts';

const DAY = 86_400_000;
const run = (cmd) => `await tools.exec_command({cmd: ${JSON.stringify(cmd)}})`;
const reading = (n) => ({ script: `text((${run(`cat ${n}.ts`)}).output)`, printed: [fileText(n)] });

async function codex(model, config) {
  const staged = await stage({ packs: ['hooks', 'proxy'], config });
  staged.provider.dropsReasoning = true;
  return { ...staged, one: new CodexAgent(staged, model) };
}

/** A conversation whose first result was filtered, and has reasoning after it. */
async function filtered() {
  const staged = await codex();
  await staged.one.turn(noisyScript());
  const [short] = await staged.one.turn(reading(0));
  expect(noticeIdIn(short)).toBeDefined();
  return { ...staged, short };
}

test.each([BOUND_GPT, 'gpt-6.2-sol', 'gpt-not-yet-known'])(
  '%s keeps old results, and all its reasoning',
  async (model) => {
    const { one, provider } = await codex(model, 'proxy.archive.age = 1');
    for (let n = 0; n < 8; n++) await one.turn(reading(n));
    await one.turn();
    provider.now += 2 * DAY;
    expect(await one.turn()).toEqual(Array.from({ length: 8 }, (_, n) => fileText(n)));
    expect([...one.dropped]).toEqual([]);
  },
);

describe('what was filtered at first sight stays so', () => {
  const broken = (rig) =>
    vi.spyOn(rig.server.resources, 'records', 'get').mockImplementation(() => expect.unreachable('damaged'));

  test.each([
    ['toolkit is off', ({ rig }) => writeFileSync(rig.home.offSwitch, '')],
    ['it only observes', ({ rig }) => rig.configure('proxy.mode = "observe"')],
    ['the settings are broken', ({ rig }) => rig.configure('not toml')],
    ['the database fails', ({ rig }) => broken(rig)],
    ['no hook has named the session, as in a fork', ({ one }) => Object.assign(one, { session: 'fork' })],
  ])('and nothing new is, when %s', async (_when, arrange) => {
    const staged = await filtered();
    const { one, short } = staged;
    arrange(staged);
    await one.turn(noisyScript());
    const sent = [short, fileText(0), ...noisyScript().printed];
    expect(await one.turn()).toEqual(sent);

    // Nor does the return to normal change what went whole.
    vi.restoreAllMocks();
    rmSync(staged.rig.home.offSwitch, { force: true });
    staged.rig.configure('');
    staged.rig.announce(one.session, 'codex');
    await one.turn();
    await staged.rig.restart();
    expect(await one.turn()).toEqual(sent);
    expect([...one.dropped]).toEqual([]);
  });

  test('when it is resumed after a year, with its original back, and in the request that compacts it', async () => {
    const { one, rig, provider, short } = await filtered();
    provider.now += 365 * DAY;
    rig.records.prune(provider.now);
    await rig.restart();
    rig.announce(one.session, 'codex');
    rmSync(rig.home.folder('data'), { recursive: true });
    expect(await one.turn(undefined, '/responses/compact')).toEqual([short, fileText(0)]);
    expect(await rig.expand({ id: noticeIdIn(short) })).toBe(noisyTestRun());
    expect([...one.dropped]).toEqual([]);
  });

  test('when a compaction has taken the calls before it', async () => {
    const { one } = await codex();
    await one.turn(reading(0));
    await one.turn(noisyScript());
    const [, short] = await one.turn();
    one.input.splice(2, 3);
    expect([noticeIdIn(short), await one.turn()]).toEqual([expect.any(String), [short]]);
  });

  test('unless the conversation has gone on without the proxy, whose newer reasoning follows the whole result', async () => {
    const { one } = await filtered();
    one.goesDirect = true;
    await one.turn(reading(1));
    await one.turn();
    const lost = [...one.dropped];
    one.goesDirect = false;
    expect((await one.turn())[0]).toBe(noisyScript().printed[0]);
    expect([lost.length, [...one.dropped]]).toEqual([1, lost]);
  });

  test('and a rewind does not filter what its parent was sent whole', async () => {
    const { one, rig } = await codex(BOUND_GPT, 'proxy.mode = "observe"');
    await one.turn(noisyScript());
    const rewound = [...one.input];
    await one.turn();
    rig.configure('');
    one.input = rewound;
    expect(await one.turn()).toEqual(noisyScript().printed);
  });

  test('as do the stubs that an earlier version stored', async () => {
    const { one, rig, provider } = await codex();
    await one.turn(reading(0));
    const prompt = openaiResponses.read(Buffer.from(JSON.stringify({ model: one.model, input: one.input })));
    const { root, trial } = keysOf(prompt, { project: rig.project }, new URL(provider.url).host);
    const [{ call, resultBytes }] = prompt.history.uses;
    const cut = { id: call.id, part: 'result', bytes: resultBytes, left: 4, reason: 'old', text: 'stub' };
    rig.records.conversations.addBatch(root, false, trial, { since: call.id, settled: 1, cuts: [cut] });
    expect(await one.turn()).toEqual(['stub']);
    writeFileSync(rig.home.offSwitch, '');
    expect([await one.turn(), [...one.dropped]]).toEqual([['stub'], []]);
  });
});

describe('a prefix mismatch', () => {
  test('stops the filtering of new results, says why, and withdraws nothing', async () => {
    const { one, rig, provider, short } = await filtered();
    one.input[1].content = 'Changed by the client.';
    await one.turn(noisyScript());
    expect(await one.turn()).toEqual([short, fileText(0), ...noisyScript().printed]);
    const [{ summary }] = concerns(reportOf(rig.home, provider.now), new URL(provider.url).host);
    expect(summary).toContain('prefix mismatch');
  });

  test('on a model that we took to be free takes the stubs back, and ends its trials for good', async () => {
    const { one, provider } = await codex('gpt-5.5', 'proxy.archive.age = 2');
    for (let n = 0; n < 3; n++) await one.turn(reading(n));
    provider.now += DAY;
    expect(noticeIdIn((await one.turn())[0])).toBeDefined();
    expect(provider.last.dropped).toHaveLength(2);
    provider.now += 8 * DAY;
    expect(await one.turn()).toEqual([0, 1, 2].map((n) => fileText(n)));
    // Only the answer to the edited request is lost.
    expect(provider.last.dropped).toHaveLength(1);
  });
});

describe('in code mode', () => {
  const noise = noisyTestRun();
  const object = resultObject(noise);
  const shown = async (script, ...printed) => {
    const { one, rig } = await codex();
    await one.turn({ script, printed });
    return { text: (await one.turn())[0], rig };
  };

  test.each([
    ['a result object', `text(${run('npm test')})`, JSON.stringify(object)],
    [
      'an indented one',
      "text(JSON.stringify(await tools.exec_command({ cmd: 'npm test' }), null, 2))",
      JSON.stringify(object, null, 2),
    ],
    ['a list of them', `text([${run('npm test')}])`, JSON.stringify([object])],
  ])('the output in %s is filtered, and its other fields stay', async (_name, script, printed) => {
    const { text, rig } = await shown(script, printed);
    const [{ output, ...rest }] = [JSON.parse(text)].flat();
    expect({ ...rest, output: noise }).toEqual(object);
    expect([output.includes('is stale'), output.includes('case 150')]).toEqual([true, false]);
    expect(await rig.expand({ id: noticeIdIn(output) })).toBe(noise);
  });

  test('each of several objects is filtered by itself, and text between them stays', async () => {
    const script = `text(${run('npm test')}); text('Again:'); text(${run('npm test')})`;
    const { text } = await shown(
      script,
      JSON.stringify(object),
      'Again:',
      JSON.stringify(resultObject(`${noise}\nmore`)),
    );
    const [first, between, second] = text.split('\n');
    const ids = [first, second].map((json) => noticeIdIn(JSON.parse(json).output));
    expect([between, new Set(ids.filter(Boolean)).size]).toEqual(['Again:', 2]);
  });

  test.each([
    ['a command that is computed', 'text(await tools.exec_command({cmd: "npm test" + more}))', JSON.stringify(object)],
    ['another tool as well', `text(${run('npm test')}); text(await tools.mcp__db__query({}))`, noise],
    ['an object that Codex has cut', `text(${run('npm test')})`, JSON.stringify(object).slice(0, -9)],
  ])('a script with %s is left alone', async (_name, script, printed) => {
    expect((await shown(script, printed)).text).toBe(printed);
  });

  test('filtering ends before more is hidden than the window has to spare', async () => {
    const { one } = await codex('gpt-not-yet-known');
    for (let n = 0; n < 8; n++) await one.turn(noisyScript());
    const results = await one.turn();
    const hidden = 8 * noisyScript().printed[0].length - results.join('').length;
    expect([Boolean(noticeIdIn(results[0])), noticeIdIn(results[7])]).toEqual([true, undefined]);
    expect(hidden / 3).toBeLessThan(0.06 * 128_000);
  });
});
