// The project that the real hosts work in, and what their tests look for.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { execa } from 'execa';
import { expect, vi } from 'vitest';
import { ROOT } from '../../build/project.ts';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { Store } from '../../core/store/store.ts';
import { Home } from '../../core/system/home.ts';
import { noisyTestRun } from '../harness/samples.ts';

/** Without colours, which some hosts strip before a hook sees them. */
const plain = (count, label) => noisyTestRun(count, label).replace(/\x1b\[\d+m/g, '');

/** `huge` is more than any host passes on uncut. */
export const OUTPUT = { passing: plain(200, 'case'), failing: plain(150, 'step'), huge: plain(1100, 'item') };
export const MCP_TEXT = plain(120, 'remote');
export const MODE = readFileSync(join(ROOT, 'packs/hooks/data/modes/terse.md'), 'utf8').trim();
export const HINT = 'failed the same way 3 times';
export const CHECKPOINT = 'Checkpoint recalled by toolkit';
export const NOTE = { title: 'Staging', text: 'Deploys need the VPN.' };
export const OTHER_SERVER = { command: process.execPath, args: [join(import.meta.dirname, 'echo-server.js')] };

/** Scripts named after each `OUTPUT`, which print it. `./failing` exits with 3. */
export function withScripts(box) {
  for (const [name, text] of Object.entries(OUTPUT)) {
    writeFileSync(join(box.project, `${name}.txt`), text);
    writeFileSync(join(box.project, name), `#!/bin/sh\ncat ${name}.txt\nexit ${name === 'failing' ? 3 : 0}\n`, {
      mode: 0o755,
    });
  }
  return box;
}

/** For rules that allow `touch`, deny `mkdir` and leave `ln` to be asked about. Each command leaves its own mark. */
export const VERDICT_COMMANDS = [
  'touch m0',
  'mkdir m1',
  'ln -s x m2',
  'touch m3 && mkdir m3d',
  'touch m4\nmkdir m4d',
  'touch m5$(mkdir m5d)',
];

export function marksIn(box) {
  const names = ['m0', 'm1', 'm3', 'm3d', 'm4', 'm4d', 'm5', 'm5d'];
  const made = names.filter((name) => existsSync(join(box.project, name)));
  return 'project/m2' in box.snapshot({ dataDir: false }) ? [...made, 'm2'] : made;
}

export const idOfLast = ({ results }) => noticeIdIn(results.at(-1).text);

export const timesIn = ({ body }, text) => JSON.stringify(body).split(JSON.stringify(text).slice(1, -1)).length - 1;

export async function hostStatus(box, host, pack = 'hooks') {
  return (await box.status(pack)).hosts.find((found) => found.host === host);
}

export function decisionsIn(box) {
  const db = new Sqlite(join(box.dataDir, 'data', 'toolkit.db'), { readonly: true });
  try {
    return db.prepare('SELECT host, agent, model, tool, feature, action, reason FROM decisions').all();
  } finally {
    db.close();
  }
}

/** The agent saved `NOTE` unasked, and the host told the memory pack that its session ended. */
export async function expectMemoryAtWork(box) {
  expect((await box.json(['memory', 'search', 'VPN'])).notes).toMatchObject([{ title: NOTE.title }]);
  const ending = expect.objectContaining({ tool: 'session-end', reason: expect.stringMatching(/^wrote/) });
  await vi.waitFor(() => expect(decisionsIn(box)).toContainEqual(ending), 10_000);
}

export async function git(box, ...args) {
  const options = { cwd: box.project, env: { HOME: box.home, PATH: process.env.PATH }, extendEnv: false };
  return (await execa('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.test', ...args], options)).stdout;
}

/** Makes the project a real repository with everything in it committed. */
export async function committed(box) {
  await git(box, 'init', '--quiet');
  await git(box, 'add', '--all');
  await git(box, 'commit', '--quiet', '--allow-empty', '--message', 'Start');
  return box;
}

const storeOf = (box) => new Store(new Home(box.dataDir), { retention: () => ({ maxBytes: 1e8, maxDays: 30 }) });

/** Archives something in the project, as another conversation would have. Returns its id. */
export function archivedElsewhere(box, content) {
  using store = storeOf(box);
  const origin = { host: 'claude', session: 'another' };
  return store.archive.put(Buffer.from(content), { project: box.project, pack: 'compact', subject: '', origin });
}

export function originalsIn(box) {
  using store = storeOf(box);
  const ids = store.db.prepare('SELECT id FROM original_bodies').pluck().all();
  return ids.map((id) => store.archive.get(id).content.toString());
}
