import { execa } from 'execa';
import { ToolkitError } from '../core/errors.ts';
import type { Env } from '../core/system/home.ts';

const TIMEOUT_MS = 20_000;

/** Runs a command hook as a host would, and returns its reply. */
export async function runCommandHook(
  { command, args }: { command: string; args: readonly string[] },
  payload: object,
  { project, env }: { project: string; env: Env },
): Promise<string> {
  const options = { cwd: project, env, extendEnv: false, timeout: TIMEOUT_MS, reject: false };
  const ended = await execa(command, args, { ...options, input: JSON.stringify(payload) });
  if (ended.failed) throw new ToolkitError(`the hook did not run (${ended.shortMessage})`);
  return ended.stdout;
}
