// A project, a model and a long-lived headless session, for the tests of folds in the real host.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { ROOT } from '../../../build/project.ts';
import { startStrictModel } from '../../harness/model/strict-anthropic.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { decisionsIn } from '../project.ts';
import { bash } from './claude.ts';
import { claudeLaunch } from './launch.ts';

export const MODULES = join(ROOT, 'tests/hosts/claude/node_modules');
export const GAP = '[toolkit: left out';

/** What `read(n)` prints: 24 KB, with a line in its middle that nothing else has. */
export const middleOf = (n) => `the middle of file number ${n} is here`;
const half = 'so it goes on and on, line after line\n'.repeat(320);
export const fileOf = (n) => `${half}${middleOf(n)}\n${half}`;

/** A step that adds about 45,000 tokens. Four pass the pack's ceiling, and eight the host's limit. */
export const read = (n) => ({ ...bash(`cat file${n}`), thinkingBytes: 78_000 });
export const reads = (count, from = 0) => Array.from({ length: count }, (_, at) => read(from + at));

export async function foldingBox(settings = {}, ...args) {
  const box = Sandbox.create();
  for (let n = 0; n < 12; n++) writeFileSync(join(box.project, `file${n}`), fileOf(n));
  box.write('.claude/settings.json', { permissions: { allow: ['Bash', 'Skill'] }, ...settings });
  await box.install('compact', ...args);
  await box.toolkit(['config', 'set', 'compact.holdout', '0']);
  return box;
}

export async function strictModel(script, options) {
  const model = await startStrictModel(script, options);
  onTestFinished(model.close);
  return model;
}

export const sent = ({ body }) => JSON.stringify(body.messages);
export const isFolded = (turn) => sent(turn).includes(GAP);

/** Why each fold was made. */
export const foldsIn = (box) =>
  decisionsIn(box).flatMap(({ feature, action, reason }) => (feature === 'fold' && action === 'replace' ? reason : []));

export const transcriptsOf = (box) => globSync(join(box.home, '.claude/projects/*/*.jsonl'));

/** Moves the conversations so far two hours back, so that their cache has expired. */
export function letCacheExpire(box) {
  const earlier = (time) => new Date(Date.parse(time) - 7_200_000).toISOString();
  for (const file of transcriptsOf(box)) {
    writeFileSync(file, readFileSync(file, 'utf8').replace(/(?<="timestamp":")[^"]+/g, earlier));
  }
}

export function openSession(box, model, { args = [], env = {}, wrapper = [] } = {}) {
  const host = claudeLaunch(MODULES, model.url);
  const streams = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const [file, ...words] = [...wrapper, host.file, '-p', ...streams, ...args];
  const child = box.run(file, words, {
    stdin: 'pipe',
    env: { PATH: '/usr/bin:/bin', SHELL: '/bin/bash', ...host.env, ...env },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const printed = [];
  const waiting = [];
  createInterface({ input: child.stdout }).on('line', (line) => {
    printed.push(JSON.parse(line));
    if (printed.at(-1).type === 'result') waiting.shift()?.(printed.at(-1));
  });
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const type = (content) => send({ type: 'user', message: { role: 'user', content } });
  return {
    printed,
    type,
    interrupt: () => send({ type: 'control_request', request_id: 'stop', request: { subtype: 'interrupt' } }),
    /** Sends a prompt, and waits for the end of its turn. */
    async say(content) {
      type(content);
      const ended = child.then(({ all }) => Promise.reject(new Error(`Claude Code has ended:\n${all.slice(-2000)}`)));
      const result = await Promise.race([new Promise((resolve) => waiting.push(resolve)), ended]);
      if (model.errors.length > 0) throw model.errors[0];
      return result;
    },
    async end() {
      child.stdin.end();
      await child;
    },
  };
}

/** One prompt in a process of its own. */
export async function runOnce(box, model, prompt, options) {
  const session = openSession(box, model, options);
  const result = await session.say(prompt);
  await session.end();
  return { result, printed: session.printed };
}
