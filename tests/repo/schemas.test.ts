import { toJsonSchema } from '@valibot/to-json-schema';
import { expect, test } from 'vitest';
import { repoExport } from '../../packs/graph/index.ts';
import { errorsAgainst, folderWith, SCHEMAS, schemaFile } from './fixture.ts';

// `npm test -- tests/repo/schemas.test.ts -u` rewrites them.
test.each(Object.keys(SCHEMAS))('the published schema of %s is the one in the code', async (name) => {
  const schema = {
    title: `toolkit repo: ${name}, version 1`,
    ...toJsonSchema(SCHEMAS[name], { ignoreActions: ['finite', 'normalize'] }),
  };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(schemaFile(name));
});

test('a published schema refuses what is wrong', async () => {
  const { inventory } = await repoExport(folderWith({ 'a.js': 'a\n' }).options);
  expect(errorsAgainst('inventory', inventory)).toEqual([]);
  for (const change of [
    { schemaVersion: 2 },
    { totals: undefined },
    { files: [{ ...inventory.files[0], path: '/a.js' }] },
  ])
    expect(errorsAgainst('inventory', { ...inventory, ...change })).not.toEqual([]);
  expect(errorsAgainst('policy', { rule: [{ metric: 'code', max: 1 }] })).toEqual([]);
  expect(errorsAgainst('policy', { rule: [{ metric: 'code', maximum: 1 }] })).not.toEqual([]);
});
