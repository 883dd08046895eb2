// One arm: a made-up user with some packs and settings, who has each conversation in turn.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { presentProcesses } from '../../core/installation/presence.ts';
import { Home } from '../../core/system/home.ts';
import { listen } from '../../tests/harness/loopback.ts';
import { Sandbox } from '../../tests/harness/sandbox.ts';
import { Agent, filler } from './agent.ts';
import { Clock } from './clock.ts';
import { play } from './host.ts';
import { Provider } from './provider.ts';
import { StandIns } from './stand-ins.ts';

const INSTRUCTION_TOKENS = 5000;
export const BARE = 'bare';

/** An arm is named by its parts, with commas between: packs, and settings of the host as `KEY=JSON`. */
export function partsOf(arm) {
  const parts = arm.split(',').filter((part) => part !== BARE);
  const settings = parts.map((part) => part.split('=')).filter(([, value]) => value !== undefined);
  return {
    packs: parts.filter((part) => !part.includes('=')),
    settings: Object.fromEntries(settings.map(([key, value]) => [key, JSON.parse(value)])),
  };
}

/** Returns each conversation's bill. */
export async function runArm(arm, conversations, { model, progress }) {
  const { packs, settings } = partsOf(arm);
  const box = Sandbox.create({ keep: true });
  const clock = new Clock(join(box.root, 'clock'));
  const standIns = new StandIns(box.project);
  let provider = null;
  const { url, close } = await listen((request, response) => provider.serve(request, response));
  let daemon = null;
  try {
    writeFileSync(join(box.project, 'CLAUDE.md'), filler(INSTRUCTION_TOKENS));
    box.write('.claude/settings.json', {
      permissions: { allow: ['Bash', 'Read', 'Write'] },
      promptCacheTtl: '1h',
      env: { ANTHROPIC_BASE_URL: url },
      ...settings,
    });
    if (packs.length > 0) await box.install(...packs, '--host', 'claude');
    if (packs.includes('compact')) await box.run(box.launcher, ['config', 'set', 'compact.holdout', '0']);
    if (packs.includes('proxy')) daemon = await daemonOn(clock, box);
    const running = () => presentProcesses(new Home(box.dataDir)).length;

    const bills = [];
    for (const [index, { file, steps }] of conversations.entries()) {
      const agent = new Agent(steps, standIns, index);
      provider = new Provider(agent, clock);
      clock.begin(steps[0].at);
      const before = running();
      // The host does not wait for our server, and a person takes longer to type than it takes to start.
      const ready = () => packs.length > 0 && until('MCP server', () => running() > before);
      await play(box, provider, { url, model, ready });
      bills.push({ name: basename(file), ...provider.totals, rereads: agent.rereads });
      progress?.(bills.at(-1));
    }
    return bills;
  } finally {
    daemon?.stop();
    await daemon?.ended;
    close();
    box.dispose();
  }
}

/** A daemon that our hooks start gets none of the host's variables, and so not its clock. */
async function daemonOn(clock, box) {
  await box.run(box.launcher, ['daemon', 'stop']);
  const ended = box.run(box.launcher, ['daemon', 'run'], { env: clock.env });
  await until('daemon', async () => !(await box.run(box.launcher, ['daemon', 'status'])).failed);
  return { ended, stop: () => ended.kill() };
}

async function until(what, isUp) {
  const deadline = Date.now() + 60_000;
  while (!(await isUp())) {
    if (Date.now() > deadline) throw new Error(`The ${what} did not start.`);
    await sleep(100);
  }
}
