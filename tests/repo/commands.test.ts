import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../harness/sandbox.ts';
import { branching, folderWith, valid } from './fixture.ts';

test('the installed binary runs every repo command', async () => {
  const box = Sandbox.create();
  const { scratch, root, commit, read } = folderWith({
    'src/a.js': branching('a', 3),
    'vault/b.js': 'hidden\n',
    'Ä.md': 'a\n',
  });
  commit({ '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(./vault/**)'] } }) });
  const run = (line, env) =>
    box.run(box.launcher, ['repo', ...line.split(' ')], {
      cwd: join(root, 'src'),
      env: { PATH: process.env.PATH, ...env },
    });
  const json = async (line) => valid(JSON.parse((await run(`${line} --json`)).stdout));
  await box.install('graph', '--host', 'none');

  expect((await run('baseline --out ../../baseline.json')).exitCode).toBe(0);
  valid(JSON.parse(readFileSync(join(scratch, 'baseline.json'), 'utf8')));
  expect((await json('gate --baseline ../../baseline.json')).passed).toBe(true);
  commit({ 'src/a.js': branching('a', 12) });
  expect(await run('gate --baseline ../../baseline.json')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/ratchet.max_complexity\n.*rose from 3 to 12/),
  });
  expect(await run('gate --policy none.toml')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('none.toml'),
  });

  expect((await run('export --format csv')).stdout).toContain('\nsrc/a.js,JavaScript,source,src,14,0,0,');
  expect(await run('analyze --no-git')).toMatchObject({
    stdout: expect.stringContaining('12  src/a.js:1 a'),
    stderr: expect.stringContaining('git was turned off'),
  });
  expect((await json('cockpit --base HEAD~1')).plan[0].path).toBe('src/a.js');

  const { stdout: payload } = await run('context --budget 2000', {
    LANG: 'sv_SE.UTF-8',
    LC_ALL: 'tr_TR.UTF-8',
    TZ: 'Asia/Tokyo',
  });
  const manifest = await json('handoff --budget 2000 --out ../handoff');
  expect(manifest.excluded).toEqual([
    { path: 'handoff/', reason: 'output' },
    { path: 'vault/b.js', reason: 'denied' },
  ]);
  expect(read('handoff/code.txt')).toBe(payload);
  expect(existsSync(join(box.dataDir, 'packs', 'graph'))).toBe(false);
});
