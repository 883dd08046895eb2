// What the command hooks of a session's lifecycle cost with the hooks and memory packs, beside a bare start of Node.
import { spawnSync } from 'node:child_process';
import { connectToServer } from '../../core/system/mcp-client.ts';
import { Sandbox } from '../../tests/harness/sandbox.ts';
import { median, report, timed } from '../figures.ts';

const STARTS = 40;

const box = Sandbox.create({ keep: true });
const options = { cwd: box.project, env: box.env };
await box.install('hooks', 'memory', '--host', 'claude');

/** Interleaved, so that a busy moment weighs on both alike. The reply must hold `expected`, or be empty. */
async function measure(name, event, expected, target) {
  const input = JSON.stringify({ session_id: 'bench', cwd: box.project, ...event });
  const ratios = [];
  for (let n = 0; n < STARTS; n++) {
    const bare = await timed(() => spawnSync(process.execPath, ['-e', ''], options));
    const hook = await timed(() => {
      const reply = String(spawnSync(box.launcher, ['hook', 'claude'], { ...options, input }).stdout);
      if (expected ? !reply.includes(expected) : reply !== '') throw new Error(`${name} answered: ${reply}`);
    });
    ratios.push(hook / bare);
  }
  report(name, median(ratios), 'x', target);
}

const start = { hook_event_name: 'SessionStart', source: 'startup' };
await measure('Session start, nothing to inject', start, '', { atMost: 1.5 });

// By the time of a prompt, the host has started our server.
const server = await connectToServer({ command: box.launcher, args: ['mcp'] }, box.project, box.env);
await server.toolNames();
await measure('Prompt', { hook_event_name: 'UserPromptSubmit', prompt: 'go' }, '', { atMost: 1.5 });
await server[Symbol.asyncDispose]();

await box.toolkit(['config', 'set', 'hooks.inject.modes', 'terse']);
await box.toolkit(['memory', 'save', 'Deploys need the VPN', '--pin']);
await measure('Session start, a mode and a note', start, 'VPN');
await box.toolkit(['memory', 'save', 'A long note. '.repeat(100), '--pin']);
await measure('Session start, enough to need the tokenizer', start, 'A long note');
box.dispose();
