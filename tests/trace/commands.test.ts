import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { noisyTestRun } from '../harness/samples.ts';
import { Sandbox } from '../harness/sandbox.ts';

test('a hook call is listed, shown, exported, replayed and cleared', async () => {
  const box = Sandbox.create();
  expect((await box.toolkit(['trace'])).stdout).toContain('The trace is empty');
  expect(existsSync(box.dataDir)).toBe(false);
  await box.install('hooks', '--host', 'claude');
  const call = { tool_name: 'Bash', tool_use_id: 'toolu_1', tool_input: { command: 'npm test \u001b[2J' } };
  const tool_response = { stdout: noisyTestRun(), stderr: '', interrupted: false };
  const payload = { hook_event_name: 'PostToolUse', session_id: 's', cwd: box.project, ...call, tool_response };
  const reply = await box.run(box.launcher, ['hook', 'claude'], { input: JSON.stringify(payload) });
  const given = JSON.parse(reply.stdout).hookSpecificOutput.updatedToolOutput.stdout;

  expect((await box.json(['trace', '--text'])).entries).toMatchObject([{ callId: 'toolu_1', texts: { given } }]);
  const { stdout: shown } = await box.toolkit(['trace', 'toolu_1', '--text']);
  expect(shown).toMatch(/hooks\/guard +nothing to say\n +hooks\/filter +replace: /);
  expect(shown).not.toContain('\u001b');

  const file = join(box.project, 'run.json');
  expect(await box.json(['trace', 'export', '--out', file])).toMatchObject({ exitCode: 0, exported: 1 });
  const recorded = readFileSync(file, 'utf8');
  writeFileSync(file, recorded.replace('"replacement": "', '"replacement": "other '));
  expect(await box.json(['trace', 'replay', file])).toMatchObject({
    exitCode: 1,
    differences: [{ entry: 1, what: 'replacement, line 1' }],
  });
  expect((await box.toolkit(['trace', 'replay', file, '--update'])).exitCode).toBe(0);
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual(JSON.parse(recorded));

  expect(await box.json(['trace', 'clear', '--yes'])).toMatchObject({ entries: 1 });
  expect(await box.json(['trace', '1'])).toMatchObject({
    exitCode: 1,
    error: { message: expect.stringContaining('nothing under') },
  });
});
