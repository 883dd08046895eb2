import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { testNeeding } from '../harness/needs.ts';
import { builtRelease } from '../harness/release.ts';
import { Sandbox } from '../harness/sandbox.ts';

const withDevFull = testNeeding(!existsSync('/dev/full') && 'needs /dev/full');
const inShell = async (line) => Sandbox.create().run('/bin/sh', ['-c', line, (await builtRelease()).binary]);

withDevFull('a full stdout gives one line and exit 1, at every entry that prints', async () => {
  for (const args of ['--help', '--version', 'status --json', 'config list', '--list-commands', '--self-check']) {
    const { exitCode, stderr } = await inShell(`"$0" ${args} >/dev/full`);
    expect([exitCode, stderr], args).toEqual([1, expect.stringMatching(/^Error: The output could not .*ENOSPC.*\n$/)]);
  }
});

withDevFull('a file that takes only the start of the output is no success', async () => {
  const { exitCode, stderr } = await inShell('ulimit -f 1; "$0" --list-commands >out');
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/^Error: The output could not .*EFBIG.*\n$/)]);
});
