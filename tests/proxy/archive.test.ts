import { rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { anthropicMessages } from '../../core/wires/anthropic/wire.ts';
import { keysOf } from '../../packs/proxy/archive/keys.ts';
import { concerns, reportOf } from '../../packs/proxy/report.ts';
import { Agent, BOUND, fileText, stage, UNBOUND } from './agent.ts';

const HOUR = 3_600_000;
const resultsIn = ({ blocks }) => blocks.filter(({ type }) => type === 'tool_result').map(({ content }) => content);
const total = ({ usage }) => usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
/** The requests that read less from the cache than the one before them left there. */
const rewrites = (sent) => sent.filter((one, at) => at > 0 && one.usage.cache_read_input_tokens < total(sent[at - 1]));
const trialOf = (rig) => rig.records.trials.all()[0];

describe('a history that may be edited', () => {
  const [model, binds] = [UNBOUND, false];

  test('costs less than going direct, in rare batches that keep the prefix before them', async () => {
    const { provider, agent, rig } = await stage({ binds });
    const [through, direct] = [agent(model), new Agent(provider, () => provider.url, model, { system: 'few' })];
    for (const one of [through, direct]) for (let n = 0; n < 5; n++) await one.task(12);

    expect(provider.rejected).toEqual([]);
    expect(through.cost).toBeLessThan(direct.cost * 0.9);
    const batches = rewrites(through.sent);
    expect(batches.length).toBeGreaterThan(1);
    expect(batches.length).toBeLessThan(8);
    const kept = batches.map(({ usage }) => usage.cache_read_input_tokens);
    expect(kept).toEqual([...new Set(kept)].sort((a, b) => a - b));
    expect(through.sent[3].untouched).toBe(true);
    expect(trialOf(rig).phase).toBe('proven');
    // The proxy's own estimate of the saving, against the difference between the two bills.
    expect(reportOf(rig.home, provider.now).totals.savedShare).toBeCloseTo(1 - through.cost / direct.cost, 1);
    expect(rig.logged).toEqual([]);
  });

  test('is edited at once when the cache has expired, and comes back through expand by its path', async () => {
    const { provider, agent, rig } = await stage({ binds });
    const one = agent(model);
    expect((await one.task(8)).every(({ untouched }) => untouched)).toBe(true);
    provider.now += HOUR;
    const [first, ...later] = resultsIn(await one.turn());
    const path = `/src/${one.session}/file0.ts`;
    expect(first).toMatch(/^\[toolkit: left out old result of file0\.ts, 120 lines\. Original: expand /);
    expect(later.at(-1)).toBe(fileText(`/src/${one.session}/file7.ts`));
    expect(await rig.expand({ id: noticeIdIn(first) })).toBe(fileText(path));
    const doubt = '[toolkit: this is the latest in this project, and may be from another conversation]';
    for (const id of [path, 'file0.ts']) expect(await rig.expand({ id })).toBe(`${fileText(path)}\n${doubt}`);
  });

  test('is left as it is where the compact pack serves it, until that is switched off', async () => {
    const { provider, agent, rig } = await stage({ binds, packs: ['proxy', 'compact'] });
    const one = agent(model);
    await one.task(8);
    provider.now += HOUR;
    expect((await one.turn()).untouched).toBe(true);
    rig.configure('compact.enabled = false');
    await one.turn();
    provider.now += HOUR;
    expect((await one.turn()).untouched).toBe(false);
  });

  test('keeps its prefix across a restart, and a fork keeps its own while the parent moves on', async () => {
    const { provider, agent, rig } = await stage({ binds });
    const parent = agent(model);
    await parent.task(8);
    provider.now += HOUR;
    const [, before] = await parent.read(2);
    const fork = parent.fork();
    rig.announce(fork.session);
    await rig.restart();
    const [after] = await parent.read(1);
    expect(after.untouched).toBe(false);
    expect(after.usage.cache_read_input_tokens).toBe(total(before));

    while (rewrites(parent.sent).length < 2) await parent.task(10);
    expect(resultsIn(await fork.turn())).toEqual(resultsIn(after));
  });

  test('spares what steers the agent and what it expanded, and takes old write inputs', async () => {
    const { provider, agent, rig } = await stage({ binds });
    const one = agent(model);
    const content = fileText('spared');
    const written = { file_path: '/src/new.ts', content: fileText('written') };
    const reference = [{ type: 'tool_reference', tool_name: 'mcp__demo__both' }];
    await one.turn(...['Agent', 'Skill', 'mcp__toolkit__expand'].map((name) => ({ name, input: {}, content })));
    await one.turn(
      { name: 'FindTools', input: {}, content: reference },
      { name: 'Write', input: written, content: 'Done.' },
    );
    await one.task(8);
    provider.now += HOUR;
    const request = await one.turn();

    expect(resultsIn(request).slice(0, 4)).toEqual([content, content, content, reference]);
    const { input } = request.blocks.find(({ name, type }) => type === 'tool_use' && name === 'Write');
    expect(input).toEqual({ file_path: '/src/new.ts', content: expect.stringContaining('expand') });
    expect((await rig.expand({ id: '/src/new.ts' })).split('\n')[0]).toBe(JSON.stringify(written));
  });

  test('leaves server tools and unknown blocks as they are, and in order', async () => {
    const { provider, agent } = await stage({ binds });
    const one = agent(model);
    const theirs = [
      { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: fileText('query') } },
      { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: fileText('found') },
      { type: 'not_yet_invented', text: fileText('new') },
    ];
    await one.read(1);
    one.messages[1].content.splice(1, 0, ...theirs);
    await one.task(8);
    provider.now += HOUR;
    const { untouched, arrived } = await one.turn();
    expect([untouched, arrived.messages[1].content.slice(1, 4)]).toEqual([false, theirs]);
  });

  test.each([
    ['it has no expand tool', (one) => one.tools.pop()],
    ['no hook has named its project', (one) => Object.assign(one, { session: 'unannounced' })],
    ['toolkit is off', (_one, rig) => writeFileSync(rig.home.offSwitch, '')],
    ['observed', (_one, rig) => rig.configure('proxy.mode = "observe"')],
    ['a fault of ours', (_one, rig) => rig.configure('archive.max_mb = 0.0001')],
    ['a fault of ours', (_one, rig) => rig.configure('not toml')],
  ])('goes as it came: %s', async (handling, arrange) => {
    const { provider, agent, rig } = await stage({ binds });
    const one = agent(model);
    arrange(one, rig);
    await one.task(8);
    provider.now += HOUR;
    expect((await one.turn()).untouched).toBe(true);
    expect(rig.billed.at(-1).handling).toBe(handling);
  });
});

test.each([BOUND, 'claude-not-yet-known'])('%s is relayed and metered, and never edited', async (model) => {
  const { provider, agent, rig } = await stage({ config: 'proxy.archive.age = 1' });
  const one = agent(model);
  await one.task(8);
  provider.now += HOUR;
  await one.read(2);
  expect(one.sent.filter(({ untouched }) => untouched)).toHaveLength(11);
  expect(rig.billed.map(({ cache_read }) => cache_read)).toEqual(
    one.sent.map(({ usage }) => usage.cache_read_input_tokens),
  );
  expect(rig.billed.at(-1).handling).toBe('its history may not be edited');
});

test("what version 0.1.0 stored of a provider's clearing is not sent, and not held against the model", async () => {
  const { provider, agent, rig } = await stage();
  const one = agent(BOUND);
  await one.read(3);
  const prompt = anthropicMessages.read(Buffer.from(one.body));
  const upstream = new URL(provider.url).host;
  const { root, trial } = keysOf(prompt, { project: rig.project }, upstream);
  const [{ call, resultBytes }] = prompt.history.uses;
  const cuts = [{ id: call.id, part: 'result', bytes: resultBytes, left: 50, reason: 'old' }];
  const clear = { excludeTools: [], inputsOf: [] };
  rig.records.conversations.addBatch(root, false, trial, { since: call.id, settled: 1, cuts, clear });
  rig.records.trials.save(trial, { model: BOUND, upstream, root, phase: 'stopped', at: provider.now, net: 0 });
  expect([(await one.turn()).untouched, concerns(reportOf(rig.home, provider.now), upstream)]).toEqual([true, []]);
});

test('a stale read goes before its age, and a fresh one stays', async () => {
  const { provider, agent } = await stage({ binds: false, config: 'proxy.archive = { done_age = 20, stale_age = 2 }' });
  const one = agent(UNBOUND);
  const read = (file_path) => ({ name: 'Read', input: { file_path }, content: fileText(file_path) });
  await one.turn(read('/a.ts'), read('/b.ts'));
  await one.turn({ name: 'Edit', input: { file_path: '/a.ts' }, content: 'Done.' });
  await one.read(2);
  provider.now += HOUR;
  // The task's next edit may quote that read.
  expect((await one.turn()).untouched).toBe(true);
  provider.now += HOUR;
  expect(resultsIn(await one.turn()).slice(0, 2)).toEqual([
    expect.stringContaining('stale result of a.ts'),
    fileText('/b.ts'),
  ]);
});

test('observing reports about what compressing saves', async () => {
  const totals = [];
  for (const mode of ['observe', 'compress']) {
    const { agent, rig, provider } = await stage({ binds: false, config: `proxy.mode = "${mode}"` });
    const one = agent(UNBOUND);
    for (let n = 0; n < 4; n++) await one.task(12);
    const { sent } = one;
    expect(sent.every(({ untouched }) => untouched)).toBe(mode === 'observe');
    totals.push({ ...reportOf(rig.home, provider.now).totals, cost: one.cost });
  }
  const [observed, compressed] = totals;
  expect(observed.savedShare).toBe(0);
  expect(observed.wouldSaveShare).toBeCloseTo(1 - compressed.cost / observed.cost, 1);
});

test('originals that left the archive are put back when their conversation is resumed', async () => {
  const { provider, agent, rig } = await stage({ binds: false });
  const one = agent(UNBOUND);
  await one.task(8);
  provider.now += HOUR;
  const id = noticeIdIn(resultsIn(await one.turn())[0]);
  rmSync(rig.home.folder('data'), { recursive: true });
  await expect(rig.expand({ id })).rejects.toThrow('Nothing is archived');
  provider.now += 24 * HOUR;
  await one.turn();
  expect(await rig.expand({ id })).toContain('file0.ts line 119');
});

describe('the trial', () => {
  async function edited(staged) {
    const one = staged.agent(UNBOUND);
    await one.task(8);
    staged.provider.now += 6 * 60_000;
    await one.read(1);
    return one;
  }

  test('edits one conversation, and others only once the bills agree', async () => {
    const staged = await stage({ binds: false });
    const [first, second] = [await edited(staged), await edited(staged)];
    expect([first, second].map(({ sent }) => sent.at(-1).untouched)).toEqual([false, true]);
    await first.read(7);
    expect(trialOf(staged.rig).phase).toBe('proven');
    staged.provider.now += HOUR;
    expect((await second.turn()).untouched).toBe(false);
  });

  test('stops where the cache does not hold, and says why and what it cost', async () => {
    const staged = await stage({ binds: false });
    const one = await edited(staged);
    for (const _miss of [1, 2]) {
      staged.provider.cache.entries.clear();
      await one.read(1);
    }
    await staged.rig.restart();
    expect((await one.turn()).untouched).toBe(true);
    const [{ summary }] = concerns(reportOf(staged.rig.home, staged.provider.now), new URL(staged.provider.url).host);
    expect(summary).toMatch(
      /gets no new edits, because the cache missed on 2 of the last .* The trial cost about \$0\.[1-9]/,
    );
  });

  test("goes by the first run where a server tool makes several, whose sum is no prompt's size", async () => {
    const staged = await stage({ binds: false });
    const answer = staged.provider.answer.bind(staged.provider);
    staged.provider.answer = (...request) => {
      const { whole } = answer(...request);
      const first = { ...whole.usage, type: 'message' };
      const second = { type: 'message', cache_read_input_tokens: 90_000 };
      const usage = { ...whole.usage, cache_read_input_tokens: first.cache_read_input_tokens + 90_000 };
      const isLoop = staged.provider.answered % 2 === 1;
      return { whole: isLoop ? { ...whole, usage: { ...usage, iterations: [first, second] } } : whole };
    };
    const one = await edited(staged);
    await one.read(7);
    expect(trialOf(staged.rig).phase).toBe('proven');
    expect(staged.rig.billed.at(-1).cache_read).toBeGreaterThan(90_000);
  });

  test('a model that binds against our belief gets its request as it came', async () => {
    const staged = await stage({ binds: true });
    const one = await edited(staged);
    await one.read(2);
    expect(one.sent.every(({ untouched }) => untouched)).toBe(true);
    expect(staged.provider.rejected).toEqual([expect.stringContaining('bound to a different conversation')]);
  });

  test("an error of the client's own is relayed, and not held against the edit", async () => {
    const staged = await stage({ binds: false });
    const one = await edited(staged);
    staged.provider.windowTokens = 100;
    const response = await one.post();
    expect([response.status, (await response.json()).error.message]).toEqual([
      400,
      expect.stringContaining('too long'),
    ]);
    expect(trialOf(staged.rig).phase).toBe('trying');
  });

  const expanding = async ({ rig }, file) => {
    const input = { id: file };
    return { name: 'mcp__toolkit__expand', input, content: await rig.expand(input) };
  };
  const reading = (_staged, file, one) => {
    const file_path = `/src/${one.session}/${file}`;
    return { name: 'Read', input: { file_path }, content: fileText(file_path) };
  };
  const printing = (_staged, file) => ({ name: 'Bash', input: { command: `cat ${file}` }, content: fileText(file) });

  test.each([
    ['expands', expanding],
    ['reads again', reading],
    ['prints again', printing],
  ])('stops at a loss when the agent %s all that was left out, and leaves what is out alone', async (_how, call) => {
    const staged = await stage({ binds: false });
    const one = await edited(staged);
    for (const n of [0, 1, 2, 3]) await one.turn(await call(staged, `file${n}.ts`, one));
    await one.task(8);
    expect(trialOf(staged.rig)).toMatchObject({ phase: 'stopped', reason: expect.stringContaining('re-reads') });
    expect(trialOf(staged.rig).net).toBeLessThan(0);
    const stubs = (request) => resultsIn(request).filter(noticeIdIn);
    const before = stubs(one.sent.at(-1));
    staged.provider.now += HOUR;
    expect([before.length, stubs(await one.turn())]).toEqual([4, before]);
  });

  test('goes on where a third of it is expanded and the rest still pays', async () => {
    const staged = await stage({ binds: false });
    const one = staged.agent(UNBOUND);
    await one.task(14);
    staged.provider.now += HOUR;
    await one.read(1);
    for (const n of [0, 1, 2]) await one.turn(await expanding(staged, `file${n}.ts`));
    await one.read(12);
    expect(trialOf(staged.rig).phase).toBe('proven');
    expect(trialOf(staged.rig).net).toBeGreaterThan(0);
  });
});

describe('when it edits', () => {
  const small = (n) => ({ name: 'Bash', input: { command: `look ${n}` }, content: fileText(n, 20) });

  test('a task keeps its last 72 answers whole, even over a cold cache, and 5 once it is done', async () => {
    const { provider, agent } = await stage({ binds: false });
    const one = agent(UNBOUND);
    for (let n = 0; n < 80; n++) await one.turn(small(n));
    const whole = (request) => resultsIn(request).filter((text) => !noticeIdIn(text)).length;
    provider.now += HOUR;
    expect(whole(await one.turn())).toBe(72);
    provider.now += HOUR;
    expect(whole(await one.turn())).toBe(4);
  });

  test("a warm cache is rewritten at a task's first request, and only where the model's prices pay for it", async () => {
    const firstEdit = async (cacheRead) => {
      const config = `[prices.${UNBOUND}]\ninput = 3\ncache_write = 3.75\ncache_read = ${cacheRead}\noutput = 15`;
      const one = (await stage({ binds: false, config })).agent(UNBOUND);
      await one.task(30);
      await one.read(6);
      return one.sent.findIndex(({ untouched }) => !untouched);
    };
    expect([await firstEdit(0.3), await firstEdit(0.075)]).toEqual([31, -1]);
  });
});
