import { join } from 'node:path';
import type { Edit } from '../../core/edits/edit.ts';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import type { EventType } from '../../core/kernel/events.ts';
import { commandLine, ourCommandLine } from '../common/command-line.ts';
import { groupedHook, type Trigger } from '../common/hook-groups.ts';
import { listedServer } from '../common/server-edit.ts';
import { HOOK_SECONDS, OUR_FILE, type Program, type Wiring } from '../host.ts';
import { OUR_PREFIX } from './calls.ts';
import type { GeminiPaths } from './paths.ts';
import type { GeminiHookName } from './payload.ts';

const OTHERS_TOOLS = `^(?!${OUR_PREFIX})`;

const HOOKS: Partial<Record<EventType, Trigger & { event: GeminiHookName }>> = {
  'tool-call': { event: 'BeforeTool', matcher: `^(?!${OUR_PREFIX}(?!expand$))` },
  'tool-result': { event: 'AfterTool', matcher: OTHERS_TOOLS },
  'session-start': { event: 'SessionStart' },
  prompt: { event: 'BeforeAgent' },
  'pre-compact': { event: 'PreCompress', matcher: 'manual' },
  'session-end': { event: 'SessionEnd' },
};

export function serverEdit(paths: GeminiPaths, program: Program): Edit {
  return listedServer({ file: paths.settings, format: 'jsonc', path: ['mcpServers'] }, program);
}

function hook(paths: GeminiPaths, on: Trigger, name: string, command: string, label: string): Edit {
  const timeout = 1000 * (on.event.endsWith('Tool') ? HOOK_SECONDS.tool : HOOK_SECONDS.lifecycle);
  const base = { file: paths.settings, format: 'jsonc', label } as const;
  return groupedHook(base, on, { type: 'command', command }, { name, timeout });
}

export function hookEdit(paths: GeminiPaths, program: Program, on: Trigger): Edit {
  return hook(paths, on, program.pack, commandLine(program), `a hook for ${on.event} that runs ${program.pack}`);
}

/**
 * A policy file for each tool, so that packs and scopes come and go without touching each other's.
 * The lowest priority lets any rule of the user's win.
 */
function allowRule({ userDir }: GeminiPaths, tool: string): Edit {
  const mark = `# ${OUR_FILE}`;
  return {
    file: join(userDir, 'policies', `${SERVER_NAME}-${tool}.toml`),
    format: 'file',
    label: `an allow rule for ${OUR_PREFIX}${tool}`,
    op: 'set',
    path: [],
    value: `${mark}\n[[rule]]\nmcpName = "${SERVER_NAME}"\ntoolName = "${tool}"\ndecision = "allow"\npriority = 0\n`,
    identity: mark,
  };
}

export function edits(paths: GeminiPaths, { launcher, events, tools, history }: Wiring): Edit[] {
  const command = ourCommandLine(launcher, 'gemini');
  // An automatic compaction is noticed with the next result.
  const needed = new Set(events);
  if (needed.has('pre-compact')) needed.add('tool-result');
  // The agent may search for what a summary dropped before it has had any result.
  if (history) needed.add('tool-call');
  const hooks = [...needed]
    .flatMap((type) => HOOKS[type] ?? [])
    .map((on) => hook(paths, on, SERVER_NAME, command, `a hook for ${on.event}`));
  const server = serverEdit(paths, { pack: SERVER_NAME, command: launcher, args: ['mcp'] });
  return [server, ...tools.map((tool) => allowRule(paths, tool)), ...hooks];
}
