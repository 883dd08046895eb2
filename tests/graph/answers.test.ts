import { describe, expect, test } from 'vitest';
import { filler, repoWith } from './repo.ts';

describe('symbol', () => {
  const FILES = {
    'src/a.ts': 'export class Reader {\n  open() { return 1; }\n}\nexport class Writer {\n  open() { return 2; }\n}\n',
    'tests/a.test.ts': 'class Reader {}\n',
    'src/big.ts': `export class Big {\n${filler('m', 200).replace('export function ', '')}  small(a: number): void {}\n}\n${filler('long', 900)}`,
  };

  test('gives the source of the one that is meant, and lists the others', async () => {
    const { graph } = repoWith(FILES);
    expect((await graph.symbol({ name: 'Writer.open' })).data.definitions).toMatchObject([
      { line: 5, text: '  open() { return 2; }' },
    ]);
    const { definitions } = (await graph.symbol({ name: 'Reader' })).data;
    expect(definitions.map(({ path, text }) => [path, text !== undefined])).toEqual([
      ['src/a.ts', true],
      ['tests/a.test.ts', false],
    ]);
    expect((await graph.symbol({ name: 'Reader', path: 'tests' })).text).toContain('class Reader {}');
  });

  test('a large class comes as signatures, and a long function says how to read on', async () => {
    const { graph } = repoWith(FILES);
    expect((await graph.symbol({ name: 'Big' })).text).toContain('\n 2-201 m()\n 202 small(a: number): void {}\n');
    const [{ text, cut }] = (await graph.symbol({ name: 'long' })).data.definitions;
    const rest = await graph.read({ path: 'src/big.ts', lines: cut.split(' ').at(-1) });
    expect(`${text}\n${rest.data.fragments[0].text}\n`).toBe(filler('long', 900));
  });

  test('a miss is one line, with near names and the root', async () => {
    const { graph, root } = repoWith(FILES);
    expect((await graph.symbol({ name: 'Raeder' })).text).toBe(
      `No definition of "Raeder". Near: Reader. Looked in 3 files. [root ${root}]`,
    );
  });
});

describe('callers', () => {
  const sitesOf = async (graph, name, path) =>
    (await graph.callers({ name, path })).data.callers.map(
      (each) => `${each.path}:${each.line} ${each.enclosing}${each.uncertain ? '?' : ''}`,
    );

  test('follows aliases and renamed exports, and tells namesakes apart', async () => {
    const { graph } = repoWith({
      'lib/parse.ts': 'export function parse() {}\nfunction twice() { parse(); }',
      'lib/index.ts': "export { parse as decode } from './parse';",
      'other.ts': 'export function parse() {}\nfunction own() { parse(); }',
      'alias.ts': "import { parse as p } from './lib/parse.js';\nconst viaAlias = () => p();",
      'barrel.ts': "import { decode } from './lib';\nfunction viaBarrel() { decode(); }",
      'module.ts': "import * as all from './lib/parse';\nfunction viaModule() { all.parse(); }",
      'rival.ts': "import { parse } from './other';\nfunction rival() { parse(); }",
      'unknown.ts': 'function unknown(x) { x.parse(); } // parse()\nfunction unrelated() { decode(); }',
    });
    expect(await sitesOf(graph, 'parse', 'lib')).toEqual([
      'alias.ts:2 viaAlias',
      'barrel.ts:2 viaBarrel',
      'lib/parse.ts:2 twice',
      'module.ts:2 viaModule',
      'unknown.ts:1 unknown?',
    ]);
  });

  test('a method is certain through self, and uncertain through a value', async () => {
    const method = (name) => `class ${name}:\n    def save(self): pass\n    def close(self): self.save()\n`;
    const { graph } = repoWith({ 'a.py': `${method('User')}${method('Order')}def run(x): x.save()\n` });
    expect(await sitesOf(graph, 'User.save')).toEqual(['a.py:3 User.close', 'a.py:7 run?']);
    expect((await graph.callers({ name: 'User.save' })).text).toContain('7 in run (uncertain)');
  });

  test("knows a package's reach, and the uses of a type", async () => {
    const { graph } = repoWith({
      'store/a.go': 'package store\ntype Row struct{}\nfunc Load() {}',
      'store/b.go': 'package store\nfunc warm(r Row) { Load() }',
      'cache/a.go': 'package cache\nfunc Load() {}\nfunc fill() { Load() }',
      'main.go': 'package main\nimport "example.com/app/store"\nfunc main() { store.Load() }',
    });
    expect(await sitesOf(graph, 'store.Load')).toEqual(['main.go:3 main', 'store/b.go:2 warm']);
    expect(await sitesOf(graph, 'Row')).toEqual(['store/b.go:2 warm']);
    expect((await graph.callers({ name: 'warm' })).text).toMatch(/^No callers .* are not seen/);
  });

  test('is paged', async () => {
    const { graph } = repoWith({ 'a.ts': filler('many', 52) });
    expect((await graph.callers({ name: 'zz' })).text).toContain('10 more: offset 40');
    expect((await graph.callers({ name: 'zz', offset: 40 })).data.callers).toHaveLength(10);
  });
});

