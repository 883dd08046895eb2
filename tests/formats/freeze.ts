// `npm run freeze -- NAME` lives through history.ts with this build, and keeps what it stored as a fixture.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { ROOT } from '../../build/project.ts';
import { listen } from '../harness/loopback.ts';
import { installOnDemand } from '../harness/on-demand.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { runSealed } from '../harness/sealed.ts';
import * as history from './history.ts';
import { HOST_DIR, PARTS } from './parts.ts';

const [name] = process.argv.slice(2);
const fixture = join(ROOT, 'tests/fixtures/formats', `${name}.tar.gz`);
if (existsSync(fixture) || !name)
  throw new Error('Give a new name, such as the version. A fixture is never rewritten.');
if (!process.env.TEST_SCRATCH) {
  await installOnDemand(HOST_DIR);
  process.exit((await runSealed(process.execPath, [import.meta.filename, name])) ? 0 : 1);
}

/** Programs, and what is made again when it is missing. */
const NOT_STORED = /^\.toolkit\/(?:bin|artifacts|cache|run|staging|lock|packs\/graph)\b|\.log$/;

const box = Sandbox.create({ keep: true });
const provider = await listen((_, response) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(history.RELAYED)),
);

async function run(args, options) {
  const result = await box.toolkit(args, options);
  if (result.failed) throw new Error(result.all);
  return result;
}

async function hook(fields) {
  const payload = { session_id: 'one', cwd: box.project, ...fields };
  return box.run(box.launcher, ['hook', 'claude'], { input: JSON.stringify(payload) });
}

for (const [path, text] of Object.entries(history.HOST_FILES)) box.write(path, text);
box.write('../project/.git/config', history.GIT_CONFIG);
await box.install('hooks', 'memory', 'graph', '--host', 'all');
await run(['plugin', 'install', 'proxy', '--host', 'claude', '--yes'], { env: { ANTHROPIC_BASE_URL: provider.url } });
for (const [key, value] of Object.entries(history.SETTINGS)) await run(['config', 'set', key, String(value)]);

await hook({ hook_event_name: 'SessionStart', source: 'startup' });
await run(['filter', '--command', history.COMMAND], { input: history.OUTPUT });
await run(['memory', 'save', history.NOTE]);
const { ANTHROPIC_BASE_URL } = JSON.parse(box.read('.claude/settings.json')).env;
await (await fetch(`${ANTHROPIC_BASE_URL}/v1/messages`, { method: 'POST', body: '{}' })).text();
const transcript = box.write(history.TRANSCRIPT.path, history.TRANSCRIPT.text);
await run(['stats', '--export', join(box.home, 'export.json')]);
await run(['stats', '--save-baseline', 'before']);
rmSync(transcript);
for (const { store } of Object.values(PARTS)) await store(box, run);
box.write(history.PARTS_FILE, JSON.stringify(Object.keys(PARTS)));
await run(['daemon', 'stop']);
provider.close();

box.write(history.ROOT_FILE, box.root);
mkdirSync(dirname(fixture), { recursive: true });
const stored = readdirSync(box.home, { recursive: true }).filter((path) => !NOT_STORED.test(path));
execaSync('tar', ['-czf', fixture, '--no-recursion', ...stored], { cwd: box.home });
