// OpenCode's folds, with the plugin's payloads made here. The real host is in opencode/fold.test.ts.
import { expect, onTestFinished, test } from 'vitest';
import { PackSession } from '../../core/session/session.ts';
import { Home } from '../../core/system/home.ts';
import { answerHook } from '../../engines/serve/hook.ts';
import { packLoaders } from '../../packs/registry.ts';
import { output } from '../compact/histories.ts';
import { PNG } from '../harness/samples.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { originalsIn } from './project.ts';

const MODEL = 'claude-opus-5-6';
let count = 0;

const message = (role, parts, info = {}) => ({
  info: { id: `m${count}`, role, modelID: MODEL, time: { created: Date.now() + count++ }, ...info },
  parts: parts.map((part) => ({ id: `p${count++}`, ...part })),
});
const user = (text, ...more) => message('user', [{ type: 'text', text }, ...more]);
const answer = (total) =>
  message('assistant', [{ type: 'text', text: 'Done.' }], { tokens: { total }, finish: 'stop' });
const ran = (command, total = 1000) => {
  const state = { status: 'completed', input: { command }, output: output(command, 20_000), time: {} };
  const parts = [
    { type: 'reasoning', text: 'Hm.' },
    { type: 'tool', tool: 'bash', callID: `c${count}`, state },
  ];
  return message('assistant', parts, { tokens: { total }, finish: 'tool-calls' });
};
const work = () => Array.from({ length: 20 }, (_, n) => ran(`make ${n}`));
const full = (...first) => [user('Go.'), ...first, ...work(), ran('make last', 150_000)];

async function installed() {
  const box = Sandbox.create();
  box.write('.toolkit/config.toml', 'compact.holdout = 0\nhooks.filter.exclude = ["psql"]\n');
  await box.install('compact', '--host', 'opencode');
  const session = new PackSession(new Home(box.dataDir), box.project, packLoaders, {});
  onTestFinished(() => session.close());
  const rules = [{ permission: '*', pattern: '*', action: 'allow' }];
  const facts = {
    event: 'history',
    directory: box.project,
    model: MODEL,
    server: 'connected',
    rules,
    limit: { context: 200_000 },
  };
  const editsOf = async (messages, more = {}) => {
    const payload = { ...facts, session: messages[0].info.id, messages, ...more };
    return JSON.parse(await answerHook('opencode', payload, () => session)).edits;
  };
  return { box, editsOf };
}

test('a fold is made only where it is allowed, archives what it takes, and goes with a rewind or the off switch', async () => {
  const { box, editsOf } = await installed();
  for (const obstacle of [{ compaction: { auto: false } }, { server: 'failed' }, { rules: [] }, { model: 'kimi-k2' }])
    expect(await editsOf(full(), obstacle)).toEqual({});
  const between = [user('Go.'), ...work(), answer(150_000), user('More.')];
  expect(await editsOf(between, { model: 'kimi-k2' })).not.toEqual({});

  const image = { type: 'file', mime: 'image/png', url: `data:image/png;base64,${PNG.toString('base64')}` };
  const reminder = { type: 'text', synthetic: true, text: '<system-reminder>Plan mode</system-reminder>' };
  const [shown, excluded] = [user('See this.', image, reminder), ran('psql')];
  const history = full(shown, excluded, answer(1000), user('Now this.'));
  const edits = await editsOf(history);
  expect(edits[shown.parts[1].id]).toMatchObject({ type: 'text', text: expect.stringContaining('left out an image') });
  expect(edits).not.toHaveProperty(shown.parts[2].id);
  expect(excluded.parts.map(({ id }) => edits[id])).toEqual([null, undefined]);
  expect(originalsIn(box)).toContain(PNG.toString());
  expect(originalsIn(box).filter((text) => text.includes('psql'))).toEqual([]);

  const later = [...history, ran('make more', 30_000)];
  expect(await editsOf(later)).toEqual(edits);
  const fork = later.map(({ info, parts }) => ({
    info: { ...info, id: `fork-${info.id}` },
    parts: parts.map((part) => ({ ...part, id: `fork-${part.id}` })),
  }));
  expect(Object.values(await editsOf(fork))).toEqual(Object.values(edits));
  const search = await box.json(['expand', '--query', 'make 3 is on 7', '--session', fork[0].info.id]);
  expect(search.hits[0].subject).toBe('make 3');
  const again = await editsOf([...later, ...work(), ran('make end', 150_000)]);
  expect(Object.keys(again).length).toBeGreaterThan(Object.keys(edits).length);
  expect(again[shown.parts[1].id]).toEqual(edits[shown.parts[1].id]);
  expect(await editsOf([...history.slice(0, 5), user('Start over.')])).toEqual({});
  await box.toolkit(['off']);
  expect(await editsOf(later)).toEqual({});
});

test('a fold that the provider refuses is taken back, and the model is left alone once the plain history works', async () => {
  const { editsOf } = await installed();
  const history = full();
  const failure = (statusCode) => message('assistant', [], { error: { name: 'APIError', data: { statusCode } } });
  const edits = await editsOf(history);
  expect(await editsOf([...history, failure(529), user('Again.')])).toEqual(edits);
  const retried = [...history, failure(400), user('Again.')];
  expect(await editsOf(retried)).toEqual({});
  expect(await editsOf(full())).not.toEqual({});
  expect(await editsOf([...retried, ran('make', 151_000)])).toEqual({});
  expect(await editsOf(full())).toEqual({});
});

test('status says what the compact pack does in each host', async () => {
  const box = Sandbox.create();
  await box.install('compact', '--host', 'opencode,gemini');
  await box.install('memory', '--host', 'cursor');
  box.write('.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  const { stdout } = await box.toolkit(['plugin', 'status']);
  const said = /^compact.*(?:\n .*)*/m.exec(stdout)[0].replace(/\s+/g, ' ');
  expect(said).toMatch(/OpenCode: working A sample conversation was folded/);
  expect(said).toMatch(/Gemini CLI: working .*nothing is folded or saved here/);
  expect(said).toContain('Cursor: not supported, so it does nothing there');
});
