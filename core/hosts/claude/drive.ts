import * as v from 'valibot';
import { ToolkitError } from '../../errors.ts';
import { connectToServer } from '../../mcp/client.ts';
import { SERVER_NAME } from '../../mcp/tool.ts';
import { validate, validateJson } from '../../validate.ts';
import { runCommandHook } from '../command-hook.ts';
import type { DriveOptions, Driver } from '../host.ts';
import type { ClaudePaths } from './paths.ts';

const ServersSchema = v.object({
  mcpServers: v.object({
    [SERVER_NAME]: v.object({
      command: v.string(),
      args: v.array(v.string()),
      env: v.optional(v.record(v.string(), v.string())),
    }),
  }),
});

const GroupSchema = v.object({ matcher: v.optional(v.string(), ''), hooks: v.array(v.unknown()) });
const HooksSchema = v.object({ hooks: v.record(v.string(), v.fallback(v.array(GroupSchema), [])) });
const OurHookSchema = v.object({
  type: v.literal('mcp_tool'),
  server: v.literal(SERVER_NAME),
  tool: v.string(),
  input: v.record(v.string(), v.string()),
});

const OurCommandSchema = v.object({
  type: v.literal('command'),
  command: v.string(),
  args: v.strictTuple([v.literal('hook'), v.literal('claude')]),
});
const ContextReplySchema = v.object({
  hookSpecificOutput: v.object({ hookEventName: v.literal('SessionStart'), additionalContext: v.string() }),
});

/** The host drops a replacement that lacks any of these. */
const ReplySchema = v.object({
  hookSpecificOutput: v.object({
    hookEventName: v.literal('PostToolUse'),
    updatedToolOutput: v.object({ stdout: v.string(), stderr: v.string(), interrupted: v.boolean() }),
  }),
});

export async function drive(paths: ClaudePaths, { project, env, read }: DriveOptions): Promise<Driver> {
  const entry = validate(ServersSchema, read(paths.state), paths.state).mcpServers[SERVER_NAME];
  const hostEnv = { ...env, CLAUDE_PROJECT_DIR: project };
  const server = await connectToServer(entry, project, hostEnv);
  const hooksFor = (event: string, subject: string): unknown[] =>
    (validate(HooksSchema, read(paths.settings), paths.settings).hooks[event] ?? [])
      .filter(({ matcher }) => matches(matcher, subject))
      .flatMap((group) => group.hooks);
  return {
    async startSession() {
      const hook = hooksFor('SessionStart', 'startup').find((candidate) => v.is(OurCommandSchema, candidate));
      if (!hook) throw new ToolkitError(`no hook in ${paths.settings} tells toolkit that a session starts`);
      const payload = { hook_event_name: 'SessionStart', session_id: 'probe', cwd: project, source: 'startup' };
      const reply = await runCommandHook(hook, payload, { project, env: hostEnv });
      return reply && validateJson(ContextReplySchema, reply, "the hook's reply").hookSpecificOutput.additionalContext;
    },
    async runShell(command, output) {
      const hook = hooksFor('PostToolUse', 'Bash').find((candidate) => v.is(OurHookSchema, candidate));
      if (!hook) throw new ToolkitError(`no hook in ${paths.settings} passes Bash results to toolkit`);
      const payload = {
        hook_event_name: 'PostToolUse',
        session_id: 'probe',
        cwd: project,
        tool_name: 'Bash',
        tool_use_id: 'probe',
        tool_input: { command },
        tool_response: { stdout: output, stderr: '', interrupted: false, isImage: false },
      };
      const reply = await server.call(hook.tool, interpolate(hook.input, payload));
      if (reply === '') return output;
      return validateJson(ReplySchema, reply, "the hook's reply").hookSpecificOutput.updatedToolOutput.stdout;
    },
    async callTool(name, input) {
      if (!(await server.toolNames()).includes(name)) throw new ToolkitError(`the MCP server does not list ${name}`);
      return server.call(name, input);
    },
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose](),
  };
}

/** A matcher is a list of names, or else a pattern. */
function matches(matcher: string, subject: string): boolean {
  if (['', '*'].includes(matcher)) return true;
  if (/^[\w|]+$/.test(matcher)) return matcher.split('|').includes(subject);
  try {
    return new RegExp(matcher).test(subject);
  } catch {
    return false;
  }
}

function interpolate(template: Record<string, string>, payload: Record<string, unknown>): Record<string, string> {
  const fill = (text: string): string =>
    text.replace(/\$\{(\w+)\}/g, (_, field: string) => {
      const value = payload[field] ?? '';
      return typeof value === 'string' ? value : JSON.stringify(value);
    });
  return Object.fromEntries(Object.entries(template).map(([key, text]) => [key, fill(text)]));
}
