import type { Config } from '../core/config/config.ts';
import type { Env, Home } from '../core/system/home.ts';

/** Set on a toolkit that another has started, so that it names the command that the user typed. */
export const INVOKED_AS = 'TOOLKIT_INVOKED_AS';

export interface Progress {
  /** `bytes` is the size of a download, and absent for a step whose length is unknown. */
  start(label: string, bytes?: number): void;
  reach(bytes: number): void;
  stop(): void;
}

/** What a command runs in. */
export interface Context {
  home: Home;
  project: string;
  env: Env;
  config(): Config;
  progress: Progress;
  warn(message: string): void;
  /** A toolkit command, spelled so that this user can run it. One that `asks` gets `--yes` where it could not. */
  command(args: string, asks?: boolean): string;
}
