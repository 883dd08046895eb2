// One user's whole time with the product: all packs on all hosts, from install.sh to uninstall.
import { createReadStream, existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { packLoaders } from '../../packs/registry.ts';
import { HOST_FILES } from '../formats/history.ts';
import { filler, writeFiles } from '../graph/repo.ts';
import { listen } from '../harness/loopback.ts';
import { anthropic } from '../harness/model/anthropic.ts';
import { startModel } from '../harness/model/mock.ts';
import { processesUnder } from '../harness/processes.ts';
import { builtRelease } from '../harness/release.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { bash, claude, onceConnected } from '../hosts/claude/claude.ts';
import { committed, git, NOTE, OUTPUT, withScripts } from '../hosts/project.ts';
import { proxySandbox } from '../proxy/installed.ts';

const PACKS = Object.keys(packLoaders);
const ROUNDS = 10;
const ours = (tool, input) => ({ tool: `mcp__toolkit__${tool}`, input });
const noticesIn = (text) => text.split('[toolkit: left out').length - 1;

async function serveReleases() {
  const served = { release: await builtRelease() };
  const { url, close } = await listen((request, response) => {
    const file = join(served.release.dir, basename(request.url));
    if (!existsSync(file)) return response.writeHead(404).end();
    createReadStream(file).pipe(response.writeHead(200, { 'content-length': statSync(file).size }));
  });
  onTestFinished(close);
  return Object.assign(served, { url });
}

/** Each round runs tests, reads a file twice and asks the graph. */
function longSession(box) {
  const rounds = Array.from({ length: ROUNDS }, (_, round) => {
    writeFiles(box.project, { [`run${round}.txt`]: noisyTestRun(150, `round${round}`) });
    writeFiles(box.project, { [`src/part${round}.ts`]: filler(`computePart${round}`, 200) });
    writeFileSync(join(box.project, `test${round}`), `#!/bin/sh\ncat run${round}.txt\n`, { mode: 0o755 });
    const read = bash(`cat src/part${round}.ts`);
    return [bash(`./test${round}`), read, read, ours('symbol', { name: `computePart${round}` })];
  });
  const fetchFirst = ({ results }) => ours('expand', { id: noticeIdIn(results[0].text) });
  return [
    onceConnected(box, bash('./passing')),
    fetchFirst,
    ...rounds.flat(),
    bash('./failing'),
    ours('memory_save', NOTE),
  ];
}

claude.test('all packs install, work together, update, roll back and leave no trace', async () => {
  const { box } = proxySandbox();
  const served = await serveReleases();
  const script = longSession(withScripts(box));
  const model = await startModel(anthropic, script);
  const settings = { permissions: { allow: ['Bash'] }, env: { ANTHROPIC_BASE_URL: model.url } };
  const theirs = { ...HOST_FILES, '.claude/settings.json': JSON.stringify(settings, null, 4) };
  for (const [path, text] of Object.entries(theirs)) box.write(path, text);
  await committed(box);
  const env = { PATH: '/usr/bin:/bin' };
  const toolkit = async (...args) => {
    const { stdout, stderr, exitCode } = await box.run(box.launcher, [...args, '--json'], { env });
    expect(stderr, args.join(' ')).toBe('');
    return { exitCode, ...JSON.parse(stdout) };
  };
  const expectWorking = async (version) => {
    const { packs } = await toolkit('status');
    const inClaude = packs.map(({ name, version, hosts }) => [
      name,
      version,
      hosts.find(({ host }) => host === 'claude'),
    ]);
    expect(inClaude).toMatchObject(PACKS.map((name) => [name, version, { state: 'working' }]));
  };

  const installer = box.write('install.sh', await (await fetch(`${served.url}/install.sh`)).text());
  const args = [installer, '--from', served.url, 'plugin', 'install', ...PACKS, '--host', 'all', '--yes'];
  const installed = await box.run('/bin/sh', args, { env });
  expect(installed.exitCode, installed.all).toBe(0);
  await expectWorking(served.release.version);

  // A model whose history may be edited, and a short tail for this one task, so that the stubs can be seen.
  await toolkit('config', 'set', 'proxy.archive.age', '3');
  // The proxy edits no conversation that the compact pack serves.
  await toolkit('config', 'set', 'compact.enabled', 'false');
  const { turns } = await claude.run(box, { ...model, close() {} }, { args: ['--model', 'claude-sonnet-4-5'] });
  await toolkit('config', 'set', 'compact.enabled', 'true');
  expect(turns).toHaveLength(script.length + 1);
  const fresh = turns.slice(1).map(({ results }) => results.at(-1));
  expect(fresh[0].text.length).toBeLessThan(OUTPUT.passing.length / 5);
  expect(fresh[1].text).toContain(OUTPUT.passing.trimEnd());
  expect(turns.flatMap(({ results }) => results).filter(({ text }) => noticesIn(text) > 1)).toEqual([]);
  const pointing = turns.filter(({ results }) => results.at(-1)?.text.includes('identical to'));
  expect(pointing.length).toBeGreaterThan(ROUNDS / 2);
  for (const { results } of pointing) expect(results.at(-2).text).toContain('const q197');
  expect(turns.at(-1).results[3].text).toMatch(/^\[toolkit: .*expand \w+\]/);
  expect(await git(box, 'status', '--porcelain')).toBe('');

  // Each pack is credited only with what it was given, so their savings add up to no more than was there.
  const db = new Sqlite(join(box.dataDir, 'data', 'toolkit.db'), { readonly: true });
  const rows = db.prepare("SELECT * FROM decisions WHERE action = 'replace' ORDER BY rowid").all();
  db.close();
  expect(new Set(rows.map(({ pack, feature }) => `${pack} ${feature}`))).toEqual(
    new Set(['hooks filter', 'hooks guard', 'proxy archive']),
  );
  for (const [call, steps] of Map.groupBy(rows, ({ call_id }) => call_id)) {
    expect(new Set(steps.map(({ feature }) => feature)).size, call).toBe(steps.length);
    // The proxy measures a result as JSON, which is a little longer.
    if (steps[1]) expect(steps[1].bytes_before, call).toBeLessThan(steps[0].bytes_after * 1.3);
  }
  const { totals } = await toolkit('stats');
  expect(totals.requests).toBe(turns.length);

  const first = served.release;
  served.release = await builtRelease('0.1.1');
  const wiring = box.read('.claude/settings.json');
  for (const [command, { version }] of [
    ['update', served.release],
    ['rollback', first],
  ]) {
    await toolkit(command, '--yes');
    await expectWorking(version);
    expect(box.read('.claude/settings.json')).toBe(wiring);
    expect((await toolkit('expand', noticeIdIn(fresh[0].text))).text).toBe(OUTPUT.passing);
    expect((await toolkit('memory', 'search', 'VPN')).notes).toMatchObject([{ title: NOTE.title }]);
  }

  expect(await toolkit('uninstall', '--yes')).toMatchObject({ exitCode: 0 });
  for (const [path, text] of Object.entries(theirs)) expect(box.read(path)).toBe(text);
  expect(box.read('.claude.json')).not.toContain('toolkit"');
  expect(readdirSync(box.home, { recursive: true }).filter((path) => /(?:^|\/)\.?toolkit[.-]?/.test(path))).toEqual([]);
  expect(processesUnder(box.dataDir)).toEqual([]);
  model.close();
});
