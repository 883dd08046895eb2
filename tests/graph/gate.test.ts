import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { fixTasks } from '../../bench/retrieval/fix-tasks.ts';
import { gate } from '../../bench/retrieval/gate.ts';
import { scoreOf } from '../../bench/retrieval/score.ts';
import { repoWith } from './repo.ts';

test('a line counts only inside a fragment of its own file, ends included', () => {
  const files = [
    { path: 'a', anchors: [4, 5, 9, 10] },
    { path: 'b', anchors: [5] },
  ];
  expect(scoreOf({ files }, [{ path: 'a', startLine: 5, endLine: 9 }])).toEqual({
    files: 2,
    filesFound: 1,
    lines: 5,
    linesFound: 2,
  });
});

test('the gate fails when one family falls, though the total rises, and always writes its receipt', async () => {
  const { scratch } = repoWith({});
  const files = { acceptedFile: join(scratch, 'accepted.json'), receiptFile: join(scratch, 'out', 'receipt.json') };
  const family = (linesFound) => ({ files: 9, filesFound: 9, lines: 9, linesFound });
  const run = async (measure, accept) => {
    await gate(measure, { ...files, accept });
    return JSON.parse(readFileSync(files.receiptFile, 'utf8'));
  };
  expect(await run(() => ({ families: { a: family(3), b: family(3) } }), true)).toMatchObject({ passed: true });
  expect(await run(() => ({ families: { a: family(9), b: family(2) } }))).toMatchObject({
    passed: false,
    failures: ['b: linesFound fell from 3 to 2'],
  });
  expect(await run(() => ({ families: { a: family(9) } }))).toMatchObject({ passed: false });
  expect(await run(() => Promise.reject(new Error('no clone')))).toEqual({ passed: false, failures: ['no clone'] });
});

test("a fix's lines are traced back to the commit that is searched", async () => {
  const { root, write } = repoWith({});
  const git = (...args) =>
    execa('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: root });
  const commit = async (letters, message) => {
    write({ 'a.py': `${[...letters].join('\n')}\n` });
    await git('add', '.');
    await git('commit', '-m', message);
  };
  await git('init');
  await commit('abcde', 'Start');
  await commit('xyabcde', 'Add two lines');
  await commit('xyabcDe', 'Fix the fourth letter of the list');
  await commit('XyabcDe', 'Fix a line that was written later');
  expect(fixTasks(root, 'HEAD~3..HEAD')).toMatchObject([{ files: [{ path: 'a.py', anchors: [4] }] }]);
});
