export const OLD_RESULT = 'An old line.\n'.repeat(400);
/** A new result that the hooks pack's filters shorten. */
const command = 'run-sample-tests';
const passing = Array.from({ length: 60 }, (_, at) => ` ✓ test/cart.test.ts > cart > case ${at} 1ms\n`);
const output = `${passing.join('')}\n Test Files  1 passed (1)\n      Tests  60 passed (60)\n`;
const EXPAND = 'mcp__toolkit__expand';

/** A conversation with an old result and a new one, on the wire that `path` names. */
export function sampleRequest(path: string, model: string): string {
  if (path.endsWith('/messages')) return JSON.stringify({ model, ...messages() });
  if (path.endsWith('/responses')) return JSON.stringify({ model, ...responses() });
  if (path.endsWith('/chat/completions')) return JSON.stringify({ model, ...chat() });
  return JSON.stringify({ contents: [{ role: 'user', parts: [{ text: 'Probe.' }] }] });
}

/** The last command fails, since that is the result which Claude Code's hooks cannot replace. */
function messages(): object {
  const turn = (id: string, name: string, input: object, result: object): object[] => [
    { role: 'assistant', content: [{ type: 'tool_use', id, name, input }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, ...result }] },
  ];
  return {
    max_tokens: 1,
    tools: [{ name: EXPAND }],
    messages: [
      { role: 'user', content: 'Probe.' },
      ...turn('old', 'Read', { file_path: 'old.txt' }, { content: OLD_RESULT }),
      ...turn('new', 'Bash', { command }, { content: output, is_error: true }),
    ],
  };
}

/** The last command is in a script, as Codex runs it in code mode. */
function responses(): object {
  const script = `text((await tools.exec_command({cmd: ${JSON.stringify(command)}})).output)`;
  return {
    tools: [{ type: 'function', name: EXPAND }],
    input: [
      { role: 'user', content: 'Probe.' },
      { type: 'function_call', call_id: 'old', name: 'exec_command', arguments: '{"cmd":"cat old.txt"}' },
      { type: 'function_call_output', call_id: 'old', output: OLD_RESULT },
      { type: 'custom_tool_call', call_id: 'new', name: 'exec', input: script },
      { type: 'custom_tool_call_output', call_id: 'new', output },
    ],
  };
}

function chat(): object {
  const turn = (id: string, name: string, input: object, content: string): object[] => [
    { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(input) } }] },
    { role: 'tool', tool_call_id: id, content },
  ];
  return {
    tools: [{ type: 'function', function: { name: EXPAND } }],
    messages: [
      { role: 'user', content: 'Probe.' },
      ...turn('old', 'read', { filePath: 'old.txt' }, OLD_RESULT),
      ...turn('new', 'bash', { command }, output),
    ],
  };
}
