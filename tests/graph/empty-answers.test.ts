import { expect, test } from 'vitest';
import { repoWith } from './repo.ts';

const WORKSPACE = {
  '.gitignore': 'api/\nrepos/\ndist/\n',
  'api/.git/HEAD': '',
  'api/a.ts': 'function needle() {}',
  'repos/web/.git/HEAD': '',
  'vendor/lib/.git/HEAD': '',
  'dist/a.js': 'needle()',
  'src/a.ts': 'export const a = 1;',
  'src/db.yml': 'password: needle22x',
  'vault/plan.ts': 'needle',
  '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(./vault/**)'] } }),
};

test.each([
  ['search', { query: 'needle' }],
  ['search', { query: 'needle', include: ['*.ts', '*.js'] }],
  ['search', { query: 'needle', mode: 'path' }],
  ['symbol', { name: 'needle' }],
  ['callers', { name: 'needle' }],
  ['context', { task: 'needle' }],
])('an empty %s of %j says where it looked and what it left out', async (question, request) => {
  const { text } = await repoWith(WORKSPACE).graph[question](request);
  expect(text).toMatch(/^No[^\n]* Looked in \d files?\. Left out: [^\n]*\[root [^\n]*$/);
  expect(text).toContain('each to be asked as root: vendor/lib/, api/, repos/web/; ignored: dist/, repos/;');
  expect(text).toContain("1 path denied by the user's rules");
  expect(text).not.toMatch(/Exhaustive|vault/);
});

test('a task that is too long to use whole is told so', async () => {
  const { text } = await repoWith(WORKSPACE).graph.context({ task: `${'zzz '.repeat(2100)} export` });
  expect(text).toContain('only its start was used');
});

test('it names only what the scope could have held', async () => {
  const { graph } = repoWith(WORKSPACE);
  const textOf = async (request) => (await graph.search({ query: 'needle', ...request })).text;
  expect(await textOf({ include: ['src/**'] })).toContain(
    'Looked in 2 files. Left out: secrets hidden in: src/db.yml. [',
  );
  expect(await textOf({ include: ['dist/a.js'] })).toContain(
    'There was no file to look in. Left out: ignored: dist/. [',
  );
  expect((await graph.read({ path: 'api' })).text).toContain(
    'Left out: child repositories, each to be asked as root: api/.',
  );
});
