import type { Network } from './isolator.ts';
import type { Runner } from './runner.ts';

/** What one session does. It is handed to the process inside the isolator as JSON. */
export interface Job {
  runner: Runner;
  /** The unpacked toolkit. */
  binary: string;
  release: string;
  packs: string[];
  /** The packs' first hosts, as a value of `--host`. */
  firstHosts: string;
  /** For another person's release: the key to trust. */
  trust?: string;
  /** Whether to run every command between the install and the removal. */
  surface: boolean;
  /** Absent where there is no isolator. */
  network?: Network;
  /** The session's own folder, and the path at which the binary sees it. */
  folder: string;
  world: string;
}

/** One start of the binary. */
export interface Step {
  role: 'self-check' | 'list-commands' | 'install' | 'surface' | 'remove' | 'list' | 'purge';
  /** For the surface: the command's id. */
  command?: string;
  args: string[];
  startedAt: number;
  /** The exit code, or how else it ended. */
  ending: number | string;
  stdout: string;
  stderr: string;
  strays: string[];
}

export const STEPS_FILE = 'steps.json';
