// `fold`: how long a fold of 400,000 tokens takes, archive included, and the question at each prompt whether to fold.
import { globSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../build/project.ts';
import { writeState } from '../../core/installation/state.ts';
import { historyOf } from '../../core/kernel/messages.ts';
import { PackSession } from '../../core/session/session.ts';
import { Home } from '../../core/system/home.ts';
import { whyFoldNow } from '../../packs/compact/when.ts';
import { packLoaders } from '../../packs/registry.ts';
import { answer, ORIGIN, used, user } from '../../tests/compact/histories.ts';
import { median, report } from '../figures.ts';

const TOKENS = 400_000;
const BYTES_PER_TOKEN = 2.2;
const CALLS_A_TASK = 20;
const RUNS = 7;
const PRICES = { read: 0.2, write: 8, output: 20 };

/** An agent reads this project's source. None of it is reasoning, which a fold would drop unread. */
function history() {
  const messages = [];
  let bytes = 0;
  for (const [at, path] of globSync('{cli,core,engines,hosts,packs}/**/*.ts', { cwd: ROOT }).sort().entries()) {
    if (bytes >= TOKENS * BYTES_PER_TOKEN) break;
    if (at % CALLS_A_TASK === 0) messages.push(answer('I have read them.'), user('Read some more.'));
    const text = readFileSync(join(ROOT, path), 'utf8');
    messages.push(...used('Read', { file_path: join(ROOT, path) }, text));
    bytes += Buffer.byteLength(text);
  }
  return [...messages.slice(1), answer('That is all.'), user('Thank you.')];
}

/** Each has an empty archive, so that all is compressed and written. */
function freshSession() {
  const home = new Home(mkdtempSync(join(tmpdir(), 'fold-')));
  home.ensure();
  const manifest = JSON.parse(readFileSync(join(ROOT, 'packs/compact/plugin.json'), 'utf8'));
  const compact = { phase: 'active', placements: [], release: { manifest, stored: [] } };
  writeState(home, { packs: { compact }, ledger: [] });
  return new PackSession(home, ROOT, packLoaders, { TOOLKIT_COMPACT_HOLDOUT: '0' });
}

async function timed(work) {
  const [cpu, started] = [process.cpuUsage(), performance.now()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  return { cpu: (user + system) / 1000, wall: performance.now() - started };
}

const messages = history();
const request = { origin: { ...ORIGIN, project: ROOT }, messages, midTask: false, contextTokens: TOKENS };
const [folds, questions] = [[], []];
for (let run = 0; run < RUNS; run++) {
  const session = freshSession();
  // The host's first prompt has loaded the pack and opened the database long before a fold is due.
  await session.foldPolicy(request.origin);
  session.context.store();
  questions.push(await timed(() => whyFoldNow({ ...request, ...historyOf(messages), isCold: false, prices: PRICES })));
  folds.push(
    await timed(async () => {
      const { messages: folded, reason } = await session.fold({ ...request, trigger: 'auto' }, 'claude');
      if (!folded) throw new Error(`There was no fold: ${reason}`);
    }),
  );
  session.close();
}

const medianOf = (runs, key) => median(runs.map((run) => run[key]));
console.log(`${historyOf(messages).history.uses.length} calls`);
report("A process's first fold, CPU time", folds[0].cpu, 'ms', { atMost: 300 });
report('Fold, median CPU time', medianOf(folds, 'cpu'), 'ms', { atMost: 300 });
report('Fold, median wall time', medianOf(folds, 'wall'), 'ms');
report('Whether to fold, median CPU time', medianOf(questions, 'cpu'), 'ms');
