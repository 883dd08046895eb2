import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Home } from '../../core/system/home.ts';
import { editFiles } from '../../engines/install/apply/edit-files.ts';
import { Sandbox } from '../harness/sandbox.ts';

test('a folder made for one file goes with the last file in it, whichever that is', () => {
  const sandbox = Sandbox.create();
  const home = new Home(join(sandbox.root, 'data'));
  home.ensure();
  const goals = ['.host/first.json', '.host/below/second.json'].map((name) => {
    const path = join(sandbox.home, name);
    const edit = { file: path, format: 'json', label: 'a key', op: 'set', path: ['key'], value: 1 };
    return { path, format: 'json', edits: [edit] };
  });
  editFiles({ home }, goals);
  expect(goals.map(({ path }) => existsSync(path))).toEqual([true, true]);
  for (const goal of goals) editFiles({ home }, [{ ...goal, edits: [] }]);
  expect(readdirSync(sandbox.home)).toEqual([]);
});
