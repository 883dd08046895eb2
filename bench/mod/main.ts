// What our mod adds to a tool call in the real Claude Code, with the hooks and compact packs. Linux only: it reads /proc.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { processesUnder } from '../../tests/harness/processes.ts';
import { Sandbox } from '../../tests/harness/sandbox.ts';
import { bash, claude } from '../../tests/hosts/claude/claude.ts';
import { median, report } from '../figures.ts';

const [WARM_UP, CALLS, ROUNDS] = [10, 50, 3];
const TICK_MS = 10;

const KINDS = {
  'a call': (box, n) => ({ tool: 'Read', input: { file_path: join(box.project, 'notes'), offset: n + 1, limit: 1 } }),
  'a failed command': (_box, n) => bash(`echo attempt ${n}; exit 1`),
};

async function installed({ hasMod }) {
  const box = Sandbox.create({ keep: true });
  box.write('.claude/settings.json', { permissions: { allow: ['Bash'] } });
  writeFileSync(join(box.project, 'notes'), 'a line\n'.repeat(WARM_UP + CALLS + 1));
  await box.install('hooks', 'compact', '--host', 'claude');
  if (!hasMod) rmSync(join(box.home, '.claude/skills'), { recursive: true });
  return box;
}

function cpuMs(pids) {
  const ticks = pids.flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11, 13),
  );
  return ticks.reduce((sum, count) => sum + Number(count), 0) * TICK_MS;
}

/** The mock answers at once, so the time from one request to the next is the host's and ours. */
async function measure(box, callOf) {
  const moments = [];
  const step = (n) => (turn) => {
    const isEnd = n === WARM_UP || n === WARM_UP + CALLS;
    const cpu = isEnd && cpuMs([turn.results[0].text, ...processesUnder(box.dataDir)]);
    moments.push({ at: performance.now(), cpu });
    return callOf(box, n);
  };
  const steps = Array.from({ length: WARM_UP + CALLS + 1 }, (_, n) => step(n));
  await claude.run(box, [bash('echo $PPID'), ...steps], { timeout: 600_000 });
  const timed = moments.slice(WARM_UP);
  return { wall: timed.slice(1).map(({ at }, n) => at - timed[n].at), cpu: (timed.at(-1).cpu - timed[0].cpu) / CALLS };
}

const boxes = [await installed({ hasMod: false }), await installed({ hasMod: true })];
for (const [kind, callOf] of Object.entries(KINDS)) {
  const runs = [[], []];
  // The two take turns, so that a busy moment weighs on both alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, box] of boxes.entries()) runs[at].push(await measure(box, callOf));
  }
  const [wall, wallWithMod] = runs.map((arm) => median(arm.flatMap((run) => run.wall)));
  const [cpu, cpuWithMod] = runs.map((arm) => median(arm.map((run) => run.cpu)));
  report(`Without the mod, ${kind}: median`, wall, 'ms');
  report(`Without the mod, ${kind}: CPU time`, cpu, 'ms');
  report(`The mod adds to ${kind}: median`, wallWithMod - wall, 'ms', { atMost: 5 });
  report(`The mod adds to ${kind}: CPU time`, cpuWithMod - cpu, 'ms');
}
for (const box of boxes) box.dispose();
