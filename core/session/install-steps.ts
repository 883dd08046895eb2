import type { Config } from '../config/config.ts';
import type { Edit } from '../edits/edit.ts';
import type { PackRecord } from '../installation/state.ts';
import type { Env, Home } from '../system/home.ts';

export interface StepContext {
  home: Home;
  env: Env;
  config(): Config;
  warn(message: string): void;
}

/** What the installer lends to a pack that changes its own record between installs. */
export interface Installer {
  withLock<T>(work: () => Promise<T>): Promise<T>;
  /** Brings these files of hosts in step with the stored state, under the lock. Returns a message for each that failed. */
  rewire(files: readonly string[]): Promise<string[]>;
}

export interface SwitchResult {
  /** Whether every host's file could be edited. */
  complete: boolean;
  /** What the user has left to do. */
  notes: string[];
}

/** What a pack needs beyond the hooks and tools that its manifest names. Each step can be repeated. */
export interface InstallSteps {
  /** Completes its record in a plan. `isAsked` says that the user named the pack, which an update does not. */
  plan?(home: Home, record: PackRecord, before: PackRecord | undefined, isAsked: boolean): Promise<void>;
  /** What the user should know before agreeing to that plan. */
  caveats?(before: PackRecord | undefined, after: PackRecord | undefined): Promise<string[]>;
  /** Its own entries in hosts' files. */
  edits?(home: Home, record: PackRecord): Promise<Edit[]>;
  /** After the binary is in place, and before hosts are wired. If it throws, the change is undone. */
  start?(context: StepContext, before: PackRecord | undefined): Promise<void>;
  /** Before a removal, under the lock: leads open sessions away from the pack. */
  withdraw?(context: StepContext, installer: Installer): Promise<void>;
  /** Then it finishes what is under way, and takes back what `start` set up. */
  stop?(context: StepContext): Promise<void>;
  /** After `off` or `on`, under the lock. */
  followSwitch?(context: StepContext, installer: Installer): Promise<SwitchResult>;
  /** Rebuilds its record from hosts' files when the state is lost. Returns the entries that a removal must leave. */
  recover?(context: StepContext, record: PackRecord, reinstall: string): Promise<Edit[]>;
}
