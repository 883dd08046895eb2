import { expect, test } from 'vitest';
import { repoWith } from './repo.ts';

const LINES = ['getUser(id)', 'setuser = a || b', 'items[0].café', 'кот и котик', 'cafés \\n', '', 'x٣ items0'];

// But for the last group, the lines are those that ripgrep 16 gives with --smart-case.
test.each([
  ['getUser|setuser', [1, 2]],
  ['(get|set)user', [1, 2]],
  ['(?i)GETUSER\\(', [1]],
  ['^\\w+user\\W', [1, 2]],
  ['\\bcafé\\b', [3]],
  ['\\<котик\\>', [4]],
  ['^\\w+ \\w \\w+$', [4]],
  ['\\b\\w{5}\\b', [3, 4, 5]],
  ['x\\d', [7]],
  ['caf\\u00e9[[:alpha:]]', [5]],
  ['^\\s*$', [6]],
  ['\\Aitems', [3]],
  // Text that would be another pattern, or none.
  ['items[0]', [3, 7]],
  ['getUser(id)', [1]],
  ['getUser(', [1]],
  ['a || b', [2]],
  ['\\n', [5]],
])('%s finds its lines with no mode given', async (query, lines) => {
  const { data } = await repoWith({ 'a.txt': `${LINES.join('\n')}\n` }).graph.search({ query });
  expect(data.matches.map(({ line }) => line)).toEqual(lines);
});

test('each mode reads a query in its own way, and an empty answer says which', async () => {
  const { graph } = repoWith({ 'a.ts': 'one\ntwo\nones', 'b.md': 'one' });
  const places = async (request) =>
    (await graph.search(request)).data.matches.map(({ path, line = '' }) => path + line);
  expect(await places({ query: 'one|two', mode: 'identifier', include: ['!*.md'] })).toEqual(['a.ts1', 'a.ts2']);
  expect(await places({ query: '\\.(md|go)$', mode: 'path' })).toEqual(['b.md']);
  expect((await graph.search({ query: 'one|two', mode: 'text' })).text).toContain('"one|two" as plain text.');
  expect((await graph.search({ query: 'one(?=s)' })).text).toContain(
    'as plain text only, since it is no usable pattern',
  );
  expect((await graph.search({ query: 'one\\|two' })).text).toContain('| means "or"');
  await expect(graph.search({ query: '[a-z&&[^o]]', mode: 'regex' })).rejects.toThrow('not supported');
});
