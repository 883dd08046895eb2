import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import {
  CHECKPOINT,
  committed,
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
import { gemini, OFFLINE_SETTINGS, shell } from './gemini.ts';

const SETTINGS = '.gemini/settings.json';
const THEIR_SETTINGS = `// Mine.\n${JSON.stringify({ ...OFFLINE_SETTINGS, mcpServers: { other: { ...OTHER_SERVER, trust: true } } }, null, 4)}`;
const rule = (prefixes, decision) =>
  `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = ${JSON.stringify(prefixes)}\ndecision = "${decision}"\npriority = 10\n`;
const POLICY = rule(['touch', 'cat', './passing', './failing', './huge'], 'allow') + rule(['mkdir'], 'deny');

/** Gemini CLI trims what a command prints. */
const PASSING = OUTPUT.passing.trim();
const expandLast = (turn) => ({ tool: 'mcp_toolkit_expand', input: { id: idOfLast(turn) } });
const untrusted = (text) => `<untrusted_context>\n${text}\n</untrusted_context>`;
const verdictsOf = (box, results) => ({
  marks: marksIn(box),
  results: results.slice(0, VERDICT_COMMANDS.length).map(({ text, isError }) => [text.replace(/\d+/g, ''), isError]),
});

function furnished() {
  const box = withScripts(Sandbox.create({ homeName: "Zoë's home" }));
  box.write(SETTINGS, THEIR_SETTINGS);
  box.write('.gemini/policies/mine.toml', POLICY);
  box.write('.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  box.write(
    '.gemini/agents/runner.md',
    '---\nname: runner\ndescription: Runs\ntools: [run_shell_command]\n---\nRun.\n',
  );
  return box;
}

gemini.test('the model gets the short form as a result, verdicts stay, and removal restores the files', async () => {
  const without = furnished();
  const baseline = verdictsOf(without, (await gemini.run(without, VERDICT_COMMANDS.map(shell))).results);
  expect(baseline.marks).toEqual(['m0']);

  const box = furnished();
  await box.install('hooks', 'memory');
  await box.toolkit(['config', 'set', 'hooks.inject.modes', '["terse"]']);
  const echo = { tool: 'mcp_other_echo', input: { content: [{ type: 'text', text: MCP_TEXT }] } };
  const read = { tool: 'read_file', input: { file_path: 'failing.txt' } };
  const search = { tool: 'grep_search', input: { pattern: 'step 1' } };
  const delegate = { tool: 'invoke_agent', input: { agent_name: 'runner', prompt: 'run' } };
  const { results, turns } = await gemini.run(box, [
    ...VERDICT_COMMANDS.map(shell),
    ...[shell('./passing'), expandLast, shell('./huge'), echo, expandLast, shell('./passing')],
    ...[shell('./failing'), shell('./failing'), shell('./failing')],
    { tool: 'mcp_toolkit_memory_save', input: NOTE },
    ...[read, read, search, search],
    ...[delegate, shell('./passing'), { tool: 'complete_task', input: { result: 'Ran.' } }],
  ]);

  expect(verdictsOf(box, results)).toEqual(baseline);
  const ours = results.slice(VERDICT_COMMANDS.length);
  const [short, whole, huge, mcp, mcpWhole, repeat, failed] = ours;
  expect(ours.filter(({ isError }) => isError)).toEqual([]);
  expect(short.name).toBe('run_shell_command');
  expect(short.text).toMatch(/^<untrusted_context>\nOutput: .*is stale.*Tests {2}200 passed.*<\/untrusted_context>$/s);
  expect(short.text.length).toBeLessThan(PASSING.length / 5);
  expect(whole.text).toBe(untrusted(PASSING));
  expect(huge.text).toMatch(/is stale.*Tests {2}1100 passed/s);
  expect(mcp.text.length).toBeLessThan(MCP_TEXT.length / 3);
  expect(mcpWhole.text).toBe(untrusted(MCP_TEXT));
  expect(repeat.text).toContain('identical');
  expect(failed.text).toMatch(/is stale.*expand \w+\]\nExit Code: 3\n/s);
  expect([MODE, HINT].map((text) => timesIn(turns.at(-1), text))).toEqual([1, 1]);
  const [firstRead, secondRead, , secondSearch] = ours.slice(-5);
  expect(firstRead.text).toBe(OUTPUT.failing);
  for (const { text } of [secondRead, secondSearch]) expect(text).toContain('identical');
  // This subagent has neither read_file nor expand.
  expect(turns.at(-2).results).toMatchObject([{ text: expect.stringContaining(PASSING), isError: false }]);
  expect(await hostStatus(box, 'gemini')).toMatchObject({ state: 'working', lastCall: expect.stringMatching(/^20/) });
  await expectMemoryAtWork(box);

  await box.toolkit(['plugin', 'remove', '--all', '--yes']);
  expect(box.read(SETTINGS)).toBe(THEIR_SETTINGS);
  expect(Object.keys(box.snapshot({ dataDir: false })).filter((path) => path.includes('toolkit'))).toEqual([]);
});

