import type { Edit } from '../../core/edits/edit.ts';
import type { Route } from '../../core/installation/proxy.ts';
import { DAEMON_ROLE } from '../../core/installation/proxy.ts';
import type { Home } from '../../core/system/home.ts';
import { commandLine } from '../common/command-line.ts';
import { groupedHook } from '../common/hook-groups.ts';
import { undoBaseUrl } from '../common/undo-base-url.ts';

const GUARD_SECONDS = 10;
/** A pattern for `grep`, which does not match its own text. */
const OUR_ADDRESS = '127.0.0.1:[0-9]*/toolkit/';

/**
 * With our program deleted or damaged, nothing starts the daemon, and Claude Code would retry for minutes without naming us. This
 * hook holds the prompt instead, until the program is back or the base URL has gone. It needs a POSIX shell.
 */
export function guardEdits(route: Route, home: Home): Edit[] {
  if (process.platform === 'win32') return [];
  const { settings = '' } = route.paths;
  const line = (command: string, ...args: string[]): string => commandLine({ command, args });
  const message =
    `toolkit: ${home.launcher} is gone or damaged, so its proxy cannot start and this prompt was not sent. ` +
    `Install toolkit's proxy pack again, or in ${settings} ${undoBaseUrl('env.ANTHROPIC_BASE_URL', route)} and restart Claude Code.`;
  const daemonId = `$(basename "$(${line('grep', '-l', DAEMON_ROLE)} ./*.pid)" .pid)`;
  const command = [
    `! ${line('grep', '-qs', OUR_ADDRESS, settings)}`,
    `(${line('cd', home.folder('run'))} && kill -0 "${daemonId}") 2>/dev/null`,
    `[ -n "$(${line(home.launcher, '--version')} </dev/null 2>/dev/null)" ]`,
    `{ ${line('printf', '%s\\n', message)} >&2; exit 2; }`,
  ].join(' || ');
  const base = {
    file: settings,
    format: 'json',
    label: 'a hook that names the way out if toolkit is deleted',
  } as const;
  // The command names the user's base URL, which a lost state no longer knows, so the hook is known by another field.
  const identity = { type: 'command', statusMessage: "Checking toolkit's proxy" };
  const hook = groupedHook(base, { event: 'UserPromptSubmit' }, identity, { command, timeout: GUARD_SECONDS });
  return [{ ...hook, ours: {} }];
}
