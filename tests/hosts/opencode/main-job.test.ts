import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { processesUnder } from '../../harness/processes.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import {
  CHECKPOINT,
  committed,
  decisionsIn,
  expectMemoryAtWork,
  git,
  HINT,
  hostStatus,
  idOfLast,
  MCP_TEXT,
  MODE,
  marksIn,
  NOTE,
  OTHER_SERVER,
  OUTPUT,
  timesIn,
  VERDICT_COMMANDS,
  withScripts,
} from '../project.ts';
import { bash, opencode } from './opencode.ts';

const CONFIG = '.config/opencode/opencode.jsonc';
const THEIR_CONFIG = `{
\t// Mine.
\t"$schema": "https://opencode.ai/config.json",
\t"permission": { "*": "ask", "bash": { "*": "allow", "mkdir *": "deny" }, "task": "allow", "read": "allow", "other_*": "allow" },
\t"agent": { "narrow": { "mode": "subagent", "description": "Runs", "permission": { "toolkit_*": "deny" } } },
\t"mcp": { "other": { "type": "local", "command": ${JSON.stringify([OTHER_SERVER.command, ...OTHER_SERVER.args])} }, },
}`;

const expandLast = (turn) => ({ tool: 'toolkit_expand', input: { id: idOfLast(turn) } });
const delegate = (subagent_type) => ({ tool: 'task', input: { description: 'run', prompt: 'run', subagent_type } });
/** A denial lists the rules, whose paths differ between sandboxes. */
const verdictsOf = (box, results) => ({
  marks: marksIn(box),
  results: results.slice(0, VERDICT_COMMANDS.length).map(({ text, isError }) => [text.slice(0, 60), isError]),
});

function furnished() {
  const box = withScripts(Sandbox.create({ homeName: "Zoë's home" }));
  box.write(CONFIG, THEIR_CONFIG);
  return box;
}

opencode.test('the model gets the short form, verdicts stay, and removal restores the files', async () => {
  const without = furnished();
  const baseline = verdictsOf(without, (await opencode.run(without, VERDICT_COMMANDS.map(bash))).results);
  expect(baseline.marks).toEqual(['m0', 'm2']);

  const box = furnished();
  await box.install('hooks', 'memory');
  await box.toolkit(['config', 'set', 'hooks.inject.modes', '["terse"]']);
  const processes = [];
  const counting = (step) => () => {
    processes.push(processesUnder(box.dataDir).join());
    return step;
  };
  const read = { tool: 'read', input: { filePath: join(box.project, 'failing.txt') } };
  const echo = { tool: 'other_echo', input: { content: [{ type: 'text', text: MCP_TEXT }] } };
  const { results, turns } = await opencode.run(box, [
    ...VERDICT_COMMANDS.map((command) => counting(bash(command))),
    ...[bash('./passing'), expandLast, bash('./huge'), echo, expandLast, bash('./passing')],
    ...[bash('./failing'), bash('./failing '), bash('./failing'), bash('./failing')],
    { tool: 'toolkit_memory_save', input: NOTE },
    ...[read, read],
    ...[
      delegate('narrow'),
      bash('./passing'),
      { text: 'Ran.' },
      delegate('general'),
      bash('./passing'),
      { text: 'Ran.' },
    ],
    counting({ text: 'Done.' }),
  ]);

  expect(verdictsOf(box, results)).toEqual(baseline);
  const [short, whole, huge, mcp, mcpWhole, repeat, failed] = results.slice(VERDICT_COMMANDS.length);
  expect(short).toEqual({ text: expect.stringMatching(/is stale.*Tests {2}200 passed/s), isError: false });
  expect(short.text.length).toBeLessThan(OUTPUT.passing.length / 5);
  expect(whole).toEqual({ text: OUTPUT.passing, isError: false });
  expect(huge.text).toMatch(/is stale.*Tests {2}1100 passed/s);
  expect((await box.run(box.launcher, ['expand', noticeIdIn(huge.text)])).stdout === OUTPUT.huge).toBe(true);
  expect(mcp.text.length).toBeLessThan(MCP_TEXT.length / 3);
  expect(mcpWhole.text).toBe(MCP_TEXT);
  expect(repeat.text).toContain('identical');
  expect(failed.text).toMatch(/^Exit code 3\n.*is stale/s);
  expect([MODE, HINT].map((text) => timesIn(turns.at(-1), text))).toEqual([1, 1]);

  const [firstRead, secondRead] = results.slice(-4);
  expect(firstRead.text.match(/is handled/g)).toHaveLength(150);
  expect(secondRead.text).toContain('identical');

  const [narrow, general] = [turns.at(-5), turns.at(-2)];
  expect(narrow.results).toEqual([{ text: OUTPUT.passing, isError: false }]);
  expect(noticeIdIn(general.results[0].text)).toBeDefined();
  expect(timesIn(general, MODE)).toBe(1);

  // The MCP server and the plugin's one child, from the first call to the last.
  expect([...new Set(processes)].map((pids) => pids.split(',').length)).toEqual([2]);
  await vi.waitUntil(() => processesUnder(box.dataDir).length === 0, 10_000);
  expect(await hostStatus(box, 'opencode')).toMatchObject({ state: 'working', lastCall: expect.stringMatching(/^20/) });
  await expectMemoryAtWork(box);

  await box.toolkit(['plugin', 'remove', '--all', '--yes']);
  expect(box.read(CONFIG)).toBe(THEIR_CONFIG);
  expect(['opencode.json', 'plugins'].filter((name) => existsSync(join(box.home, CONFIG, '..', name)))).toEqual([]);
});

opencode.test('at project scope: a denial, a compaction and a dead child, and git stays clean', async () => {
  const box = await committed(withScripts(Sandbox.create()));
  await box.install('hooks', 'memory', '--host', 'opencode', '--scope', 'project');
  await box.toolkit(['config', 'set', 'hooks.inject.modes', '["terse"]']);
  await box.toolkit(['config', 'set', 'hooks.guard.deny', 'true']);
  const cat = bash('cat passing.txt');
  const withoutUs = () => {
    rmSync(box.launcher);
    for (const pid of processesUnder(box.dataDir)) process.kill(pid, 'SIGKILL');
    return bash('./passing');
  };
  const { turns } = await opencode.run(box, [cat, { ...cat, inputTokens: 900_000 }, cat, withoutUs]);

  expect(decisionsIn(box)).toContainEqual(expect.objectContaining({ host: 'opencode', action: 'refuse' }));
  for (const text of [OUTPUT.passing, MODE, CHECKPOINT]) expect(turns[3].results.at(-1).text).toContain(text);
  expect(turns[4].results.at(-1)).toEqual({ text: OUTPUT.passing, isError: false });
  expect(await git(box, 'status', '--porcelain')).toBe('');
  await box.toolkit(['plugin', 'remove', '--all', '--yes']);
  expect(await git(box, 'status', '--porcelain')).toBe('');
});
