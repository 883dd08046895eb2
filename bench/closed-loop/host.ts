// Plays one conversation through the real Claude Code, a prompt at a time.
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ROOT } from '../../build/project.ts';
import { claudeLaunch } from '../../tests/hosts/claude/launch.ts';

export const HOST_DIR = join(ROOT, 'tests', 'hosts', 'claude');

/** The host would take a leading `/` for a command, and `@` for a file to attach. */
const inert = (said) => `> ${said.replaceAll('@', '#') || 'Go on.'}`;

export async function play(box, { agent, clock, faults }, { url, model, ready }) {
  const { file, env } = claudeLaunch(join(HOST_DIR, 'node_modules'), url);
  const args = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const host = box.run(file, [...args, ...(model ? ['--model', model] : [])], {
    env: { PATH: '/usr/bin:/bin', SHELL: '/bin/bash', ...env, ...clock.env },
    stdin: 'pipe',
    all: false,
    buffer: { stdout: false },
  });
  const prompt = () => {
    clock.reach(agent.step.at);
    const message = { role: 'user', content: inert(agent.step.said) };
    host.stdin.write(`${JSON.stringify({ type: 'user', message })}\n`);
  };
  await ready();
  prompt();
  for await (const line of createInterface(host.stdout)) {
    const row = JSON.parse(line);
    if (row.type !== 'result') continue;
    if (row.is_error || row.permission_denials?.length > 0) faults.push(`The host ended a task with ${line}`);
    if (agent.step && faults.length === 0) prompt();
    else host.stdin.end();
  }
  const { failed, stderr } = await host;
  if (faults.length > 0 || failed || agent.step) {
    throw new Error(`Stopped at step ${agent.done} of ${agent.steps.length}. ${faults[0] ?? stderr}`);
  }
}
