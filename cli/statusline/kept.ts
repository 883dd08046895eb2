import type { Env } from '../../core/system/home.ts';
import { KEPT_LINE_VARIABLE, type StatusLine } from '../../hosts/status-line.ts';

const DEADLINE_MS = 10_000;

/** What the user's own status line prints for this payload. As in the host, one that fails prints nothing. */
export async function keptLine(host: StatusLine, payload: Buffer, env: Env): Promise<string> {
  // It does not inherit the variable, so a script that calls us does not start itself again.
  const { [KEPT_LINE_VARIABLE]: line, ...rest } = env;
  if (!line) return '';
  const { command, args } = await host.shell(line, env);
  // execa would take longer to load than the whole line takes to draw.
  const { status, stdout } = process.getBuiltinModule('node:child_process').spawnSync(command, args, {
    input: payload,
    env: rest,
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: DEADLINE_MS,
    killSignal: 'SIGKILL',
    windowsHide: true,
  });
  return status === 0 ? stdout.toString().trimEnd() : '';
}
