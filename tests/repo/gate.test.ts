import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { repoBaseline, repoGate } from '../../packs/graph/index.ts';
import { branching, folderWith, TOKEN, valid } from './fixture.ts';

const FILES = {
  'src/a.js': branching('a', 12),
  'src/b.js': `// b\n${branching('b', 2)}`,
  'tests/a.test.js': 'a();\n'.repeat(9),
};
const judged = async (options) => valid(await repoGate(options));
const idsOf = ({ findings }) => findings.map(({ id }) => id);

test('a baseline has the metrics of the repository and its files, and leaves out what it could not measure', async () => {
  const baseline = valid(await repoBaseline(folderWith({ ...FILES, 'yarn.lock': 'a\n' }).options));
  expect(baseline.metrics).toEqual({
    files: 3,
    code: 27,
    tokens: baseline.files.reduce((sum, { metrics }) => sum + metrics['file.tokens'], 0),
    secrets: 0,
    high_entropy_files: 0,
    test_ratio: 0.5,
    comment_ratio: 0.0556,
    max_complexity: 12,
    mean_complexity: 7,
    complex_functions: 1,
  });
  expect(baseline.files[0]).toMatchObject({
    path: 'src/a.js',
    metrics: { 'file.code': 14, 'file.max_complexity': 12 },
  });
  expect(baseline.files[0].metrics['file.commits']).toBeUndefined();
});

test('a breach has an id that outlasts its value and its line', async () => {
  const { write, options } = folderWith(FILES);
  const policy = {
    rule: [
      { id: 'simple', metric: 'function.complexity', max: 11 },
      { metric: 'test_ratio', min: 0.6, level: 'warning' },
      { metric: 'file.code', max: 9, exclude: ['src/a.js'] },
    ],
  };
  const gate = await judged({ ...options, policy });
  expect(gate.passed).toBe(false);
  expect(gate.checks.map(({ status }) => status)).toEqual(['failed', 'warned', 'passed']);
  expect(gate.findings).toMatchObject([
    { id: 'simple:src/a.js#a', type: 'above-max', value: 12, limit: 11, line: 1 },
    { id: 'test_ratio', type: 'below-min', level: 'warning' },
  ]);
  write({ 'src/a.js': `${branching('first', 1)}${branching('a', 15)}` });
  expect(idsOf(await judged({ ...options, policy }))).toEqual(idsOf(gate));
  write({ 'src/a.js': branching('a', 11) });
  expect(await judged({ ...options, policy })).toMatchObject({ passed: true, findings: [{ id: 'test_ratio' }] });
});

test('a ratchet allows what was there and what is better, and nothing worse than its tolerance', async () => {
  const { root, write, options } = folderWith(FILES);
  const baseline = join(root, 'baseline.json');
  await repoBaseline({ ...options, out: baseline });
  await expect(repoGate({ ...options, baseline, out: baseline })).rejects.toThrow(/would replace/);
  const ratchet = [
    { metric: 'file.max_complexity' },
    { metric: 'test_ratio' },
    { metric: 'code', tolerance_percent: 20 },
    { metric: 'files', tolerance: 1 },
  ];
  const now = async () => judged({ ...options, baseline, policy: { ratchet } });
  expect(await now()).toMatchObject({ passed: true, findings: [] });
  write({ 'src/a.js': branching('a', 10), 'src/b.js': branching('b', 5), 'src/new.js': branching('c', 2) });
  const worse = await now();
  expect(idsOf(worse)).toEqual(['ratchet.file.max_complexity:src/b.js', 'ratchet.test_ratio']);
  expect(worse.findings[0]).toMatchObject({ type: 'regressed', baseline: 2, value: 5 });
  expect(worse.checks[0]).toMatchObject({ checked: 3, new: 1 });
  write({ 'src/key.js': `use('${TOKEN}');\n` });
  expect(idsOf(await now()).slice(2)).toEqual(['ratchet.code', 'ratchet.files']);
  expect(idsOf(await judged({ ...options, baseline }))).toEqual(['ratchet.secrets']);
});

test('a metric that is missing fails, for any cause, unless the rule allows that', async () => {
  const { root, write, commit, options } = folderWith(FILES);
  const withoutGit = await repoBaseline(options);
  const check = async (kind, entry, cause, more) => {
    const run = (allow_missing) => judged({ ...options, policy: { [kind]: [{ ...entry, allow_missing }] }, ...more });
    expect(await run(false)).toMatchObject({
      passed: false,
      findings: [{ type: 'missing', message: expect.stringMatching(cause) }],
    });
    expect(await run(true)).toMatchObject({
      passed: true,
      findings: [],
      checks: [{ status: 'missing-allowed', missing: 1 }],
    });
  };
  await check('rule', { metric: 'hotspots', max: 9 }, /not in a git repository/);
  commit();
  await check('rule', { metric: 'file.commits', max: 9 }, /turned off/, { git: false });
  await check('rule', { metric: 'max_complexity', max: 99 }, /grammars/, { grammars: undefined });
  await check('rule', { metric: 'file.code', max: 99, include: ['misspelt'] }, /nothing that the rule covers/);
  await check('rule', { metric: 'test_ratio', min: 0 }, /no source/, { root: join(root, 'tests'), exclude: ['*'] });
  await check('ratchet', { metric: 'code' }, /no baseline/);
  await check('ratchet', { metric: 'coupled_pairs' }, /baseline lacks/, { baseline: withoutGit });
  write({ 'later/a.js': 'a\n' });
  await check('ratchet', { metric: 'file.code', include: ['later'] }, /baseline lacks/, { baseline: withoutGit });
  write({ 'src/huge.js': `/*${' comment\n'.repeat(230_000)}*/` });
  await check('rule', { metric: 'function.complexity', max: 99 }, /src\/huge.js is missing/);
  await check('rule', { metric: 'max_complexity', max: 99 }, /could not be parsed/);
});

