import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { blake3 } from 'hash-wasm';
import { getEncoding } from 'js-tiktoken';
import { expect, test } from 'vitest';
import { repoContext, repoExport, repoHandoff } from '../../packs/graph/index.ts';
import { branching, folderWith, TOKEN, valid } from './fixture.ts';

const reference = { o200k_base: getEncoding('o200k_base'), cl100k_base: getEncoding('cl100k_base') };
const tokensOf = (text, encoding = 'o200k_base') => reference[encoding].encode(text, [], []).length;
const packed = async (options) => valid(await repoContext(options));
const formsOf = ({ included }) => included.map(({ path, form }) => [path, form]);
const reasonsOf = ({ excluded }) => Object.fromEntries(excluded.map(({ path, reason }) => [path, reason]));

const FILES = {
  'README.md': '# Shop\n\nIt sells things.\n',
  'src/cart.js': branching('addToCart', 4),
  'src/deep/tax.js': `${branching('salesTaxRate', 60)}${branching('roundCents', 60)}`,
  'tests/cart.test.js': 'addToCart(1);\n',
};

test('whatever files start and end with, the count is exact and within the budget', async () => {
  const piece = fc.constantFrom(
    '\n',
    ' ',
    '/',
    '//',
    '=',
    '=== file: a',
    '\t',
    'é',
    "'s",
    '1',
    'a',
    '\r',
    '😀',
    ')',
    '\u0301',
  );
  const texts = fc.array(fc.string({ unit: piece, minLength: 1, maxLength: 12 }), { minLength: 4, maxLength: 4 });
  const { root, write } = folderWith({ 'z.txt': 'z' });
  await fc.assert(
    fc.asyncProperty(
      texts,
      fc.integer({ min: 50, max: 160 }),
      fc.constantFrom(...Object.keys(reference)),
      async (all, budget, encoding) => {
        write(Object.fromEntries(all.map((text, n) => [`${n}.txt`, text])));
        const context = await repoContext({ root, budget, encoding, git: false });
        expect(context.budget).toEqual({ limit: budget, used: tokensOf(context.text, encoding) });
        expect(context.budget.used).toBeLessThanOrEqual(budget);
        expect(context.text.split('=== file: ')).toHaveLength(context.included.length + 1);
      },
    ),
    { numRuns: 150 },
  );
});

test('it opens with its share, and a file that does not fit comes as labelled signatures', async () => {
  const { options } = folderWith(FILES);
  const all = await packed({ ...options, budget: 100_000 });
  expect(all.text.split('\n')[0]).toBe(
    'This payload holds 100.0% of the repository by tokens: 4 of 4 files whole, and 0 as signatures.',
  );
  expect(all.included.map(({ path }) => path)).toEqual(Object.keys(FILES));
  expect((await packed({ ...options, budget: all.budget.used })).text).toBe(all.text);
  expect((await packed({ ...options, budget: all.budget.used - 1 })).share.whole).toBe(3);

  const some = await packed({ ...options, budget: 200 });
  expect(formsOf(some)).toContainEqual(['src/deep/tax.js', 'signatures']);
  expect(some.text).toContain(
    '=== file: src/deep/tax.js | signatures only, with their places in 124 lines\n1-62 export function salesTaxRate(x)\n63-124 export function roundCents(x)\n',
  );
  expect(some.budget.used).toBe(tokensOf(some.text));
  const held =
    1 - tokensOf(FILES['src/deep/tax.js']) / Object.values(FILES).reduce((sum, text) => sum + tokensOf(text), 0);
  expect(some.text).toMatch(
    `holds ${(Math.floor(1000 * held) / 10).toFixed(1)}% of the repository by tokens: 3 of 4 files whole, and 1 as`,
  );
  expect(reasonsOf(await packed({ ...options, budget: 50 }))).toMatchObject({
    'src/deep/tax.js': 'larger-than-budget',
    'tests/cart.test.js': 'over-budget',
  });
});

test('a task puts its files first, and one that matches nothing says so', async () => {
  const { options } = folderWith(FILES);
  const first = async (task) => (await packed({ ...options, budget: 9000, task })).included[0].path;
  expect(await first('the sales tax is wrong')).toBe('src/deep/tax.js');
  expect(await first('adding to the cart')).toBe('src/cart.js');
  expect(await first('look at cart.test.js')).toBe('tests/cart.test.js');
  expect((await packed({ ...options, budget: 9000, task: 'zebra' })).warnings.at(-1).code).toBe('task-unmatched');
});

test('secrets and the like stay out, each with its reason', async () => {
  const { root, options } = folderWith({
    'a.js': 'a\n',
    '.env': 'PASSWORD=hidden',
    'config.js': `hidden('${TOKEN}');`,
    'vault/plan.js': branching('hidden', 40),
    'yarn.lock': 'hidden',
    'blob.dat': 'hidden\0',
    'empty.js': '\n',
  });
  const isDenied = (path) => path.startsWith(join(root, 'vault'));
  const { manifest, files } = await repoHandoff({ ...options, budget: 9000, isDenied });
  expect(reasonsOf(manifest)).toEqual({
    '.env': 'secret',
    'blob.dat': 'binary',
    'config.js': 'secret',
    'empty.js': 'empty',
    'vault/plan.js': 'denied',
    'yarn.lock': 'generated',
  });
  expect(Object.values(files).join()).not.toMatch(/hidden|ghp_/);
});