describe('search', () => {
  const FILES = { 'a.ts': 'userId\nUSERID\nmy_userId2\n', 'docs/é b.txt': 'a.b(\nuserId\n', 'z[id]/c.md': 'userId' };
  const placesOf = ({ data }) => data.matches.map(({ path, line }) => (line ? `${path}:${line}` : path));

  test.each([
    [{ query: 'userid', include: ['*.ts'] }, ['a.ts:1', 'a.ts:2', 'a.ts:3']],
    [{ query: 'USERID' }, ['a.ts:2']],
    [{ query: 'a.b(' }, ['docs/é b.txt:1']],
    [{ query: 'userId', mode: 'identifier', exclude: ['z[id]'] }, ['a.ts:1', 'docs/é b.txt:2']],
    [{ query: '^my_\\w+\\d$', mode: 'regex' }, ['a.ts:3']],
    [{ query: '*.{md,txt}', mode: 'path' }, ['docs/é b.txt', 'z[id]/c.md']],
    [{ query: 'docs/', mode: 'path' }, ['docs/é b.txt']],
  ])('%j', async (request, places) => {
    const found = await repoWith(FILES).graph.search(request);
    expect([placesOf(found), found.data.exhaustive]).toEqual([places, true]);
  });

  test.each([{ query: 'userid' }, { query: '.', mode: 'path' }])('pages of %j add up to the whole', async (request) => {
    const { graph } = repoWith(FILES);
    const pages = [await graph.search({ ...request, limit: 2 })];
    while (pages.at(-1).data.cursor)
      pages.push(await graph.search({ ...request, limit: 2, cursor: pages.at(-1).data.cursor }));
    expect(pages.flatMap(placesOf)).toEqual(placesOf(await graph.search(request)));
    expect(pages[0].text).toContain('Not exhaustive. More: cursor');
    expect(pages.at(-1).text).toContain('Exhaustive.');
  });

  test('catastrophic patterns and globs end, and bad ones are explained', async () => {
    const { graph } = repoWith({ [`${'a'.repeat(200)}.txt`]: `${'a'.repeat(50_000)}!\n` });
    expect((await graph.search({ query: '^(a+)+$', mode: 'regex' })).data.matches).toEqual([]);
    expect((await graph.search({ query: `${'*a'.repeat(20)}b`, mode: 'path' })).data.matches).toEqual([]);
    await expect(graph.search({ query: '(?<=a)(', mode: 'regex' })).rejects.toThrow('not a valid pattern');
    await expect(graph.search({ query: '.{900}'.repeat(9), mode: 'regex' })).rejects.toThrow('too large');
    await expect(graph.search({ query: 'a', include: ['{a,b}'.repeat(40)] })).rejects.toThrow('more than 200');
    await expect(graph.search({ query: 'a', cursor: 'x' })).rejects.toThrow('not a cursor');
  });

  test('a match at the end of a megabyte line is shown with what is near it', async () => {
    const { graph } = repoWith({ 'a.txt': `one\n${'x '.repeat(600_000)}needle\n` });
    const [{ line, text }] = (await graph.search({ query: 'needle' })).data.matches;
    expect([line, text.length < 200, text.endsWith('needle')]).toEqual([2, true, true]);
  });
});

