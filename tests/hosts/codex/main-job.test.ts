import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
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
import { codex, PLAIN_TOOLS_MODEL, shell } from './codex.ts';
import { trustHooks } from './trust.ts';

const CONFIG = '.codex/config.toml';
const HOOKS = '.codex/hooks.json';
const THEIR_CONFIG = `# Mine.\r\nmodel = "${PLAIN_TOOLS_MODEL}"\r\nsandbox_mode = "workspace-write"\r\n\r\n[mcp_servers.other] # theirs\r\ncommand = ${JSON.stringify(OTHER_SERVER.command)}\r\nargs = ${JSON.stringify(OTHER_SERVER.args)}\r\ndefault_tools_approval_mode = "approve"`;
const THEIR_HOOKS = '{\n\t"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}\n}';
const RULES = Object.entries({ touch: 'allow', mkdir: 'forbidden', ln: 'prompt' })
  .map(([name, decision]) => `prefix_rule(pattern = ["${name}"], decision = "${decision}")\n`)
  .join('');

const expandLast = (turn) => ({ tool: 'expand', namespace: 'mcp__toolkit', input: { id: idOfLast(turn) } });
const bodyOf = ({ text }) => text.replace(/^Wall time: .*\nOutput:\n?/, '');
const verdictsOf = (box, { results }) => ({
  marks: marksIn(box),
  texts: results.slice(0, VERDICT_COMMANDS.length).map(({ text }) => text.replace(/^(Chunk ID|Wall time).*\n/gm, '')),
});

function furnished() {
  const box = withScripts(Sandbox.create());
  box.write(CONFIG, THEIR_CONFIG);
  box.write(HOOKS, THEIR_HOOKS);
  box.write('.codex/rules/default.rules', RULES);
  return box;
}

codex.test('hooks are inert until the user trusts them, and removal restores the files', async () => {
  const box = furnished();
  const { stdout } = await box.install('hooks');
  expect(stdout).toContain('/hooks');
  expect(await hostStatus(box, 'codex')).toMatchObject({ state: 'inert', step: expect.stringContaining('/hooks') });
  expect((await codex.run(box, [shell('./passing')])).results[0].text).toContain(OUTPUT.passing);
  expect(box.read(CONFIG)).not.toContain('trusted_hash');

  await box.toolkit(['plugin', 'remove', 'hooks', '--yes']);
  expect([box.read(CONFIG), box.read(HOOKS)]).toEqual([THEIR_CONFIG, THEIR_HOOKS]);
});

codex.test('untrusted hooks leave a pack that works by its tools degraded, until they are trusted', async () => {
  const box = furnished();
  await box.install('graph');
  const untrusted = { state: 'degraded', step: expect.stringContaining('/hooks') };
  expect(await hostStatus(box, 'codex', 'graph')).toMatchObject(untrusted);
  await trustHooks(box);
  expect((await hostStatus(box, 'codex', 'graph')).state).toBe('working');
});

codex.test('with plain tools the model gets the short form and the exit status, and verdicts stay', async () => {
  const without = furnished();
  const baseline = verdictsOf(without, await codex.run(without, VERDICT_COMMANDS.map(shell)));
  expect(baseline.marks).toContain('m0');
  expect(baseline.marks).not.toContain('m1');

  const box = furnished();
  await box.install('hooks', 'memory');
  await box.toolkit(['config', 'set', 'hooks.inject.modes', '["terse"]']);
  await trustHooks(box);
  expect(await hostStatus(box, 'codex')).toMatchObject({ state: 'working', lastCall: null });

  const echo = { tool: 'echo', namespace: 'mcp__other', input: { content: [{ type: 'text', text: MCP_TEXT }] } };
  const run = await codex.run(box, [
    ...VERDICT_COMMANDS.map(shell),
    ...[shell('./passing'), expandLast, shell('./huge'), expandLast, echo, expandLast, shell('./passing')],
    ...[shell('./failing'), shell('./failing'), shell('./failing')],
    { tool: 'memory_save', namespace: 'mcp__toolkit', input: NOTE },
  ]);
  expect(verdictsOf(box, run)).toEqual(baseline);
  const [short, whole, hugeShort, hugeWhole, mcp, mcpWhole, repeat, failed] = run.results.slice(
    VERDICT_COMMANDS.length,
  );
  expect(short.text).toMatch(/^Process exited with code 0\n.*is stale.*Tests {2}200 passed/s);
  expect(short.text.length).toBeLessThan(OUTPUT.passing.length / 5);
  expect(bodyOf(whole)).toBe(OUTPUT.passing);
  // Codex has cut the middle, with the error, out of what it gives the hook.
  expect(hugeShort.text).toMatch(/is stale.*Tests {2}1100 passed/s);
  expect(bodyOf(hugeWhole) === OUTPUT.huge).toBe(true);
  expect(mcp.text.length).toBeLessThan(MCP_TEXT.length / 3);
  expect(bodyOf(mcpWhole)).toBe(MCP_TEXT);
  expect(repeat.text).toContain('identical');
  expect(failed.text).toMatch(/^Process exited with code 3\n.*is stale/s);
  expect(noticeIdIn(failed.text)).toBeDefined();
  expect([MODE, HINT].map((text) => timesIn(run.turns.at(-1), text))).toEqual([1, 1]);
  expect(await hostStatus(box, 'codex')).toMatchObject({ state: 'working', lastCall: expect.stringMatching(/^20/) });
  await expectMemoryAtWork(box);

  // The subagent's requests and its parent's come in no fixed order.
  const agents = (tool, input) => ({ tool, namespace: 'multi_agent_v1', input });
  const isSubagent = ({ headers }) => headers['thread-id'] !== headers['session-id'];
  const either = (turn) => {
    const [first] = turn.results;
    if (isSubagent(turn)) return first ? { text: 'Ran.' } : shell('./passing');
    if (!first) return agents('spawn_agent', { message: 'Run.' });
    return turn.results[1] ? { text: 'Done.' } : agents('wait_agent', { targets: [JSON.parse(first.text).agent_id] });
  };
  const delegated = (await codex.run(box, Array(5).fill(either))).turns.findLast(isSubagent);
  expect(delegated.results[0].text).toContain(OUTPUT.passing);
  expect(timesIn(delegated, MODE)).toBe(1);
  // Without a rollout there is no exit status to show.
  const unsaved = await codex.run(box, [shell('./failing')], { args: ['--ephemeral'] });
  expect(unsaved.results[0].text).toContain(OUTPUT.failing);

  // Only Codex's own records of trust are left.
  await box.toolkit(['plugin', 'remove', '--all', '--yes']);
  expect(box.read(HOOKS)).toBe(THEIR_HOOKS);
  const { hooks: _trust, ...rest } = parse(box.read(CONFIG));
  expect(rest).toEqual(parse(THEIR_CONFIG));
});

