import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { repoCockpit } from '../../packs/graph/index.ts';
import { branching, folderWith, TOKEN, valid } from './fixture.ts';

async function reviewed(options) {
  const { report, comment } = await repoCockpit({ base: 'main', ...options });
  const [mark, ...bullets] = comment.trimEnd().split('\n');
  expect(mark).toBe('<!-- toolkit repo cockpit -->');
  expect(bullets.every((line) => line.startsWith('- **'))).toBe(true);
  expect(bullets.length).toBeGreaterThanOrEqual(3);
  expect(bullets.length).toBeLessThanOrEqual(8);
  return { ...valid(report), comment, bullets };
}

test('it reviews the branch from the merge base, with renames, and the riskiest first', async () => {
  const { git, commit, write, options } = folderWith({
    'src/old.js': branching('moved', 20),
    'src/gone.test.js': 'gone\n',
  });
  for (let n = 0; n < 3; n++) commit({ 'src/api.js': branching('api', 2 + n), 'src/client.js': `call(${n});\n` });
  const mergeBase = git('rev-parse', 'HEAD');
  git('branch', 'topic');
  commit({ 'src/only-on-main.js': 'a\n' });
  git('switch', 'topic');
  git('mv', 'src/old.js', 'src/new.js');
  git('rm', 'src/gone.test.js');
  commit({ 'src/api.js': branching('api', 13), 'README.md': 'Read me\n' });
  write({ 'src/api.js': 'not committed' });

  const report = await reviewed(options);
  expect(report.mergeBase).toBe(mergeBase);
  expect(report.surface).toMatchObject({ commits: 1, files: 4, added: 10, deleted: 1, renamed: 1 });
  expect(report.changes).toMatchObject([
    { path: 'README.md', status: 'added', kind: 'docs' },
    {
      path: 'src/api.js',
      status: 'modified',
      commits: 3,
      untouchedPartners: ['src/client.js'],
      complexity: { before: 4, after: 13, risen: [{ name: 'api', before: 4, after: 13 }] },
    },
    { path: 'src/gone.test.js', status: 'deleted', kind: 'test' },
    { path: 'src/new.js', status: 'renamed', from: 'src/old.js', similarity: 1, commits: 1, complexity: { risen: [] } },
  ]);
  expect(report.plan.map(({ path }) => path)).toEqual(['src/api.js', 'src/gone.test.js', 'README.md', 'src/new.js']);
  expect(report.bullets[1]).toMatch(
    /Read first.*`src\/api.js`.*complexity 13, up from 4.*changes with `src\/client.js`/,
  );

  const reverse = await reviewed({ ...options, base: 'topic', head: 'main', git: false });
  expect(reverse.changes.map(({ path }) => path)).toEqual(['src/only-on-main.js']);
  expect(reverse.changes[0]).not.toHaveProperty('commits');
  expect(reverse.comment).toMatch(/Tests:\*\* none changed.*no history, since git was turned off/s);
  expect((await reviewed({ ...options, base: 'HEAD' })).bullets[0]).toContain('no file differs');
});

test('every kind of change is told, and no name or secret gets out of its place', async () => {
  const { root, git, commit, options } = folderWith({ 'run.sh': 'a\n' });
  commit();
  git('switch', '--create', 'topic');
  chmodSync(join(root, 'run.sh'), 0o755);
  symlinkSync('run.sh', join(root, 'link'));
  const hostile = 'a`\n- [x](y) @all <b>.js';
  const many = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`many/${n}.txt`, `${n}\n`]));
  commit({ ...many, [hostile]: `use('${TOKEN}');\n`, 'logo.png': Buffer.from([0, 1]), '.gitattributes': '* -diff\n' });
  git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},sub`);
  git('commit', '--message=submodule');

  const report = await reviewed(options);
  const changeOf = (path) => report.changes.find((change) => change.path === path);
  expect(['link', 'logo.png', 'sub'].map((path) => changeOf(path).type)).toEqual(['link', 'binary', 'submodule']);
  expect(changeOf('run.sh').mode).toEqual({ before: '100644', after: '100755' });
  expect(changeOf(hostile)).toMatchObject({ secret: 'new', added: 1 });
  expect(report.plan.every(({ reasons }) => reasons.length > 0)).toBe(true);
  expect(report.bullets).toHaveLength(8);
  expect(report.warnings).toEqual([{ code: 'no-grammar', message: expect.stringContaining('run.sh') }]);
  expect(report.bullets[7]).toContain('parsed in part, or not at all');
  expect(JSON.parse(/Possible secret\*\* in `([^`]+)`\.$/.exec(report.bullets[1])[1])).toBe(hostile);
  expect(JSON.stringify(report)).not.toContain(TOKEN);
});

test('a ref that leads nowhere is named, and earlier output is left whole', async () => {
  const { scratch, root, git, commit, read, options } = folderWith({ 'a.js': 'a\n' });
  const out = join(root, 'review');
  await expect(repoCockpit({ ...options, base: 'main' })).rejects.toThrow(/not in a git repository/);
  git('init');
  await expect(repoCockpit({ ...options, base: 'HEAD' })).rejects.toHaveProperty(
    'next',
    expect.stringContaining('Nothing is committed'),
  );
  commit();
  git('branch', '--move', 'main');
  commit({ 'a.js': 'b\n' });
  const { report, comment } = await repoCockpit({ ...options, base: 'HEAD~1', out });

  for (const ref of ['nope', '--output=x', 'HEAD:a.js', 'HEAD~1..HEAD', '^HEAD', '1'.repeat(40)])
    await expect(repoCockpit({ ...options, base: ref, out })).rejects.toThrow(`The base, "${ref}", is not a commit`);
  await expect(repoCockpit({ ...options, base: 'main', head: 'nope', out })).rejects.toThrow('The head, "nope"');
  const orphan = git('commit-tree', '-m', 'alone', 'HEAD^{tree}');
  await expect(repoCockpit({ ...options, base: orphan, out })).rejects.toThrow(/no commit in common/);
  expect([JSON.parse(read('review/report.json')), read('review/comment.md')]).toEqual([report, comment]);

  const clone = { ...options, root: join(scratch, 'clone') };
  git('clone', '--depth=1', pathToFileURL(root).href, clone.root);
  expect((await repoCockpit({ ...clone, base: 'HEAD~1' }).catch((error) => error)).next).toContain('--unshallow');
  expect((await reviewed(clone)).capabilities.history).toEqual({ status: 'unavailable', reason: 'shallow-clone' });
});
