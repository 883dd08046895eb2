import { appendFileSync, closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { lastLines } from '../../../core/system/files/tail.ts';
import type { Env } from '../../../core/system/home.ts';
import type { Workspace } from './workspace.ts';

/** Time for a host to end the commands that it started. */
export const GRACE_MS = 3000;
const KEPT_BYTES = 256 * 1024;
const EXCERPT_LENGTH = 600;

export interface Supervision {
  /** Aborted when the user interrupts. */
  signal: AbortSignal;
  /** Told of each program as it starts, and with `undefined` when it has ended. */
  onProcess(pid: number | undefined): void;
  timeoutMs: number;
  /** Values that may not be stored or shown. */
  secrets: readonly string[];
}

export interface Ended {
  exitCode: number | undefined;
  failed: boolean;
  timedOut: boolean;
  /** The end of what it printed, without secrets. */
  output: string;
}

interface Options {
  env?: Env;
  input?: string;
  shell?: boolean;
  /** Ends the program, with no error. */
  stop?: AbortSignal;
}

/** Runs programs in a workspace's copy, and leaves none of their children running. Throws if the user interrupts. */
export class Runner {
  readonly workspace: Workspace;
  readonly env: Env;
  private readonly supervision: Supervision;

  constructor(workspace: Workspace, env: Env, supervision: Supervision) {
    this.workspace = workspace;
    this.env = env;
    this.supervision = supervision;
  }

  async run(program: string, args: readonly string[], { env, input = '', shell, stop }: Options = {}): Promise<Ended> {
    const { signal, onProcess, timeoutMs, secrets } = this.supervision;
    signal.throwIfAborted();
    // A pipe would stay open for as long as a server that the program left behind.
    const log = join(this.workspace.root, 'output.log');
    const file = openSync(log, 'w', 0o600);
    const child = execa(program, args, {
      ...{ cwd: this.workspace.project, env: { ...this.env, ...env }, extendEnv: false, input, shell },
      // execa passes any descriptor on, though its types list only the first few.
      stdout: file as 1,
      stderr: file as 2,
      cancelSignal: AbortSignal.any(stop ? [signal, stop] : [signal]),
      timeout: timeoutMs,
      killDescendants: true,
      forceKillAfterDelay: GRACE_MS,
      reject: false,
    });
    onProcess(child.pid);
    const { exitCode, failed, timedOut, originalMessage } = await child;
    child.kill('SIGKILL');
    onProcess(undefined);
    closeSync(file);
    signal.throwIfAborted();
    appendFileSync(log, `\n${originalMessage ?? ''}\n`);
    const printed = stripVTControlCharacters(lastLines(log, KEPT_BYTES).join('\n')).trim();
    const output = secrets.reduce((text, secret) => text.replaceAll(secret, '[hidden]'), printed);
    return { exitCode, failed, timedOut, output };
  }

  shell(command: string): Promise<Ended> {
    return this.run(command, [], { shell: true });
  }
}

/** How a program ended, with the end of its output. */
export function endOf({ exitCode, timedOut, output }: Ended): string {
  const how = timedOut ? 'ran out of time' : exitCode === undefined ? 'was ended' : `exited with ${exitCode}`;
  return output ? `${how}: ${output.slice(-EXCERPT_LENGTH).toWellFormed()}` : how;
}