gemini.test('at project scope: a denial, a compaction, a rule on read_file and a missing binary', async () => {
  const box = await committed(furnished());
  box.write(SETTINGS, { ...OFFLINE_SETTINGS, model: { compressionThreshold: 0.1 } });
  await box.install('hooks', 'memory', '--scope', 'project');
  await box.toolkit(['config', 'set', 'hooks.inject.modes', '["terse"]']);
  await box.toolkit(['config', 'set', 'hooks.guard.deny', 'true']);
  const cat = shell('cat passing.txt');
  // The flag keeps our server out of this session.
  const first = await gemini.run(box, [shell('./passing')], { args: ['--allowed-mcp-server-names', 'none'] });
  expect(first.results[0].text).toContain(PASSING);

  const after = (change, step) => () => {
    change();
    return step;
  };
  const denyReads = () =>
    box.write('.gemini/policies/no.toml', '[[rule]]\ntoolName = "read_*"\ndecision = "deny"\npriority = 5');
  const script = [
    ...[cat, { ...cat, inputTokens: 500_000 }, shell('./failing')],
    after(denyReads, shell('./passing')),
    after(() => rmSync(box.launcher), shell('./passing')),
  ];
  // Gemini CLI compacts only what is before the latest prompt.
  const { turns } = await gemini.run(box, script, { args: ['--resume', 'latest'] });
  const [, , denied, afterCompaction, ...whole] = turns.map(({ results }) => results.at(-1));
  expect(denied).toMatchObject({ text: expect.stringContaining('not run'), isError: true });
  expect([timesIn(turns[2], '<state_snapshot>Summary'), timesIn(turns[2], MODE)]).toEqual([1, 0]);
  expect(noticeIdIn(afterCompaction.text)).toBeDefined();
  expect(afterCompaction.text).toContain(CHECKPOINT);
  expect([timesIn(turns[3], MODE), timesIn(turns.at(-1), MODE)]).toEqual([1, 1]);
  expect(whole.map(({ text, isError }) => [text.includes(PASSING), isError])).toEqual([
    [true, false],
    [true, false],
  ]);
  expect(await git(box, 'status', '--porcelain')).toBe('');
});

gemini.test('a rule that we cannot see costs one result, and the rest pass whole', async () => {
  const box = furnished();
  await box.install('hooks');
  const policy = box.write('flag.toml', `${POLICY}[[rule]]\ntoolName = "read_file"\ndecision = "deny"\npriority = 5\n`);
  const { results } = await gemini.run(box, [shell('./passing'), shell('./failing')], { args: ['--policy', policy] });
  expect(results.map(({ isError }) => isError)).toEqual([true, false]);
  expect(results[1].text).toContain(OUTPUT.failing.trim());
});
