import type { Edit } from '../../edits/edit.ts';
import { EVENT_TYPES, type EventType } from '../../kernel/events.ts';
import { HOOK_TOOL, SERVER_NAME } from '../../mcp/tool.ts';
import type { Program, Wiring } from '../host.ts';
import type { ClaudePaths } from './paths.ts';
import { fieldsOf, type HookName } from './payload.ts';
import { ruleFor } from './settings.ts';

const HOOK_TIMEOUT_SECONDS = 5;
/** Above dispatch's own deadline. */
const LIFECYCLE_TIMEOUT_SECONDS = 15;
const OTHERS_TOOLS = `^(?!${ruleFor('')})`;

const HOOKS: Record<EventType, HookName[]> = {
  'tool-call': ['PreToolUse'],
  'tool-result': ['PostToolUse', 'PostToolUseFailure'],
  'session-start': ['SessionStart'],
  'subagent-start': ['SubagentStart'],
  prompt: ['UserPromptSubmit'],
  'pre-compact': ['PreCompact'],
  'session-end': ['SessionEnd'],
};

export function serverEdit(paths: ClaudePaths, { pack, command, args }: Program): Edit {
  return {
    file: paths.state,
    format: 'json',
    label: `the MCP server "${pack}"`,
    op: 'set',
    path: ['mcpServers', pack],
    value: { type: 'stdio', command, args },
    identity: { args },
  };
}

/** With `args` the host starts the program itself, so no shell has a say in what the path means. */
export function hookEdit(paths: ClaudePaths, program: Program, on: { event: string; matcher?: string }): Edit {
  const { pack, command, args } = program;
  return {
    file: paths.settings,
    format: 'json',
    label: `a ${on.event} hook that runs ${pack}`,
    op: 'append',
    path: ['hooks', on.event],
    group: { key: 'hooks', fields: on.matcher === undefined ? {} : { matcher: on.matcher } },
    value: { type: 'command', command, args, timeout: HOOK_TIMEOUT_SECONDS },
    identity: { command, args },
  };
}

export function edits(paths: ClaudePaths, { launcher, events, tools }: Wiring): Edit[] {
  const server = serverEdit(paths, { pack: SERVER_NAME, command: launcher, args: ['mcp'] });
  const allowRules = tools.map(
    (tool): Edit => ({
      file: paths.settings,
      format: 'json',
      label: `an allow rule for ${ruleFor(tool)}`,
      op: 'append',
      path: ['permissions', 'allow'],
      value: ruleFor(tool),
    }),
  );
  const hooks = EVENT_TYPES.filter((type) => events.includes(type)).flatMap((type) => HOOKS[type]);
  return [server, ...allowRules, ...hooks.map((name) => ourHook(paths, launcher, name))];
}

function ourHook(paths: ClaudePaths, launcher: string, event: HookName): Edit {
  const base = { file: paths.settings, format: 'json', label: `a ${event} hook`, op: 'append' } as const;
  const entry = (fields: Record<string, string>, identity: object, rest: object): Edit => ({
    ...base,
    path: ['hooks', event],
    group: { key: 'hooks', fields },
    value: { ...identity, ...rest },
    identity,
  });
  const fields = fieldsOf(event);
  // The server is not connected yet when a session starts, and may be gone when it ends.
  if (!fields.includes('tool_name')) {
    return entry(
      {},
      { type: 'command', command: launcher, args: ['hook', 'claude'] },
      { timeout: LIFECYCLE_TIMEOUT_SECONDS },
    );
  }
  // This hook names no file, so a copy of the settings on a machine without toolkit starts nothing for each call.
  const input = { host: 'claude', ...Object.fromEntries(fields.map((field) => [field, `\${${field}}`])) };
  const identity = { type: 'mcp_tool', server: SERVER_NAME, tool: HOOK_TOOL };
  return entry({ matcher: OTHERS_TOOLS }, identity, { timeout: HOOK_TIMEOUT_SECONDS, input });
}
