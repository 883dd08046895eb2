// A coding agent's side of a conversation, with the cache marks that Claude Code sets.
import { onTestFinished } from 'vitest';
import { Provider } from './provider/provider.ts';
import { Rig } from './rig.ts';

export const BOUND = 'claude-opus-5-6';
export const UNBOUND = 'claude-sonnet-4-5';

const mark = { cache_control: { type: 'ephemeral' } };
let made = 0;

export function fileText(name, lines = 120) {
  return Array.from({ length: lines }, (_, n) => `${n + 1}\tconst café${n} = "${name} line ${n}";`).join('\n');
}

/** A billing mock with the proxy before it, both gone when the test ends. */
export async function stage({ binds = true, ...options } = {}) {
  const provider = Object.assign(await new Provider().listen(), { binds, now: Date.now() });
  const rig = await Rig.start({ upstream: provider.url, now: () => provider.now, ...options });
  onTestFinished(async () => {
    await rig.dispose();
    provider.close();
  });
  const agent = (model, more) => {
    const one = new Agent(provider, () => rig.url(), model, more);
    rig.announce(one.session);
    return one;
  };
  return { provider, rig, agent };
}

export class Agent {
  messages = [{ role: 'user', content: [{ type: 'text', text: 'Fix the bug.' }] }];
  tools = ['Read', 'Bash', 'Write', 'mcp__toolkit__expand'].map((name) => ({ name, input_schema: { type: 'object' } }));
  /** For each request: its `body`, what reached the provider, and the `usage` billed. */
  sent = [];
  headers = {};

  constructor(provider, url, model, more = {}) {
    Object.assign(this, { provider, url, model, session: `session-${++made}` }, more);
  }

  get body() {
    const messages = structuredClone(this.messages);
    Object.assign(messages.at(-1).content.at(-1), mark);
    const system = ['You are an agent.', `Rules of ${this.system ?? 'all'}. `.repeat(1500)].map((text) => ({
      type: 'text',
      text,
      ...mark,
    }));
    const context_management = { edits: [{ type: 'clear_thinking_20251015', keep: 'all' }] };
    return JSON.stringify({
      model: this.model,
      max_tokens: 1000,
      tools: this.tools,
      system,
      messages,
      context_management,
    });
  }

  /** In tokens at the price of uncached input. */
  get cost() {
    const costOf = ({ usage }) =>
      usage.input_tokens + usage.cache_read_input_tokens * 0.1 + usage.cache_creation_input_tokens * 1.25;
    return this.sent.reduce((sum, request) => sum + costOf(request), 0);
  }

  post() {
    const headers = { 'x-api-key': 'sk-ant-made-up-key', 'x-claude-code-session-id': this.session, ...this.headers };
    return fetch(`${this.url()}/v1/messages?beta=true`, { method: 'POST', headers, body: this.body });
  }

  /** Sends the conversation, and goes on as if the model had made these calls. */
  async turn(...calls) {
    this.provider.now += 10_000;
    const { body } = this;
    const response = await this.post();
    const answer = await response.json();
    if (!response.ok) throw new Error(`${response.status} ${answer.error.message}`);
    const { raw, blocks, body: arrived } = this.provider.last;
    const request = { body, arrived, blocks, usage: answer.usage, untouched: raw.toString() === body };
    this.sent.push(request);
    const ids = calls.map(() => `toolu_${++made}`);
    const uses = calls.map(({ name, input }, at) => ({ type: 'tool_use', id: ids[at], name, input }));
    const results = calls.map(({ content, is_error }, at) => ({
      type: 'tool_result',
      tool_use_id: ids[at],
      content,
      is_error,
    }));
    this.messages.push({ role: 'assistant', content: [...answer.content, ...uses] });
    this.messages.push({ role: 'user', content: calls.length > 0 ? results : [{ type: 'text', text: 'Go on.' }] });
    return request;
  }

  async read(count) {
    for (let n = 0; n < count; n++) {
      const file_path = `/src/${this.session}/file${this.sent.length}.ts`;
      await this.turn({ name: 'Read', input: { file_path }, content: fileText(file_path) });
    }
    return this.sent.slice(-count);
  }

  /** A task of so many reads and a final answer. The next request is the first of another. */
  async task(reads) {
    return [...(await this.read(reads)), await this.turn()];
  }

  fork() {
    return new Agent(this.provider, this.url, this.model, { messages: structuredClone(this.messages) });
  }
}
