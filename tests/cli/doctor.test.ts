import { appendFileSync, chmodSync, globSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { program, testNeeding } from '../harness/needs.ts';
import { Sandbox } from '../harness/sandbox.ts';

const SETTINGS = '.claude/settings.json';
const troubled = ({ findings }) => findings.filter(({ verdict }) => verdict === 'fail' || verdict === 'warn');

test('doctor finds a changed file, lost wiring and a damaged database, and --fix mends them', async () => {
  const box = Sandbox.create();
  await box.install('hooks', '--host', 'claude');
  expect(troubled(await box.json(['doctor']))).toEqual([]);

  const artifacts = join(box.dataDir, 'artifacts');
  const sample = readdirSync(artifacts, { recursive: true }).find((name) => name.endsWith('plugin.json'));
  appendFileSync(join(artifacts, sample), ' ');
  box.write(SETTINGS, {});
  writeFileSync(join(box.dataDir, 'data', 'toolkit.db'), 'not a database, but long enough to be read as one');
  const broken = await box.json(['doctor']);
  expect(broken.exitCode).toBe(1);
  expect(troubled(broken).map(({ area, fixable }) => [area, fixable])).toEqual([
    ['digests', true],
    ['wiring', true],
    ['store', true],
  ]);

  const mended = await box.json(['doctor', '--fix', '--yes']);
  expect([mended.exitCode, troubled(mended)]).toEqual([0, []]);
  expect(readdirSync(join(box.dataDir, 'data')).some((name) => name.includes('damaged'))).toBe(true);
});

testNeeding(program('sh'))('doctor only advises on rivals, an old host and a mistyped setting', async () => {
  const box = Sandbox.create();
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: '/opt/rtk hook claude' }] }] };
  box.write(SETTINGS, { hooks, env: { ANTHROPIC_BASE_URL: 'http://user:secret@localhost:8787' } });
  chmodSync(box.write('tools/claude', '#!/bin/sh\necho "1.0.3 (Claude Code)"\n'), 0o755);
  writeFileSync(join(box.project, '.toolkit.toml'), 'archive.max_dayz = 1');
  const settings = box.read(SETTINGS);

  const report = await box.json(['doctor', '--fix', '--yes'], { env: { PATH: join(box.home, 'tools') } });
  expect(troubled(report).map(({ message }) => message)).toEqual([
    expect.stringContaining('archive.max_dayz'),
    expect.stringContaining('Claude Code 1.0.3 is older'),
    expect.stringContaining('runs rtk'),
    expect.stringContaining('local proxy, http://localhost:8787'),
  ]);
  expect([report.exitCode, box.read(SETTINGS)]).toEqual([0, settings]);
});

test('status names each damaged database, export saves what it can, and the printed repair works', async () => {
  const box = Sandbox.create();
  await box.install('memory', 'graph', '--host', 'claude');
  const texts = Array.from({ length: 40 }, (_, n) => `note${n} ${`word${n} `.repeat(80)}`.trim());
  await box.toolkit(['memory', 'import', '-'], { input: JSON.stringify(texts.map((text) => ({ text }))) });
  writeFileSync(join(box.project, 'a.js'), 'function first() {}\n');
  await box.toolkit(['graph', 'index']);
  await box.toolkit(['stats']);
  await box.toolkit(['memory', 'export', '--out', 'backup.jsonl']);
  const backup = readFileSync(join(box.project, 'backup.jsonl'));
  const databases = globSync('**/{memory,usage,index-*}.db', { cwd: box.dataDir }).map((name) =>
    join(box.dataDir, name),
  );
  expect(databases.length).toBe(3);
  for (const path of databases) {
    const bytes = readFileSync(path);
    const page = path.endsWith('memory.db') ? Math.floor(bytes.indexOf('word20 word20 word20') / 4096) : 1;
    writeFileSync(path, bytes.fill(0xa5, page * 4096, (page + 1) * 4096));
  }

  const { exitCode, packs } = await box.json(['status']);
  const damaged = { reason: expect.stringContaining('is damaged'), fix: expect.stringMatching(/ doctor --fix --yes$/) };
  expect([exitCode, ...packs.filter(({ version }) => version)]).toMatchObject([1, damaged, damaged]);
  expect(troubled(await box.json(['doctor'])).filter(({ area }) => area === 'store').length).toBe(3);

  const saved = await box.json(['memory', 'export', '--out', 'backup.jsonl']);
  expect([saved.exitCode, saved.exported + saved.lost, saved.lost > 0 && saved.lost < 8]).toEqual([1, 40, true]);
  expect(readFileSync(join(box.project, saved.path), 'utf8').trim().split('\n').length).toBe(saved.exported);
  expect(readFileSync(join(box.project, 'backup.jsonl')).equals(backup)).toBe(true);

  const mended = await box.json(['doctor', '--fix', '--yes']);
  expect([mended.exitCode, troubled(mended)]).toEqual([0, []]);
  expect(await box.json(['memory', 'export'])).toMatchObject({ exitCode: 0, exported: saved.exported });
  expect((await box.toolkit(['memory', 'search', 'word3'])).stdout).toContain('note3');
});
