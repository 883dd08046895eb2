import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Sandbox } from '../../harness/sandbox.ts';
import { statsOfOutput, unpricedAmong } from '../usage.ts';
import { gemini, OFFLINE_SETTINGS } from './gemini.ts';

gemini.test('a chat and what the run printed give the same tokens', async () => {
  const box = Sandbox.create();
  box.write('.gemini/settings.json', OFFLINE_SETTINGS);
  box.write('.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  const run = await gemini.run(box, [
    { tool: 'list_directory', input: { dir_path: '.' } },
    { text: 'Done.', inputTokens: 2000 },
  ]);
  const expected = { totals: { input: 2100, output: 20, unpricedRequests: 0 }, skipped: [] };
  expect(await box.json(['stats'])).toMatchObject(expected);
  expect(await statsOfOutput(box, run)).toMatchObject(expected);
});

// By default it has a model choose among these for each prompt, so it has no one default.
gemini.test('each model that the host may choose has a price', () => {
  const bundle = join(import.meta.dirname, 'node_modules/@google/gemini-cli/bundle');
  const named = readdirSync(bundle)
    .filter((name) => name.endsWith('.js'))
    .flatMap((name) => [
      ...readFileSync(join(bundle, name), 'latin1').matchAll(/^var \w+_MODEL = "(gemini-\d[^"]*)"/gm),
    ])
    .map(([, model]) => model);
  expect(named).toContain('gemini-2.5-pro');
  expect(unpricedAmong([...new Set(named)])).toEqual([]);
});
