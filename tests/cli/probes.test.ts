// `status` proves each pack from outside, against a scratch data dir.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { Sandbox } from '../harness/sandbox.ts';

test('probes leave no row, no index and no sign of a call, whatever the user keeps agents from reading', async () => {
  const box = Sandbox.create();
  box.write('.claude/settings.json', { permissions: { deny: ['Read(**/*.py)'] } });
  await box.install('hooks', 'graph', '--host', 'claude');
  const { packs } = await box.json(['status']);
  const proven = packs
    .filter(({ version }) => version)
    .map(({ name, state, hosts }) => [name, state, hosts[0].lastCall]);
  expect(proven).toEqual([
    ['hooks', 'working', null],
    ['graph', 'working', null],
  ]);
  const db = new Database(join(box.dataDir, 'data/toolkit.db'));
  const rows = ['originals', 'decisions', 'traces', 'tool_calls'].flatMap((table) =>
    db.prepare(`SELECT * FROM ${table}`).all(),
  );
  db.close();
  expect([rows, existsSync(join(box.dataDir, 'packs/graph'))]).toEqual([[], false]);

  // A killed probe's folder is swept, and a running one's is not.
  const cache = join(box.dataDir, 'cache');
  const { stdout: endedPid } = execaSync('/bin/sh', ['-c', 'echo $$']);
  for (const pid of [endedPid, process.pid]) mkdirSync(join(cache, `scratch-${pid}-a`));
  await box.toolkit(['plugin', 'clean', '--yes']);
  expect(readdirSync(cache).filter((name) => name.startsWith('scratch'))).toEqual([`scratch-${process.pid}-a`]);
});

test('a data dir that the binary could not find by itself is not called working', async () => {
  const box = Sandbox.create();
  await box.install('memory', '--host', 'claude');
  rmSync(join(box.dataDir, '.toolkit-home'));
  const { state } = await box.status('memory');
  expect([state, existsSync(join(box.dataDir, '.toolkit-home'))]).toEqual(['inert', false]);
});
