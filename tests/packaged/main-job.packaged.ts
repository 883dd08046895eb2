import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { bash, claude, onceConnected } from '../hosts/claude/claude.ts';

const { work, path } = JSON.parse(process.env.TEST_PACKAGED);
const PACKS = ['hooks', 'compact'];
const SETTINGS = '{ "permissions": { "allow": ["Bash"] } }';

const ways = {
  checkout: ['npm', '--prefix', join(work, 'checkout'), '--no-update-notifier', 'start', '--'],
  ...Object.fromEntries(['tarball', 'no-scripts', 'git'].map((name) => [name, [join(work, name, 'bin', 'toolkit')]])),
};

for (const [name, [file, ...args]] of Object.entries(ways)) {
  claude.test(`the main job runs from the ${name} install, and goes on once that is deleted`, async () => {
    const box = Sandbox.create();
    box.write('.claude/settings.json', SETTINGS);
    writeFileSync(join(box.project, 'output'), noisyTestRun());
    writeFileSync(join(box.project, 'run-tests'), '#!/bin/sh\ncat output\n');
    chmodSync(join(box.project, 'run-tests'), 0o755);

    const install = await box.run(file, [...args, 'plugin', 'install', ...PACKS, '--host', 'claude', '--yes'], {
      env: { PATH: path },
    });
    expect(install).toMatchObject({ exitCode: 0, all: expect.stringContaining('Claude Code: working') });
    rmSync(join(work, name), { recursive: true });

    const expand = ({ results }) => ({ tool: 'mcp__toolkit__expand', input: { id: noticeIdIn(results[0].text) } });
    const { results } = await claude.run(box, [onceConnected(box, bash('./run-tests')), expand]);
    expect(results[0].text.length).toBeLessThan(noisyTestRun().length / 10);
    expect(results[1].text).toBe(noisyTestRun());

    expect((await box.run(box.launcher, ['plugin', 'status'])).exitCode).toBe(0);
    expect((await box.run(box.launcher, ['plugin', 'remove', ...PACKS, '--purge', '--yes'])).exitCode).toBe(0);
    expect([box.read('.claude/settings.json'), existsSync(box.dataDir)]).toEqual([SETTINGS, false]);
  });
}
