import * as v from 'valibot';
import { WORKSPACE_VARIABLE } from '../../core/installation/server-names.ts';
import type { Driver } from '../../core/session/probe.ts';
import { validate, validateJson } from '../../core/text/validate.ts';
import { driveServer, serverEntry } from '../common/server-driver.ts';
import { runOurHook } from '../common/shell-hook.ts';
import type { DriveOptions } from '../host.ts';
import type { CursorPaths } from './paths.ts';

const HooksSchema = v.object({ version: v.literal(1), hooks: v.record(v.string(), v.array(v.looseObject({}))) });

const ReplySchema = v.object({
  additional_context: v.optional(v.string(), ''),
  updated_mcp_tool_output: v.optional(v.object({ content: v.tuple([v.object({ text: v.string() })]) })),
});

export async function drive(paths: CursorPaths, options: DriveOptions): Promise<Driver> {
  const entry = serverEntry(options, paths.servers, 'mcpServers');
  const driver = await driveServer({ ...entry, env: { ...entry.env, [WORKSPACE_VARIABLE]: options.project } }, options);
  const fire = async (event: string, fields: object): Promise<v.InferOutput<typeof ReplySchema>> => {
    const hooks = validate(HooksSchema, options.read(paths.hooks), paths.hooks).hooks[event] ?? [];
    const payload = { hook_event_name: event, conversation_id: 'probe', workspace_roots: [options.project], ...fields };
    return validateJson(ReplySchema, await runOurHook('cursor', hooks, payload, options), "the hook's reply");
  };
  return {
    ...driver,
    startSession: async () => (await fire('sessionStart', {})).additional_context,
    /** Cursor's own shell is out of reach, so this is a shell that an MCP server offers. */
    async runShell(command, output) {
      const reply = await fire('postToolUse', {
        tool_name: 'MCP:run',
        tool_input: { command },
        tool_output: JSON.stringify({ content: [{ type: 'text', text: output }] }),
      });
      return reply.updated_mcp_tool_output?.content[0].text ?? output;
    },
  };
}