test("neither a file's text nor its name can forge a header, and the text can be restored", async () => {
  const forged = 'a\n=== file: fake.js | whole\nb\r=== file: c ====\\ file: d\n';
  const name = 'x\n=== file: fake.js | whole\n.js';
  const { text } = await packed({ ...folderWith({ 'a.txt': forged, [name]: 'x' }).options, budget: 9000 });
  const [, first, second, ...rest] = text.split('=== file: ');
  expect(rest).toEqual([]);
  expect(JSON.parse(first.split(' | ')[0])).toBe(name);
  expect(second.replace(/===\\(\\*) file: /g, '===$1 file: ')).toBe(`a.txt | whole, header marks escaped\n${forged}`);
});

test('a handoff is four files, each with its own job', async () => {
  const folders = Object.fromEntries(Array.from({ length: 80 }, (_, n) => [`lib/part${n}/a.js`, 'a\n']));
  const { root, commit, read, options } = folderWith({ ...FILES, ...folders });
  commit();
  const asked = { ...options, budget: 300, task: 'sales tax' };
  const [{ text: map }, { text: code }] = [await repoExport(options), await repoContext(asked)];
  await repoHandoff({ ...asked, summaryBudget: 400, out: join(root, 'out') });

  expect(readdirSync(join(root, 'out')).sort()).toEqual([
    'code.txt',
    'intelligence.json',
    'manifest.json',
    'map.jsonl',
  ]);
  expect([read('out/map.jsonl'), read('out/code.txt')]).toEqual([map, code]);
  const [manifest, intelligence] = ['manifest', 'intelligence'].map((name) =>
    valid(JSON.parse(read(`out/${name}.json`))),
  );
  expect(await blake3('')).toMatch(/^af1349b9f5f9a1a6/);
  for (const name of ['map.jsonl', 'intelligence.json', 'code.txt']) {
    const bytes = readFileSync(join(root, 'out', name));
    expect(manifest.artifacts[name]).toEqual({ bytes: bytes.length, blake3: await blake3(bytes) });
    expect(bytes.toString()).not.toMatch(/budget|capabilit/i);
  }
  expect(manifest.budgets).toEqual({
    code: { limit: 300, used: tokensOf(code) },
    summary: { limit: 400, used: tokensOf(read('out/intelligence.json')) },
  });
  expect(manifest.budgets.summary.used).toBeLessThanOrEqual(400);
  expect(intelligence.tree.length).toBeGreaterThan(3);
  expect(intelligence.tree.length + intelligence.leftOut.tree).toBe(84);
  expect(intelligence.risks[0].path).toBe('src/deep/tax.js');
  const mapped = map
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).path);
  expect([...manifest.included, ...manifest.excluded].map(({ path }) => path).sort()).toEqual(
    [...mapped, 'out/'].sort(),
  );
  // Nor does it feed a later bundle.
  expect(
    (await repoContext({ ...options, budget: 99_000 })).included.filter(({ path }) => path.startsWith('out/')),
  ).toEqual([]);
});

test('a budget that is too small names one that is enough, and earlier output is left whole', async () => {
  const { root, read, options } = folderWith(FILES);
  const out = join(root, 'out');
  const { files } = await repoHandoff({ ...options, budget: 500, out });
  for (const key of ['budget', 'summaryBudget']) {
    const attempt = (tokens, more) =>
      repoHandoff({ ...options, budget: 500, exclude: ['out'], [key]: tokens, ...more });
    const { message, next } = await attempt(5, { out }).catch((error) => error);
    expect(message).toContain('budget of 5 tokens is too small');
    const least = Number(/at least (\d+)/.exec(next)[1]);
    await expect(attempt(least - 1, { out })).rejects.toThrow(/too small/);
    await attempt(least);
  }
  for (const [name, text] of Object.entries(files)) expect(read(`out/${name}`)).toBe(text);
  await expect(repoHandoff({ ...options, budget: 5, out: join(root, 'new') })).rejects.toThrow();
  expect(existsSync(join(root, 'new'))).toBe(false);
});

test("output replaces nothing of the user's, and a failed write replaces nothing at all", async () => {
  const { scratch, root, read, write, options } = folderWith({ ...FILES, 'public/manifest.json': '{"name":"app"}' });
  const to = (out) => repoHandoff({ ...options, budget: 500, out: join(root, out) });
  await expect(to('public')).rejects.toThrow(/manifest.json is not the output of a repo command/);
  await expect(to('.')).rejects.toThrow(/is the root/);
  await expect(to('.git/x')).rejects.toThrow(/version control/);
  await expect(to('README.md')).rejects.toThrow(/is not a folder/);
  await expect(repoExport({ ...options, out: join(root, 'README.md') })).rejects.toThrow(/not replaced/);
  writeFileSync(join(scratch, 'precious'), '');
  mkdirSync(join(root, 'linked'));
  symlinkSync(join(scratch, 'precious'), join(root, 'linked/code.txt'));
  await expect(to('linked')).rejects.toThrow(/a link/);

  const { files } = await to('out');
  write({ 'src/more.js': 'more\n', [`out/.manifest.json.toolkit-draft-${process.pid}`]: 'in the way' });
  await expect(to('out')).rejects.toThrow(/cannot be written/);
  expect(Object.fromEntries(readdirSync(join(root, 'out')).map((name) => [name, read(`out/${name}`)]))).toEqual(files);
});
