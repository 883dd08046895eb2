// Codex's side of a conversation in code mode, shaped as in its captured requests.
import { noisyTestRun } from '../harness/samples.ts';

export const BOUND_GPT = 'gpt-6.3-astra';
const HEADER = 'Script completed\nWall time 0.4 seconds\nOutput:\n';
let made = 0;

export const resultObject = (output, exit_code = 1) => ({
  chunk_id: 'c94288',
  wall_time_seconds: 0.5,
  exit_code,
  output,
});

/** A script, and the texts that it prints. */
export const noisyScript = () => ({
  script: 'text(await tools.exec_command({cmd: "npm test"}))',
  printed: [JSON.stringify(resultObject(noisyTestRun()))],
});

export class CodexAgent {
  input = [
    { role: 'developer', content: 'Deferred tool namespaces:\n- mcp__toolkit: Ours\n' },
    { role: 'user', content: 'Fix the bug.' },
  ];
  /** The ids of all reasoning that the provider dropped. */
  dropped = new Set();

  constructor({ provider, rig }, model = BOUND_GPT, session = `thread-${++made}`) {
    Object.assign(this, { provider, rig, model, session });
    rig.announce(session, 'codex');
  }

  /** Sends the conversation, goes on as if the model had run this script, and returns the results that the model read. */
  async turn(step, path = '/responses') {
    const { provider, rig, model, input } = this;
    provider.now += 10_000;
    const response = await fetch((this.goesDirect ? provider.url : rig.url('codex')) + path, {
      method: 'POST',
      headers: { 'session-id': this.session },
      body: JSON.stringify({ model, input }),
    });
    const answer = await response.json();
    if (!response.ok) throw new Error(`${response.status} ${answer.error.message}`);
    for (const id of provider.last.dropped) this.dropped.add(id);
    const call_id = `call_${++made}`;
    const output = [HEADER, ...(step?.printed ?? [])].map((text) => ({ type: 'input_text', text }));
    const ran = [
      { type: 'custom_tool_call', call_id, name: 'exec', input: step?.script },
      { type: 'custom_tool_call_output', call_id, output },
    ];
    const ended = [
      { role: 'assistant', content: 'Done.' },
      { role: 'user', content: 'Go on.' },
    ];
    input.push(...answer.output, ...(step ? ran : ended));
    return provider.last.blocks.flatMap(
      ({ output }) =>
        output
          ?.map(({ text }) => text)
          .join('')
          .replace(HEADER, '') ?? [],
    );
  }
}