codex.test('in code mode results pass whole, count as unreached, and status points to the proxy', async () => {
  const box = withScripts(Sandbox.create());
  box.env.CODEX_HOME = join(box.home, "Zoë's codex");
  await box.install('hooks', '--host', 'codex');
  await trustHooks(box);
  const script = 'text((await tools.exec_command({ cmd: "./passing", login: false })).output)';
  expect((await codex.run(box, [{ script }])).results[0].text).toContain(OUTPUT.passing);
  expect(decisionsIn(box)).toContainEqual(
    expect.objectContaining({ feature: 'filter', action: 'unreached', reason: expect.stringContaining('code mode') }),
  );
  expect(await hostStatus(box, 'codex')).toMatchObject({ state: 'degraded', step: expect.stringContaining('proxy') });
  expect(existsSync(join(box.home, '.codex'))).toBe(false);
});

codex.test(
  'at project scope: a silent host is degraded, compaction restores context, and git stays clean',
  async () => {
    const box = await committed(withScripts(Sandbox.create({ homeName: "Zoë's home" })));
    const settings = `model = "${PLAIN_TOOLS_MODEL}"\nmodel_auto_compact_token_limit = 50000\n`;
    box.write(CONFIG, settings);
    await box.install('hooks', 'memory', '--scope', 'project');
    await box.toolkit(['config', 'set', 'hooks.inject.modes', '["terse"]']);
    await box.toolkit(['config', 'set', 'hooks.guard.deny', 'true']);
    expect(box.read(CONFIG)).toBe(settings);
    expect(await hostStatus(box, 'codex')).toMatchObject({
      state: 'inert',
      reason: expect.stringContaining('trust the'),
    });
    box.write(CONFIG, `${settings}[projects.${JSON.stringify(box.project)}]\ntrust_level = "trusted"\n`);
    await trustHooks(box);

    await codex.run(box, [], { args: ['-c', 'features.hooks=false'] });
    expect(await hostStatus(box, 'codex')).toMatchObject({
      state: 'degraded',
      reason: expect.stringContaining('never'),
    });

    const cat = shell('cat passing.txt');
    const { turns } = await codex.run(box, [
      cat,
      cat,
      { ...shell('./passing'), inputTokens: 60_000 },
      { text: 'Summary.' },
      cat,
    ]);
    expect(turns[2].results[1].text).toContain('not run');
    expect(timesIn(turns[4], 'Summary.')).toBe(1);
    expect([MODE, CHECKPOINT].map((text) => timesIn(turns[5], text))).toEqual([1, 1]);
    expect(turns[5].results.at(-1).text).toContain(OUTPUT.passing);
    expect(await hostStatus(box, 'codex')).toMatchObject({ state: 'working', scope: 'project' });
    expect(await git(box, 'status', '--porcelain')).toBe('');

    rmSync(box.launcher);
    expect((await codex.run(box, [shell('./passing')])).results[0].text).toContain(OUTPUT.passing);
  },
);

codex.test(
  "TOOLKIT_RAW reaches the per-tool hooks, and a hook of the user's stays trusted once ours are gone",
  async () => {
    const box = furnished();
    await box.install('hooks');
    const mark = join(box.root, 'ran');
    box.editJson(HOOKS, ({ hooks }) =>
      hooks.SessionStart.push({ hooks: [{ type: 'command', command: `touch ${mark}` }] }),
    );
    await trustHooks(box);
    const script = [shell('sleep 3'), shell('./passing')];
    expect((await codex.run(box, script)).results[1].text).toContain('[toolkit: left out');
    expect((await codex.run(box, script, { env: { TOOLKIT_RAW: '1' } })).results[1].text).toContain(OUTPUT.passing);

    await box.toolkit(['plugin', 'remove', 'hooks', '--yes']);
    rmSync(mark);
    await codex.run(box, []);
    expect(existsSync(mark)).toBe(true);
    expect(box.read(CONFIG)).not.toContain('toolkit]');
  },
);
