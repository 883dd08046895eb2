import { chmodSync, existsSync, globSync, lstatSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ROOT } from '../../build/project.ts';
import * as repo from '../../packs/graph/index.ts';
import { branching, folderWith, valid } from './fixture.ts';

const FILES = {
  'Z.js': branching('z', 12),
  'ä é.js': 'a\n',
  'a/new\nline.js': 'b\n',
  'i.md': '# I\n',
  '.gitignore': 'tmp\n',
};

async function everything(options, base) {
  const policy = { rule: [{ metric: 'file.commits', max: 0 }] };
  const handoff = await repo.repoHandoff({ ...options, budget: 120, out: join(options.root, 'tmp/deep/out') });
  const receipts = [
    handoff.manifest,
    handoff.intelligence,
    (await repo.repoExport(options)).inventory,
    await repo.repoAnalyze(options),
    await repo.repoContext({ ...options, budget: 120, task: 'z' }),
    await repo.repoBaseline(options),
    await repo.repoGate({ ...options, policy }),
    ...(base ? [(await repo.repoCockpit({ ...options, base })).report] : []),
  ];
  return JSON.stringify([handoff.files, receipts.map((receipt) => valid(receipt))]);
}

function withHistory(files, name) {
  const folder = folderWith(files, name);
  folder.commit();
  folder.commit({ 'Z.js': branching('z', 13) });
  return folder;
}

test('equal input gives equal bytes, in any place, at any time, in any order and on a second run', async () => {
  const one = withHistory(FILES);
  const other = withHistory(Object.fromEntries(Object.entries(FILES).reverse()), 'another plâce');
  const at = ({ root, options }) => everything({ ...options, exclude: [join(root, 'i.md')] }, 'HEAD~1');
  const first = await at(one);
  expect(first).not.toContain(one.scratch);
  expect(first).toContain('{"path":"tmp/deep/out/","reason":"output"}');
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(new Date('2040-02-03'));
  for (const setting of [
    'diff.renames=false',
    'diff.orderFile=missing',
    'core.bigFileThreshold=1',
    'core.abbrev=5',
    'color.ui=always',
  ])
    other.git('config', ...setting.split('='));
  expect(await at(other)).toBe(first);
  expect(await at(one)).toBe(first);
});

test("git starts none of a repository's programs, and nothing in the repository is touched", async () => {
  const { scratch, root, git, write, commit, options } = withHistory({
    ...FILES,
    '.gitattributes': '* diff=x filter=x\n',
  });
  const [program, ran] = [join(root, 'git'), join(scratch, 'ran')];
  commit({ git: `#!/bin/sh\necho "$@" >> '${ran}'\n` });
  chmodSync(program, 0o755);
  git('update-index', '--split-index');
  const settings =
    'core.fsmonitor core.pager pager.diff-tree diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.smudge gpg.program core.alternateRefsCommand';
  for (const key of settings.split(' ')) git('config', key, program);
  for (const key of ['log.showSignature', 'diff.x.cachetextconv']) git('config', key, 'true');
  write({ '.git/info/attributes': '* diff=x filter=x\n', 'Z.js': branching('z', 14), 'tmp/deep/out/code.txt': '' });
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('PATH', `${relative(process.cwd(), root)}${delimiter}${process.env.PATH}`);
  vi.stubEnv('GIT_TRACE', ran);

  const stamps = () =>
    readdirSync(root, { recursive: true })
      .filter((path) => !path.startsWith('tmp'))
      .map((path) => [path, lstatSync(join(root, path)).ctimeMs]);
  const before = stamps();
  expect(await everything(options, 'HEAD~2')).not.toContain('unavailable');
  expect(stamps()).toEqual(before);
  expect(existsSync(ran)).toBe(false);
  // The trap works.
  vi.unstubAllEnvs();
  git('diff', 'HEAD~2', 'HEAD');
  expect(existsSync(ran)).toBe(true);
});

test('an empty repository, and a linked worktree, work', async () => {
  const empty = folderWith();
  empty.git('init');
  expect(await everything(empty.options)).toContain('0 of 0 files whole');
  const { scratch, git, options } = withHistory(FILES);
  git('worktree', 'add', join(scratch, 'linked'));
  expect(await everything({ ...options, root: join(scratch, 'linked') }, 'HEAD~1')).toBe(
    await everything(options, 'HEAD~1'),
  );
});

test('a file that changes between its count and its turn stops the payload', async () => {
  const { root, options } = folderWith({ 'a.js': 'a\n', 'b.js': 'b\n' });
  const isDenied = (path) => path.endsWith('b.js') && writeFileSync(join(root, 'a.js'), 'longer\n');
  await expect(repo.repoContext({ ...options, budget: 999, isDenied })).rejects.toThrow('a.js changed while');
});

test('neither oclif nor SQLite is beneath the functions', async () => {
  const entryPoints = globSync('packs/graph/repo/*/*.ts', { cwd: ROOT }).map((path) => `./${path}`);
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir: 'unwritten',
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    write: false,
    metafile: true,
  });
  const imported = Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  expect(imported).toContain('web-tree-sitter');
  expect(imported.filter((path) => /oclif|sqlite|^cli\//.test(path))).toEqual([]);
});
