import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as v from 'valibot';
import type { Driver } from '../../core/session/probe.ts';
import { scratchFolder } from '../../core/system/files/scratch.ts';
import { validateJson } from '../../core/text/validate.ts';
import { hooksMatching } from '../common/hook-groups.ts';
import { driveServer, serverEntry } from '../common/server-driver.ts';
import { contextIn, runOurHook } from '../common/shell-hook.ts';
import type { DriveOptions } from '../host.ts';
import type { GeminiPaths } from './paths.ts';

const SHELL_TOOL = 'run_shell_command';

const ReplySchema = v.object({
  hookSpecificOutput: v.object({
    tailToolCallRequest: v.object({ name: v.literal('read_file'), args: v.object({ file_path: v.string() }) }),
  }),
});

export async function drive(paths: GeminiPaths, options: DriveOptions): Promise<Driver> {
  const driver = await driveServer(serverEntry(options, paths.settings, 'mcpServers'), options);
  const fire = (event: string, subject: string, fields: object): Promise<string> => {
    const hooks = hooksMatching(options.read(paths.settings), event, subject);
    const payload = { hook_event_name: event, session_id: 'probe', cwd: options.project, ...fields };
    return runOurHook('gemini', hooks, payload, options);
  };
  /** Fires the hook for a command's result, in a chat that has these rows before it. */
  const afterShell = (folder: string, earlier: object[], command: string, output: string): Promise<string> => {
    const chat = join(folder, 'chats', 'session.jsonl');
    const turn = { id: 'turn', toolCalls: [{ id: 'probe', name: SHELL_TOOL, args: { command } }] };
    mkdirSync(dirname(chat));
    writeFileSync(chat, [...earlier, turn].map((row) => `${JSON.stringify(row)}\n`).join(''));
    return fire('AfterTool', SHELL_TOOL, {
      transcript_path: chat,
      tool_name: SHELL_TOOL,
      tool_input: { command },
      tool_response: { llmContent: `Output: ${output}` },
    });
  };
  return {
    ...driver,
    startSession: async () => contextIn(await fire('SessionStart', 'startup', { source: 'startup' })),
    async summarise({ prompt, commands }) {
      using folder = scratchFolder();
      const toolCalls = commands.map(({ command, output }, at) => ({
        id: `${at}`,
        name: SHELL_TOOL,
        args: { command },
        result: [{ functionResponse: { response: { output } } }],
      }));
      const earlier = [
        { id: 'prompt', type: 'user', content: prompt },
        { id: 'work', type: 'gemini', toolCalls },
        { id: 'summary', type: 'user', content: '<state_snapshot></state_snapshot>' },
        { $patch: { removeIds: ['prompt', 'work'] } },
      ];
      return contextIn(await afterShell(folder.path, earlier, 'true', ''));
    },
    async runShell(command, output) {
      using folder = scratchFolder();
      const reply = await afterShell(folder.path, [], command, output);
      if (reply === '') return output;
      const { args } = validateJson(ReplySchema, reply, "the hook's reply").hookSpecificOutput.tailToolCallRequest;
      return readFileSync(args.file_path, 'utf8');
    },
  };
}
