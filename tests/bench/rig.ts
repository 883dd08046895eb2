import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { stringify } from 'smol-toml';
import { onTestFinished } from 'vitest';
import { startModel } from '../harness/model/mock.ts';
import { Sandbox } from '../harness/sandbox.ts';

export const KEY = 'sk-ant-made-up-for-bench';
export const PLAIN = { name: 'plain' };
export const TASK = { name: 'mark', repo: '../project', prompt: 'Make the mark.', check: 'test -f mark' };

export const git = (cwd, ...args) =>
  execaSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@localhost', ...args], { cwd }).stdout;

export function commit(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(join(dir, name, '..'), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  git(dir, 'init', '-q');
  git(dir, 'add', '-A');
  git(dir, 'commit', '-qm', 'work');
  return git(dir, 'rev-parse', 'HEAD');
}

/** A user with a repository, a task file and, on PATH, `programs`. */
export function benchRig(file, { programs = {}, files = { 'README.md': 'Mine.\n' } } = {}) {
  const box = Sandbox.create();
  commit(box.project, files);
  const bin = join(box.root, 'bin');
  mkdirSync(bin);
  for (const [name, target] of Object.entries(programs)) symlinkSync(target, join(bin, name));
  box.env.PATH = `${bin}:/usr/bin:/bin`;
  box.env.SHELL = '/bin/bash';
  const defaults = { host: 'claude', model: 'claude-sonnet-4-5', repeats: 1, tasks: [TASK] };
  const arms = [PLAIN, { name: 'twin' }];
  const write = (changes = {}) => box.write('bench.toml', stringify({ ...defaults, arms, ...file, ...changes }));
  const path = write();
  const out = join(box.root, 'out');
  return {
    ...{ box, path, out, write },
    args: ['bench', path, '--out', out],
    saved: () => JSON.parse(readFileSync(join(out, 'results.json'), 'utf8')),
    leftovers: () => readdirSync(box.env.TMPDIR),
  };
}

/** A model that answers every turn of every run with `answer(turn)`. */
export async function modelThat(wire, answer) {
  const model = await startModel(wire, Array(500).fill(answer));
  onTestFinished(() => model.close());
  return model;
}
