import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { challenge } from '../../packs/proxy/daemon/client.ts';
import { testNeeding } from '../harness/needs.ts';
import { fileText } from '../proxy/agent.ts';
import { mountNamespace, smallDisk } from './disk.ts';
import { DATABASES, Machine } from './machine.ts';
import { figure, range, sized } from './scale.ts';
import { Promises, Session } from './session.ts';

let machine: Machine;
beforeAll(async () => {
  machine = await Machine.start();
});
afterAll(() => machine?.dispose());

/** These agents expand every result, for which the filters rightly back off after twenty. */
function forgetExpands() {
  machine.open(DATABASES[0]).exec('DELETE FROM expands; DELETE FROM decisions').close();
}
beforeEach(forgetExpands);

async function join(name, promises) {
  const session = await new Session(machine, name, promises).connect();
  onTestFinished(() => session.close());
  return session;
}

/** A hook that is starved of time passes the result whole, which is right, so it gets more tries. */
const shortened = (session) => vi.waitUntil(() => session.runTests(), { timeout: 120_000 });

function expectSound() {
  for (const database of DATABASES) expect(machine.query(database, 'PRAGMA integrity_check')).toEqual(['ok']);
  const unreachable =
    'SELECT id FROM originals WHERE expired_at IS NULL AND id NOT IN (SELECT id FROM original_bodies)';
  const miscounted = 'SELECT bytes - (SELECT total(length(deflated)) FROM original_bodies) FROM archive_size';
  expect([unreachable, miscounted].map((sql) => machine.query(DATABASES[0], sql))).toEqual([[], [0]]);
}

/** The results that the proxy has taken out of an agent's history come back as the agent sent them. */
async function expectStubsExpand(session) {
  const results = ({ messages }) => messages.flatMap(({ content }) => content).filter((block) => block.tool_use_id);
  const { body, arrived } = session.model.sent.at(-1);
  const sent = results(JSON.parse(body));
  const stubs = results(arrived).flatMap(({ content }, at) => {
    const id = /expand ([0-9a-f]{10,})/.exec(JSON.stringify(content))?.[1];
    return id ? [[id, sent[at].content]] : [];
  });
  for (const [id, original] of stubs) expect(await session.call('expand', { id })).toBe(original);
  return stubs.length;
}

test('twenty agents at once, on one data dir and one proxy, are all answered and lose nothing', async () => {
  const promises = new Promises();
  const rounds = sized(2, 60);
  const sessions = await Promise.all(range(20).map((n) => join(`agent${n}`, promises)));
  expect((await Promise.all(sessions.map((session) => session.begin()))).filter(Boolean)).toEqual([]);
  const answeredBefore = machine.provider.answered;
  const work = async (session) => {
    await session.runTests({ warm: false });
    for (const round of range(rounds)) {
      const id = await session.runTests();
      if (id) expect(await session.call('expand', { id })).toBe(promises.originals.get(id));
      await session.saveNote();
      const paths = range(sized(8, 2)).map((n) => `/src/${session.name}/${round}-${n}.ts`);
      await session.model.turn(
        ...paths.map((path) => ({ name: 'Read', input: { file_path: path }, content: fileText(path) })),
      );
    }
  };
  await Promise.all(sessions.map(work));
  forgetExpands();
  await shortened(sessions[0]);

  await promises.expectKept(sessions[0]);
  const stubs = await Promise.all(sessions.map(expectStubsExpand));
  expect(machine.query(DATABASES[1], 'SELECT count(*) FROM notes')).toEqual([20 * rounds]);
  expect([machine.provider.rejected, machine.provider.answered - answeredBefore]).toEqual([[], 20 * rounds]);
  const billed = () => machine.query(DATABASES[2], "SELECT count(*) FROM requests WHERE session LIKE 'agent%'");
  await vi.waitFor(() => expect(billed()).toEqual([20 * rounds]), { timeout: 60_000 });
  expectSound();
  figure('Twenty agents: results shortened and expanded', promises.originals.size);
  figure('Twenty agents: results passed whole, for a lock or a deadline', promises.passedWhole);
  figure(
    'Twenty agents: stubs of the proxy expanded',
    stubs.reduce((sum, count) => sum + count),
  );
  figure('Twenty agents: notes saved, and requests relayed', 20 * rounds);
});

test('settings that are changed at the same moment wait their turn, and all hold', async () => {
  const keys = ['archive.max_days', 'stats.max_days', 'trace.max_days'];
  const release = await lockfile.lock(machine.home.root, {
    lockfilePath: machine.home.lock,
    stale: 5000,
    update: 1000,
  });
  const changes = Promise.all(keys.map((key) => machine.toolkit(['config', 'set', key, '333'])));
  for (const key of keys.slice(0, 2))
    expect((await machine.toolkit(['config', 'get', key])).stdout).not.toContain('333');
  await release();
  expect((await changes).map(({ exitCode }) => exitCode)).toEqual([0, 0, 0]);
  expect(machine.box.read('.toolkit/config.toml').match(/= 333/g)).toHaveLength(keys.length);
});