test('an accent is the same however a file system or an editor spells it', async () => {
  const baseline = await repoBaseline(folderWith({ 'e\u0301.js': 'a\n' }).options);
  const policy = { ratchet: [{ metric: 'file.code', include: ['e\u0301.js'] }] };
  for (const name of ['\u00e9.js', 'e\u0301.js']) {
    const gate = await judged({ ...folderWith({ [name]: 'a\nb\n' }).options, baseline, policy });
    expect(idsOf(gate)).toEqual(['ratchet.file.code:\u00e9.js']);
  }
});

test('the gate measures as its baseline did', async () => {
  const { options } = folderWith(FILES);
  const baseline = await repoBaseline({ ...options, exclude: ['src/a.js'], encoding: 'cl100k_base' });
  expect((await judged({ ...options, baseline })).metrics).toEqual(baseline.metrics);
  await expect(repoGate({ ...options, baseline, exclude: ['src'] })).rejects.toThrow(/other settings.*src\/a.js/);
});

test('a policy is TOML or JSON, as any editor saves it', async () => {
  const { scratch, options } = folderWith(FILES);
  const toml = '[[rule]]\r\nmetric = "files"\r\nmax = 2\r\n';
  const policy = join(scratch, 'policy');
  for (const content of [
    toml,
    Buffer.from(`\uFEFF${toml}`, 'utf16le'),
    '\uFEFF// Limits\n{"rule": [{"metric": "files", "max": 2},]}',
  ]) {
    writeFileSync(policy, content);
    expect(idsOf(await judged({ ...options, policy }))).toEqual(['files']);
  }
});

test.each([
  ['policy', '[[rule]\n', /:1: not valid TOML/],
  ['policy', '{"rule": [', /not valid JSON/],
  ['policy', '', /no rule and no ratchet/],
  ['policy', '[rule]\nmetric = "code"', /write \[\[rule\]\]/],
  ['policy', '[[rules]]\nmetric = "code"', /at rules: there is no such key/],
  ['policy', '[[rule]]\nmetric = "code"\nmaxx = 1', /at rule.0.maxx: there is no such key/],
  ['policy', '[[rule]]\nmax = 1', /at rule.0.metric: it is missing/],
  ['policy', '[[rule]]\nmetric = "secret"\nmax = 1', /"secret" is no metric. Did you mean "secrets"/],
  ['policy', '[[rule]]\nmetric = "code"\nmax = "1"', /at rule.0.max/],
  ['policy', '[[rule]]\nmetric = "code"\nmax = nan', /at rule.0.max/],
  ['policy', '[[rule]]\nmetric = "code"', /neither max nor min/],
  ['policy', '[[rule]]\nmetric = "code"\nmax = 1\nmin = 2', /min above its max/],
  ['policy', '[[rule]]\nmetric = "code"\nmax = 1\ninclude = ["src"]', /only to the metrics of files/],
  ['policy', '[[ratchet]]\nmetric = "code"\n[[ratchet]]\nmetric = "code"', /ratchet.code is there twice/],
  ['policy', '[[ratchet]]\nmetric = "function.lines"', /a baseline does not keep/],
  ['policy', undefined, /does not exist/],
  ['baseline', '<<<<<<< HEAD', /not valid JSON/],
  ['baseline', '{"schemaVersion": 2}', /at schemaVersion/],
  ['baseline', '{"schemaVersion": 1, "receipt": "gate"}', /at receipt/],
])('a bad %s is named, and is no verdict: %j', async (option, content, cause) => {
  const { root, read, options } = folderWith({ ...(content !== undefined && { bad: content }), 'gate.json': '' });
  const error = await repoGate({ ...options, [option]: join(root, 'bad'), out: join(root, 'gate.json') }).catch(
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(cause), next: expect.any(String) });
  expect(error.message).toContain(join(root, 'bad'));
  expect(read('gate.json')).toBe('');
});

const NO_SECRETS = { rule: [{ metric: 'secrets', max: 0 }] };

test.each([
  ['.gitignore', 'src/key.js', { '.gitignore': 'key.js\n' }],
  ['an ignored folder', 'src/deep/key.js', { 'src/.gitignore': 'deep/\n' }],
  ['.ignore', 'src/é key.js', { '.ignore': '*key.js\n' }],
  ['info/exclude', 'src/key.js', { '.git/info/exclude': 'key.js\n' }],
  ['a generated folder', 'src/node_modules/key.js', {}],
])('a tracked file counts though %s hides it, and an untracked one does not', async (_, path, ignoring) => {
  const { root, write, git, commit, options } = folderWith(FILES);
  commit();
  write({ ...ignoring, [path]: `const key = '${TOKEN}';\n` });
  expect((await judged({ ...options, policy: NO_SECRETS })).passed).toBe(true);
  git('add', '--force', path);
  for (const from of [root, join(root, 'src')])
    expect(await judged({ ...options, root: from, policy: NO_SECRETS })).toMatchObject({
      passed: false,
      metrics: { secrets: 1 },
    });
  expect((await repoBaseline(options)).metrics.secrets).toBe(1);
});

test('without git, the gate does not pass a checkout whose ignored files may be tracked', async () => {
  const { write, commit, options } = folderWith(FILES);
  commit();
  vi.stubEnv('PATH', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await judged({ ...options, policy: NO_SECRETS })).passed).toBe(true);
  write({ '.gitignore': 'a.js\n' });
  await expect(repoGate({ ...options, policy: NO_SECRETS })).rejects.toThrow('needs git');
});
