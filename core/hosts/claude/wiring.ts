import type { Edit } from '../../edits/edit.ts';
import { HOOK_TOOL, SERVER_NAME } from '../../mcp/tool.ts';
import type { Program, Wiring } from '../host.ts';
import { PAYLOAD_FIELDS } from './hook.ts';
import type { ClaudePaths } from './paths.ts';
import { ruleFor } from './settings.ts';

const HOOK_TIMEOUT_SECONDS = 5;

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
  const settings = { file: paths.settings, format: 'json' } as const;
  const server = serverEdit(paths, { pack: SERVER_NAME, command: launcher, args: ['mcp'] });
  const allowRules = tools.map(
    (tool): Edit => ({
      ...settings,
      label: `an allow rule for ${ruleFor(tool)}`,
      op: 'append',
      path: ['permissions', 'allow'],
      value: ruleFor(tool),
    }),
  );
  // This hook names no file, so a copy of the settings on a machine without toolkit starts nothing.
  const identity = { type: 'mcp_tool', server: SERVER_NAME, tool: HOOK_TOOL };
  const input = Object.fromEntries(PAYLOAD_FIELDS.map((field) => [field, `\${${field}}`]));
  const afterTool: Edit = {
    ...settings,
    label: 'a PostToolUse hook for Bash',
    op: 'append',
    path: ['hooks', 'PostToolUse'],
    group: { key: 'hooks', fields: { matcher: 'Bash' } },
    value: { ...identity, timeout: HOOK_TIMEOUT_SECONDS, input: { host: 'claude', ...input } },
    identity,
  };
  return [server, ...allowRules, ...(events.includes('tool-result') ? [afterTool] : [])];
}
