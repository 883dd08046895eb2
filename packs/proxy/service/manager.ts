import type { Env } from '../../../core/system/home.ts';

/** Runs one of the system's own programs, and returns what it printed. Throws if it fails. */
export type Run = (program: string, ...args: string[]) => Promise<string>;

export interface System {
  run: Run;
  env: Env;
  /** The home directory that we run with. */
  homeDir: string;
  /** The account, as the system has it. */
  user: { homedir: string; uid: number; username: string } | undefined;
}

export interface Service {
  /** Differs for each data dir. */
  name: string;
  launcher: string;
  dataDir: string;
  file: string;
}

/** One system's way to keep a user's program running. */
export interface Manager {
  /** Only where it serves the home directory that we run with, so that a scratch one never registers anything. */
  isAvailable(system: System): Promise<boolean>;
  fileFor(service: Omit<Service, 'file'>, system: System): string | Promise<string>;
  definition(service: Service, system: System): string | Buffer;
  enable(service: Service, system: System): Promise<void>;
  disable(service: Service, system: System): Promise<void>;
}

export const SUPERVISED = ['daemon', 'run', '--supervised'];

export function xml(text: string): string {
  return text.replaceAll(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