test('servers and the proxy, killed while they write, lose nothing that they acknowledged', async () => {
  const promises = new Promises();
  const presences = [];
  const victim = async (name) => {
    const session = await join(name, promises);
    await Promise.all([shortened(session), session.saveNote()]);
    const writing = async (write) => {
      for (;;) await write();
    };
    const ended = Promise.allSettled([writing(() => session.runTests()), writing(() => session.saveNote())]);
    presences.push(`${session.transport.pid}.pid`);
    await sleep(Math.random() * 60);
    process.kill(session.transport.pid, 'SIGKILL');
    for (const { reason } of await ended) expect(reason.message).toMatch(/closed|not connected|EPIPE/i);
  };
  const survivor = await join('survivor', promises);
  await survivor.begin();
  await survivor.model.read(10);
  let stubs = 0;
  for (const wave of range(sized(1, 25))) {
    await Promise.all(range(4).map((n) => victim(`victim${wave}-${n}`)));
    const { pid } = await vi.waitUntil(
      async () => ((found) => found.pid && found)(await challenge(machine.proxyState)),
      60_000,
    );
    const interrupted = survivor.model.read(1).catch(() => {});
    await sleep(Math.random() * 20);
    process.kill(pid, 'SIGKILL');
    await interrupted;
    await vi.waitUntil(async () => (await challenge(machine.proxyState)).is === 'nobody', 60_000);
    await vi.waitUntil(async () => (await survivor.begin('UserPromptSubmit')) === undefined, 120_000);
    await survivor.model.read(sized(25, 3));
    stubs = await expectStubsExpand(survivor);
  }

  await promises.expectKept(await join('heir', promises));
  expect(stubs).toBeGreaterThan(0);
  expectSound();
  await vi.waitFor(
    () => expect(readdirSync(machine.home.folder('run')).filter((name) => presences.includes(name))).toEqual([]),
    60_000,
  );
  figure('Kills: servers killed, and a quarter as many proxies', presences.length);
  figure('Kills: originals, stubs and notes that came back', promises.originals.size + stubs + promises.notes.size);
});

test('a process that keeps every database locked holds up no hook and no request', async () => {
  const promises = new Promises();
  const session = await join('waiting', promises);
  await session.begin();
  await Promise.all([shortened(session), session.saveNote()]);
  const holders = DATABASES.map((database) => machine.open(database).exec('BEGIN IMMEDIATE'));
  onTestFinished(() => holders.forEach((db) => void db.close()));

  expect([await session.runTests(), await session.runTests({ warm: false })]).toEqual([undefined, undefined]);
  expect(await session.begin('UserPromptSubmit')).toBeUndefined();
  await session.model.read(1);
  await promises.expectKept(session);
});

describe.each([
  ['full', 'fill', 'free'],
  ['read-only', 'protect', 'unprotect'],
])('on a %s disk', (kind, spoil, mend) => {
  const STEP = /disk is full or read-only|Free some disk space/;

  testNeeding(mountNamespace())('agents go on, what was kept can be read, and a write says why it failed', async () => {
    const disk = await smallDisk(machine);
    onTestFinished(() => disk.dispose());
    const promises = new Promises();
    const earlier = await join(`before-${kind}`, promises);
    await earlier.begin();
    const [id] = await Promise.all([shortened(earlier), earlier.saveNote(), earlier.model.read(1)]);
    // The archive is left with a write-ahead log, and the other databases with none.
    process.kill(earlier.transport.pid, 'SIGKILL');
    await machine.stopProxy();
    await disk[spoil]();

    const session = await join(kind, promises);
    await vi.waitUntil(async () => (await session.begin('UserPromptSubmit')) === undefined, 120_000);
    await session.model.read(2);
    expect([await session.runTests(), await session.runTests({ warm: false })]).toEqual([undefined, undefined]);
    await expect(session.saveNote()).rejects.toThrow(STEP);
    await promises.expectKept(session);
    expect((await machine.toolkit(['expand', id])).stdout).toBe(promises.originals.get(id));
    expect(await machine.toolkit(['stats', '--json'])).toMatchObject({ exitCode: 0 });
    const status = await machine.toolkit(['status', '--json']);
    expect([status.exitCode, status.stdout]).toEqual([1, expect.stringMatching(STEP)]);

    await disk[mend]();
    // A full disk mends under a running server. A mount stays as a process first saw it.
    const later = kind === 'full' ? session : await join(`after-${kind}`, promises);
    await Promise.all([shortened(later), later.saveNote()]);
    await promises.expectKept(later);
  });
});

testNeeding(mountNamespace())(
  'a disk that fills while agents write costs them nothing that was acknowledged',
  async () => {
    const disk = await smallDisk(machine);
    onTestFinished(() => disk.dispose());
    const promises = new Promises();
    const sessions = await Promise.all(range(sized(2, 8)).map((n) => join(`filling${n}`, promises)));
    await Promise.all(sessions.map((session) => Promise.all([shortened(session), session.saveNote()])));
    await disk.fill();
    await disk.shell('truncate -s -300K "$DIR/filler"');
    const untilFull = async (session) => {
      for (let refused = 0; refused < 3; ) {
        const isWhole = !(await session.runTests());
        const fault = await session.saveNote().then(
          () => undefined,
          ({ message }) => message,
        );
        if (fault) expect(fault).toMatch(/Free some/);
        if (isWhole && fault) refused++;
      }
    };
    await Promise.all(sessions.map(untilFull));
    await promises.expectKept(sessions[0]);
    const off = await machine.toolkit(['off']);
    if (off.failed) expect(off.stderr).toMatch(/toolkit is off, but.*\n.*Free some/);
    await disk.free();
    await promises.expectKept(sessions[1]);
  },
);
