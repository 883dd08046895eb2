import type { ShellSample } from '../../../core/session/lifecycle.ts';

const OLD_RESULT = 'An old line.\n'.repeat(400);
const EXPAND = 'mcp__toolkit__expand';

/** A conversation with an old result and a new one, on the wire that `path` names. */
export function sampleRequest(path: string, model: string, fresh: ShellSample | undefined): string {
  const last = fresh ?? { command: 'true', output: 'Done.' };
  if (path.endsWith('/messages')) return JSON.stringify({ model, ...messages(last) });
  if (path.endsWith('/responses')) return JSON.stringify({ model, ...responses(last) });
  if (path.endsWith('/chat/completions')) return JSON.stringify({ model, ...chat(last) });
  return JSON.stringify({ contents: [{ role: 'user', parts: [{ text: 'Probe.' }] }] });
}

/** The last command fails, since that is the result which Claude Code's hooks cannot replace. */
function messages({ command, output }: ShellSample): object {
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
function responses({ command, output }: ShellSample): object {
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

function chat({ command, output }: ShellSample): object {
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
