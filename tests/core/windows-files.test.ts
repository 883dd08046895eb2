import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { testNeeding } from '../harness/needs.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { noWindows, runOnWindows } from '../harness/windows.ts';

testNeeding(noWindows())(
  'on Windows an open file is replaced once its reader lets go, or else stays whole',
  async () => {
    const sandbox = Sandbox.create();
    const printed = await runOnWindows(sandbox, join(import.meta.dirname, '../fixtures/replace-open-files.js'));
    expect(printed).toMatch(/^\{/);
    expect(JSON.parse(printed)).toEqual({
      released: { replaced: true, tries: 3 },
      withdrawn: { replaced: false, tries: 3 },
      held: { error: expect.stringMatching(/held: .*open in another program.* Close that program/) },
    });
    const files = readdirSync(sandbox.project).filter((name) => name !== '.git');
    expect(Object.fromEntries(files.map((name) => [name, readFileSync(join(sandbox.project, name), 'utf8')]))).toEqual({
      released: 'new',
      withdrawn: 'old',
      held: 'old',
    });
  },
);
