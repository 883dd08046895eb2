import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { repoAnalyze } from '../../packs/graph/index.ts';
import { branching, folderWith, TOKEN, valid } from './fixture.ts';

const analyzed = async (options) => valid(await repoAnalyze(options));
const churnOf = ({ files }) => Object.fromEntries(files.map(({ path, churn }) => [path, churn]));
const noise = Buffer.concat(Array.from({ length: 64 }, (_, n) => createHash('sha512').update(String(n)).digest()));

test('history gives churn, hotspots and coupling, and the risks say why', async () => {
  const { commit, git, options } = folderWith({ 'src/still.js': branching('still', 14), 'src/plain.js': 'a\n' });
  for (let n = 0; n < 5; n++) commit({ 'src/hot.js': branching('hot', 12 + n), 'src/twin.js': `twin(${n});\n` });
  const analysis = await analyzed(options);
  expect(analysis.capabilities).toEqual({ history: { status: 'available' }, syntax: { status: 'available' } });
  expect(analysis.warnings).toEqual([]);
  expect(churnOf(analysis)['src/twin.js']).toEqual({ commits: 5, added: 5, deleted: 4 });
  expect(analysis.hotspots).toEqual([{ path: 'src/hot.js', commits: 5, complexity: 16, score: 80 }]);
  expect(analysis.coupling).toEqual([{ paths: ['src/hot.js', 'src/twin.js'], together: 5, strength: 1 }]);
  expect(analysis.risks.map(({ path, reasons }) => [path, ...reasons.map(({ code }) => code)])).toEqual([
    ['src/hot.js', 'hotspot', 'complex-function', 'coupled'],
    ['src/still.js', 'complex-function'],
    ['src/twin.js', 'coupled', 'churn'],
  ]);
  expect(analysis.history).toMatchObject({ commits: 5, stoppedAt: 'first-commit', newest: git('rev-parse', 'HEAD') });

  const bounded = await analyzed({ ...options, maxCommits: 2 });
  const oldest = git('rev-parse', 'HEAD~1');
  expect(bounded.history).toMatchObject({ commits: 2, limit: 2, stoppedAt: 'limit', oldest });
  expect(bounded.warnings).toEqual([
    { code: 'history-limited', message: expect.stringContaining(oldest.slice(0, 12)) },
  ]);
  expect(churnOf(bounded)['src/hot.js'].commits).toBe(2);
  expect((await analyzed({ ...options, maxCommits: 5 })).history.stoppedAt).toBe('first-commit');
});

test('history follows a rename, whatever the names, and a new file of the old name starts afresh', async () => {
  const { root, commit, git, options } = folderWith({ 'top.js': 'top' });
  const odd = 'pkg/:new\t"é"\nname.js';
  commit({ 'pkg/old.js': branching('a', 9) });
  commit({ 'pkg/old.js': branching('a', 10) });
  git('mv', 'pkg/old.js', odd);
  commit();
  commit({ 'pkg/old.js': 'other\n' });
  expect(churnOf(await analyzed(options))).toMatchObject({
    [odd]: { commits: 3, added: 12, deleted: 0 },
    'pkg/old.js': { commits: 1, added: 1, deleted: 0 },
  });
  commit({ 'top.js': 'changed' });
  const inside = await analyzed({ ...options, root: join(root, 'pkg') });
  expect(churnOf(inside)[odd.slice(4)].commits).toBe(3);
  expect(inside.history.commits).toBe(4);
});

test('dense data and secrets are risks, and prose in any script is not', async () => {
  const { options } = folderWith({
    'blob.txt': noise.toString('base64'),
    'blob.bin': noise,
    'logo.png': noise,
    'notes.md': Array.from({ length: 2000 }, (_, n) => String.fromCodePoint(0x4e00 + 7 * n)).join(''),
    'a.js': branching('a', 9).repeat(3),
    'tests/keys.js': `use('${TOKEN}');`,
  });
  const { highEntropy, risks } = await analyzed(options);
  expect(highEntropy).toEqual([
    { path: 'blob.bin', bitsPerByte: expect.closeTo(7.95, 1) },
    { path: 'blob.txt', bitsPerByte: expect.closeTo(6, 1) },
  ]);
  expect(risks.map(({ path }) => path)).toEqual(['tests/keys.js', 'blob.bin', 'blob.txt']);
  expect(JSON.stringify(risks)).not.toContain(TOKEN);
});

function cloned({ scratch, root, git, commit }, how) {
  commit({ 'a.js': 'first\n' });
  commit({ 'a.js': 'second\n' });
  git('config', 'uploadpack.allowFilter', 'true');
  git('clone', '--quiet', how, pathToFileURL(root).href, join(scratch, 'clone'));
  return { root: join(scratch, 'clone') };
}

test.each([
  ['skipped', 'no-git-flag', ({ commit }) => commit() ?? { git: false }],
  ['unavailable', 'no-repository', () => {}],
  ['unavailable', 'no-repository', ({ write }) => write({ '.git': 'gitdir: gone\n' })],
  ['unavailable', 'no-commits', ({ git }) => void git('init')],
  ['unavailable', 'no-git', ({ commit }) => commit() ?? void vi.stubEnv('PATH', '')],
  ['unavailable', 'shallow-clone', (folder) => cloned(folder, '--depth=1')],
  // Its origin is at hand, so it is only our refusal that keeps git from fetching.
  ['unavailable', 'partial-clone', (folder) => cloned(folder, '--filter=blob:none')],
])('history is %s with %s: a warning says so, and its fields are left out', async (status, reason, prepare) => {
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = folderWith({ 'a.js': branching('a', 2) });
  const analysis = await analyzed({ ...folder.options, ...prepare(folder) });
  expect(analysis.capabilities.history).toEqual({ status, reason });
  expect(analysis.warnings.map(({ code }) => code)).toEqual([`history-${status}`]);
  for (const field of ['history', 'hotspots', 'coupling']) expect(analysis).not.toHaveProperty(field);
  expect(Object.keys(analysis.files[0])).toEqual(['path', 'language', 'kind', 'code', 'complexity']);
});

test('what has no complexity says why', async () => {
  const { root, commit, options } = folderWith({
    'a.js': 'a;\n'.repeat(700_000),
    'b.kt': 'fun b() {}',
    'c.js': 'if (',
  });
  commit();
  expect((await analyzed(options)).warnings.map(({ code, message }) => [code, message.split(' ')[0]])).toEqual([
    ['unparsed', 'a.js'],
    ['syntax-errors', 'c.js'],
    ['no-grammar', 'b.kt'],
  ]);
  const bare = await analyzed({ root, exclude: ['a.js'] });
  expect(bare.capabilities.syntax).toEqual({ status: 'unavailable', reason: 'no-grammars' });
  expect(bare.warnings.map(({ code }) => code)).toEqual(['syntax-unavailable']);
  expect(bare).not.toHaveProperty('hotspots');
});
