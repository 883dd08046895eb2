import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { Agent, UNBOUND } from '../proxy/agent.ts';

/** Only a hang takes this long. */
const PATIENCE = { timeout: 150_000 };

/** What the product has told its agents that it keeps. */
export class Promises {
  originals = new Map();
  notes = new Map();
  passedWhole = 0;

  async expectKept(session) {
    for (const [id, text] of this.originals) expect(await session.call('expand', { id })).toBe(text);
    for (const [id, text] of this.notes) expect(await session.call('memory_get', { id })).toContain(text);
  }
}

/** One agent as Claude Code runs it: an MCP server of its own, command hooks, and requests through the proxy. */
export class Session {
  calls = 0;

  constructor(machine, name, promises) {
    Object.assign(this, { machine, name, promises });
    this.model = new Agent(machine.provider, () => machine.baseUrl, UNBOUND, { session: name, system: name });
  }

  async connect() {
    const { env, project: cwd } = this.machine.box;
    this.transport = new StdioClientTransport({ ...this.machine.commandFor(['mcp']), env, cwd, stderr: 'ignore' });
    this.client = new Client({ name: 'claude-code', version: '1' });
    await this.client.connect(this.transport, PATIENCE);
    await this.client.listTools({}, PATIENCE);
    return this;
  }

  async call(name, input) {
    const { content, isError } = await this.client.callTool({ name, arguments: input }, PATIENCE);
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }

  /** Whatever happens, the host gets exit 0 and no complaint. */
  async commandHook(payload) {
    const input = JSON.stringify({ session_id: this.name, cwd: this.machine.box.project, ...payload });
    const { exitCode, stdout, stderr } = await this.machine.toolkit(['hook', 'claude'], { input });
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
    return stdout;
  }

  /** Returns the reason if the hook holds the session up. */
  async begin(event = 'SessionStart') {
    const reply = await this.commandHook({ hook_event_name: event, source: 'startup', prompt: 'Go.' });
    return reply ? JSON.parse(reply).reason : undefined;
  }

  /** A test run goes through the hook. Returns the id in its notice, if it was shortened. */
  async runTests({ warm = true } = {}) {
    const label = `${this.name}-${this.calls++}`;
    const stdout = noisyTestRun(145, label);
    const shared = { hook_event_name: 'PostToolUse', tool_name: 'Bash', tool_use_id: label };
    const [tool_input, tool_response] = [{ command: 'npm test' }, { stdout, stderr: '', interrupted: false }];
    const reply = warm
      ? await this.call('hook', {
          ...{ ...shared, host: 'claude', session_id: this.name, cwd: this.machine.box.project },
          ...{ tool_input: JSON.stringify(tool_input), tool_response: JSON.stringify(tool_response) },
        })
      : await this.commandHook({ ...shared, tool_input, tool_response });
    const id = noticeIdIn(reply);
    if (id) this.promises.originals.set(id, stdout);
    else {
      expect(reply).toBe('');
      this.promises.passedWhole++;
    }
    return id;
  }

  async saveNote() {
    const text = `Note ${this.calls++} of ${this.name}`;
    const [, id] = /^Saved as (\S+)\.$/.exec(await this.call('memory_save', { text }));
    this.promises.notes.set(id, text);
    return id;
  }

  close() {
    return this.client?.close();
  }
}
