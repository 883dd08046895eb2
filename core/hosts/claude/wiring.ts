import type { Edit } from '../../edits/edit.ts';
import { EVENT_TYPES, type EventType } from '../../kernel/events.ts';
import { HOOK_TOOL, SERVER_NAME } from '../../mcp/tool.ts';
import { groupedHook, type Trigger } from '../common/hook-groups.ts';
import { listedServer } from '../common/server-edit.ts';
import { HOOK_SECONDS, type Program, type Wiring } from '../host.ts';
import { type ClaudePaths, serversPath } from './paths.ts';
import { fieldsOf, type HookName } from './payload.ts';
import { ruleFor } from './settings.ts';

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

export function serverEdit(paths: ClaudePaths, program: Program): Edit {
  return listedServer({ file: paths.state, format: 'json', path: serversPath(paths) }, program, { type: 'stdio' });
}

/** With `args` the host starts the program itself, so no shell has a say in what the path means. */
export function hookEdit(paths: ClaudePaths, { pack, command, args }: Program, on: Trigger): Edit {
  const base = { file: paths.settings, format: 'json', label: `a ${on.event} hook that runs ${pack}` } as const;
  return groupedHook(base, on, { type: 'command', command, args }, { timeout: HOOK_SECONDS.tool });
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
  const base = { file: paths.settings, format: 'json', label: `a ${event} hook` } as const;
  const fields = fieldsOf(event);
  // The server is not connected yet when a session starts, and may be gone when it ends.
  if (!fields.includes('tool_name')) {
    const identity = { type: 'command', command: launcher, args: ['hook', 'claude'] };
    return groupedHook(base, { event }, identity, { timeout: HOOK_SECONDS.lifecycle });
  }
  // This hook names no file, so a copy of the settings on a machine without toolkit starts nothing for each call.
  const input = { host: 'claude', ...Object.fromEntries(fields.map((field) => [field, `\${${field}}`])) };
  const identity = { type: 'mcp_tool', server: SERVER_NAME, tool: HOOK_TOOL };
  return groupedHook(base, { event, matcher: OTHERS_TOOLS }, identity, { timeout: HOOK_SECONDS.tool, input });
}