describe('read', () => {
  const FILES = {
    'a.py': 'class A:\n    def f(self,\n          x: int) -> str:\n        return 1\n',
    'long.txt': `${'x'.repeat(1200)}END\n${'line\n'.repeat(9000)}`,
    'a.md': '# One\n```\n# no\n```\n## Two\ntext\n',
    'a.json': '{"a/b":{"id":12345678901234567890},"items":[{"n":1,"tag":"x"},{"n":2}]}',
    'tsconfig.json': '{ // comment\n "strict": true, }',
    'big.json': JSON.stringify(Array.from({ length: 9000 }, (_, n) => ({ n }))),
    'src/deep/b.py': '\n',
  };
  const bodyOf = ({ text }) => text.split('\n').slice(1, -1).join('\n');

  test.each([
    [{ path: 'a.py', lines: '4-99' }, '        return 1'],
    [{ path: 'a.py', symbol: 'A.f' }, '    def f(self,\n          x: int) -> str:\n        return 1'],
    [{ path: 'a.py', view: 'map' }, '1-4 class A\n 2-4 method f'],
    [{ path: 'a.py', view: 'signatures' }, '1-4 class A\n 2-4 def f(self, x: int) -> str'],
    [{ path: 'a.md', symbol: 'Two' }, '## Two\ntext'],
    [{ path: 'a.md', view: 'map' }, '1-6 heading One\n 5-6 heading Two'],
    [{ path: 'long.txt', lines: '1:1200' }, 'xEND'],
    [{ path: 'a.json', query: '/a~1b/id' }, '12345678901234567890'],
    [{ path: 'a.json', query: 'items[?n > `1`].n' }, '[2]'],
    [{ path: 'a.json', view: 'keys' }, 'object of 2 keys\n"a/b" object of 1 key\n"items" array of 2'],
    [{ path: 'a.json', query: '/items', view: 'schema' }, '[{"n":number,"tag"?:string}]'],
    [{ path: 'tsconfig.json', query: 'strict' }, 'true'],
    [{ path: 'src' }, 'deep/ 1 file\n b.py 1'],
  ])('%j', async (request, body) => {
    expect(bodyOf(await repoWith(FILES).graph.read(request))).toBe(body);
  });

  test('a capped answer says how to get the rest', async () => {
    const { graph } = repoWith(FILES);
    const { text, data } = await graph.read({ path: 'long.txt' });
    expect(text).toContain('[… 203 more: lines 1:1001]');
    expect(text).toContain(`More: lines ${data.fragments[0].endLine + 1}-9001`);
    expect((await graph.read({ path: 'big.json', query: '@' })).text).toMatch(/Narrow the query.*\n\[\{"n":number\}\]/);
  });

  test('a schema has the rare field, or says that it did not look at all items', async () => {
    const items = (count) => JSON.stringify([...Array(count).fill({ n: 1 }), { n: null, error: 'x' }]);
    const { graph } = repoWith({ 'a.json': items(5000), 'b.json': items(30_000) });
    expect(bodyOf(await graph.read({ path: 'a.json', view: 'schema' }))).toBe('[{"n":number|null,"error"?:string}]');
    expect(bodyOf(await graph.read({ path: 'b.json', view: 'schema' }))).toContain('(of the first 20000 items)');
  });

  test('a known hash gives "unchanged"', async () => {
    const { graph } = repoWith(FILES);
    for (const request of [{ path: 'a.py' }, { path: 'a.py', view: 'map' }, { path: 'a.json', query: '/items' }]) {
      const [hash] = /#\w+/.exec((await graph.read(request)).text);
      expect((await graph.read({ ...request, known: [hash] })).text).toMatch(/^== [^\n]* unchanged[^\n]*$/);
    }
  });

  test('misses are one line, and bad input is explained', async () => {
    const { graph } = repoWith(FILES);
    expect((await graph.read({ path: 'b.py' })).text).toMatch(/^No file b\.py\. Near: src\/deep\/b\.py[^\n]*$/);
    expect((await graph.read({ path: 'a.json', query: '/itmes/0' })).text).toMatch(
      /^a\.json has no[^\n]*Near: items[^\n]*$/,
    );
    expect((await graph.read({ path: 'a.json', query: '/constructor' })).text).toContain('has no');
    expect((await graph.read({ path: 'a.py', lines: '9' })).text).toContain('a.py has 4 lines.');
    await expect(graph.read({ path: 'a.py', lines: '3-1' })).rejects.toThrow('not a range');
    await expect(graph.read({ path: 'a.py', lines: '1', symbol: 'A' })).rejects.toThrow('two things');
    await expect(graph.read({ path: 'a.py', query: '/a' })).rejects.toThrow('not JSON');
    await expect(graph.read({ path: 'a.json', query: 'items[' })).rejects.toThrow('The query "items[" failed');
    await expect(graph.read({ path: 'a.json', query: `${'[@,@]|'.repeat(60)}@` })).rejects.toThrow('failed');
  });
});
