// The pack as a host's mod meets it: through the session, with real settings, prices, transcripts and a database.
import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { historyOf } from '../../core/kernel/messages.ts';
import { PackSession } from '../../core/session/session.ts';
import { chooseDeferredTools } from '../../packs/compact/defer.ts';
import { pack } from '../../packs/compact/index.ts';
import { packLoaders } from '../../packs/registry.ts';
import { machine, write } from '../trace/machine.ts';
import { answer, idsIn, task, textOf, user, work } from './histories.ts';

function installed(config = '') {
  const box = machine({ packs: ['compact'] });
  write(box.home.configFile, `compact.holdout = 0\n${config}`);
  const origin = { ...box.origin, model: 'claude-opus-5-6' };
  const policy = () => pack.fold(box.context());
  const when = async (messages, more) =>
    (await policy()).when({ origin, messages, ...historyOf(messages), contextTokens: 60_000, ...more });
  const fold = async (messages, more) => {
    const session = new PackSession(box.home, box.project, packLoaders, {});
    const outcome = await session.fold({ origin, messages, trigger: 'auto', midTask: false, ...more }, 'claude');
    session.close();
    return outcome;
  };
  return { ...box, origin, policy, when, fold };
}

const HISTORY = [...task('a'), ...task('b'), ...task('c'), user('Next.')];

describe('timing', () => {
  test('takes a cache for cold only when the host says so', async () => {
    const { when } = installed();
    const timings = await Promise.all([false, true, undefined].map((isWarm) => when(HISTORY, { cache: { isWarm } })));
    expect(timings.map(({ now }) => now)).toEqual([true, false, false]);
  });

  test("goes by the model's prices, the cache's lifetime and the user's own prices", async () => {
    const fable = (box, ttl) =>
      box.when([], { origin: { ...box.origin, model: 'claude-fable-5-2[1m]' }, cache: { isWarm: true, ttl } });
    expect(await fable(installed(), '1h')).toEqual({ now: false, ceiling: 282_843 });
    expect(await fable(installed(), '5m')).toEqual({ now: false, ceiling: 223_607 });
    expect(await fable(installed('[prices."claude-fable-5-2"]\ncache_read = 0.8'), '1h')).toMatchObject({
      ceiling: 200_000,
    });
  });
});

test('a model whose provider refused a fold is left to the host, in any spelling, until the user says otherwise', async () => {
  const { origin, policy, when, fold, context, store } = installed();
  (await policy()).refused({ ...origin, model: 'us.anthropic.claude-opus-5-6-v1:0' });
  expect([await when(HISTORY), (await fold(HISTORY)).messages]).toEqual([undefined, undefined]);
  expect(store().archive.storedBytes).toBeGreaterThan(0);
  expect((await fold(HISTORY, { origin: { ...origin, model: 'claude-sonnet-5-6' } })).messages).toBeDefined();

  const [{ reason, step }] = await pack.findings(context());
  expect(reason).toContain('claude-opus-5-6');
  rmSync(/delete (.*)\.$/.exec(step)[1]);
  expect((await fold(HISTORY)).messages).toBeDefined();
});

test('a history of a million tokens folds, and its ids are in the database', async () => {
  const { fold, store } = installed();
  const tasks = Array.from({ length: 20 }, (_, n) => [user(`Do ${n}.`), ...work(`t${n}`, 22), answer('Done.')]).flat();
  const { messages, note } = await fold([...tasks, user('Next.')], { contextTokens: 1_000_000 });
  expect(note).toMatch(/^toolkit folded 440 old calls: 2,\d{3} KB of history is now \d KB\./);
  expect(new Set(idsIn(textOf(messages)).map((id) => store().archive.get(id).state))).toEqual(new Set(['found']));
});

test('there is no fold, and nothing is kept of one, while the archive has no room', async () => {
  const { fold, store } = installed('archive.max_mb = 1');
  const noise = () => Buffer.from(crypto.getRandomValues(new Uint8Array(60_000))).toString('base64');
  const history = Array.from({ length: 5 }, () => task('a')).flat();
  for (const { parts } of history) if (parts[0].type === 'result') parts[0].text = noise();
  const { messages, reason } = await fold([...history, user('Next.')]);
  expect([messages, reason, store().archive.storedBytes]).toEqual([undefined, expect.stringContaining('full'), 0]);
});

describe('deferred tools', () => {
  const RARE = ['Workflow', 'ScheduleWakeup', 'ReportFindings', 'ListAgents', 'Artifact'];

  /** Each of `sessions` is the tools that it called. */
  async function deferredAfter(sessions, box = installed()) {
    const folder = join(box.project, 'config');
    for (const [at, tools] of sessions.entries()) {
      const content = ['Bash', ...tools].map((name, n) => ({ type: 'tool_use', id: `t${at}-${n}`, name, input: {} }));
      const row = { type: 'assistant', sessionId: `s${at}`, timestamp: new Date(), message: { id: `m${at}`, content } };
      write(join(folder, 'projects', 'app', `s${at}.jsonl`), `not a row\n${JSON.stringify(row)}\n`);
    }
    await chooseDeferredTools(box.home, 'claude', { CLAUDE_CONFIG_DIR: folder });
    return (await box.policy()).deferredTools(box.origin);
  }
  const times = (count, ...tools) => Array.from({ length: count }, () => tools);

  test('with no history, those that are rare everywhere', async () => {
    const box = installed();
    expect([await (await box.policy()).deferredTools(box.origin), await deferredAfter([])]).toEqual([RARE, RARE]);
  });

  test('not one that this user calls', async () => {
    expect(await deferredAfter([['Workflow'], ...times(4)])).toEqual(RARE.slice(1));
  });

  test('a common one only once many sessions have done without it', async () => {
    expect(await deferredAfter(times(19, 'AskUserQuestion'))).toEqual(RARE);
    expect(await deferredAfter([['Agent'], ...times(19, 'AskUserQuestion')])).toEqual([...RARE, 'Agent']);
  });

  test('the choice holds for a day', async () => {
    const box = installed();
    await deferredAfter([], box);
    expect(await deferredAfter([['Workflow']], box)).toEqual(RARE);
    utimesSync(box.home.folder('packs', 'compact', 'deferred-claude.txt'), 0, 0);
    expect(await deferredAfter([['Workflow']], box)).toEqual(RARE.slice(1));
  });

  test('none if that is switched off', async () => {
    expect(await deferredAfter([], installed('compact.defer.enabled = false'))).toEqual([]);
  });
});
