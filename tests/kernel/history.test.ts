// The edit of a history, through the session that a host's surface calls, on a real database.
import { writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { editHistory } from '../../core/kernel/edit-history.ts';
import { historyOf } from '../../core/kernel/messages.ts';
import { PackSession } from '../../core/session/session.ts';
import { machine, write } from '../trace/machine.ts';

const said = (role, by, text) => ({ role, parts: [{ type: 'text', by, text }] });
const ran = (id, command, text) => [
  {
    role: 'assistant',
    parts: [{ type: 'call', call: { id, name: 'Bash', kind: 'shell', subject: command, input: { command } } }],
  },
  { role: 'user', parts: [{ type: 'result', callId: id, text, failed: false }] },
];
const IMAGE = Buffer.from([0x89, 0x50, 0xff, 0x00]);
const [BUILD, SECRET] = ['compiled\n'.repeat(200), 'hunter2\n'.repeat(200)];
const MESSAGES = [
  said('user', 'user', 'build it'),
  ...ran('a', 'make', BUILD),
  ...ran('b', 'vault read key', SECRET),
  said('assistant', 'model', 'Built.'),
  said('user', 'host', 'a reminder'),
  said('user', 'user', 'now test it'),
];

/** Leaves out the first call, and an image. */
function foldFirstCall({ messages }, { idOf }) {
  const omissions = [
    { content: IMAGE, subject: 'an image', calls: [] },
    { content: BUILD, subject: 'make', calls: ['a'] },
  ];
  const gap = said('assistant', 'model', omissions.map(({ content }) => idOf(content)).join(' '));
  return { reason: 'old', omissions, messages: messages.toSpliced(1, 2, gap), note: 'Folded 1 call.' };
}

function folding(decide, { config = '', env = {} } = {}) {
  const { home, project, origin, store } = machine();
  write(home.configFile, config);
  const fold = async () => ({ pack: 'hooks', name: 'fold', decide });
  const session = new PackSession(home, project, { hooks: async () => ({ fold }) }, env);
  onTestFinished(() => session.close());
  const all = (query) => store().db.prepare(query).all();
  return {
    ...{ home, origin, session, store },
    fold: () => session.fold({ origin, messages: MESSAGES, trigger: 'prompt', midTask: false }, 'claude'),
    rows: () => all('SELECT action, reason, bytes_before - bytes_after AS removed FROM decisions'),
    originals: () => all('SELECT id FROM originals').length,
  };
}

test('messages are measured as a request is', () => {
  const { history, original } = historyOf([...MESSAGES, ran('c', 'npm test', '')[0]]);
  expect(history).toMatchObject({ turns: 4, task: 2 });
  expect(history.uses).toMatchObject([
    { turn: 1, task: 1, callAt: 8, inputBytes: 18, resultAt: 86, resultBytes: 1800 },
    { turn: 2, task: 1 },
    { turn: 4, task: 2, resultBytes: 0 },
  ]);
  expect(['input', 'result'].map((part) => original(history.uses[0], part))).toEqual(['{"command":"make"}', BUILD]);
});

describe('a fold', () => {
  test('has each original under the id that it names, leaves one row, and repeats byte for byte', async () => {
    const { fold, rows, store } = folding(foldFirstCall);
    const { messages, note } = await fold();
    const ids = messages[1].parts[0].text.split(' ');
    expect(ids.map((id) => store().archive.get(id).content)).toEqual([IMAGE, Buffer.from(BUILD)]);
    expect([messages[2] === MESSAGES[3], note]).toEqual([true, 'Folded 1 call.']);
    expect(rows()).toEqual([{ action: 'replace', reason: 'old', removed: 18 + 1800 + 2 * 60 - 21 }]);
    expect(store().trace.recent()).toMatchObject([{ type: 'cut', archiveId: ids[1] }]);
    expect((await fold()).messages).toEqual(messages);
  });

  test('can archive and leave the summary to the host, and recall that later', async () => {
    const recalled = [];
    const { fold, rows } = folding((event, archive) => {
      recalled.push(archive.recall(archive.idOf(IMAGE)));
      return { ...foldFirstCall(event, archive), messages: undefined };
    });
    expect([(await fold()).messages, (await fold()).messages]).toEqual([undefined, undefined]);
    expect(recalled).toEqual([undefined, IMAGE]);
    expect(rows()[0]).toMatchObject({ action: 'continue', removed: 0 });
  });

  const withSecret = { content: SECRET, subject: '', calls: ['b'] };
  test.each([
    ['parts call a from its result', { messages: MESSAGES.toSpliced(2, 1) }],
    ['parts call a from its result', { messages: MESSAGES.toSpliced(1, 1) }],
    ['changes an excluded call', { messages: MESSAGES.toSpliced(3, 2) }],
    ['changes an excluded call', { messages: MESSAGES.toSpliced(3, 2, ...ran('b', 'vault read key', 'shorter')) }],
    ['changes call a without archiving it', { omissions: [] }],
    ['archives an excluded call', { omissions: [withSecret] }],
  ])('is refused whole if it %s', async (fault, change) => {
    const decide = (event, archive) => ({ ...foldFirstCall(event, archive), ...change });
    const { fold, rows, originals } = folding(decide, { config: 'hooks.filter.exclude = ["vault"]' });
    expect([(await fold()).messages, originals()]).toEqual([undefined, 0]);
    expect(rows()).toEqual([{ action: 'error', reason: `the edit ${fault}`, removed: 0 }]);
  });

  test.each([
    [{ env: { TOOLKIT_RAW: '1' } }],
    [{ config: 'hooks.enabled = false' }],
    [{ config: 'hooks.filter.exclude_sessions = ["session-1"]' }],
    [{ config: 'hooks.filter.exclud = ["vault"]' }],
    [{ config: 'not toml' }],
  ])('is not asked for, and nothing is kept, with %j', async (switches) => {
    const { home, fold, rows, originals } = folding(foldFirstCall, switches);
    const { messages } = await fold();
    writeFileSync(home.configFile, '');
    expect([messages, rows(), originals()]).toEqual([undefined, [], 0]);
  });

  test('does not happen if the disk fills after its first original', async () => {
    const noise = Buffer.from(crypto.getRandomValues(new Uint8Array(60_000)));
    const { fold, session, originals } = folding((event, archive) => {
      const decision = foldFirstCall(event, archive);
      return { ...decision, omissions: [...decision.omissions, { content: noise, subject: '', calls: [] }] };
    });
    const { db } = session.context.store();
    db.pragma(`max_page_count = ${db.pragma('page_count', { simple: true }) + 2}`);
    expect(await fold()).toMatchObject({ reason: expect.stringContaining('full') });
    expect(originals()).toBe(0);
  });

  test('does not happen while the database is locked', async () => {
    const { fold, store, originals } = folding(foldFirstCall);
    store().db.exec('BEGIN IMMEDIATE');
    const { messages, reason } = await fold();
    store().db.exec('ROLLBACK');
    expect([messages, reason, originals()]).toEqual([undefined, expect.stringContaining('locked'), 0]);
  });
});

describe('a stub', () => {
  const stubbing = (at) => ({
    pack: 'hooks',
    name: 'stub',
    decide: ({ history: { uses } }) => ({
      reason: 'due',
      stubs: [{ use: uses[at], part: 'result', reason: 'old', omitted: ({ length }) => `${length} characters` }],
      renew: [{ content: SECRET, subject: '', calls: ['b'] }],
    }),
  });
  const edit = ({ origin, session }, at) =>
    editHistory({ origin, ...historyOf(MESSAGES), unconfirmed: true }, stubbing(at), session.historyPorts('hooks'));

  test('is no saving until the provider has applied it, and the trace shows both sides', () => {
    const box = folding(undefined, { config: 'hooks.filter.exclude = ["vault"]' });
    const [stub] = edit(box, 0).stubs;
    expect(stub.text).toBe(`[toolkit: left out 1800 characters. Original: expand ${stub.archiveId}]`);
    expect([box.rows(), box.originals()]).toEqual([[{ action: 'unreached', reason: 'old', removed: 0 }], 1]);
    const { measurements, trace } = box.store();
    measurements.confirm('stub', [{ callId: 'a', ...stub }]);
    expect(box.rows()).toEqual([{ action: 'replace', reason: 'old', removed: 1800 - stub.text.length }]);
    expect(trace.comparison(trace.recent()[0])).toEqual({ subject: 'make', original: BUILD, given: stub.text });
  });

  test('never takes the place of an excluded call', () => {
    const box = folding(undefined, { config: 'hooks.filter.exclude = ["vault"]' });
    expect([edit(box, 1).stubs, box.originals()]).toEqual([[], 0]);
  });
});
