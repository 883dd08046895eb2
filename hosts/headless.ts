import type { Env } from '../core/system/home.ts';

/** Whom a run talks to, and how it logs in. */
export interface Account {
  /** The host's name for the provider, as its routing has it. */
  provider: string;
  /** The model as transcripts and price lists name it. */
  model: string;
  /** The variables that can hold a login, strongest first. A stored login is never copied. */
  keys: readonly string[];
  /** How to get one of them. */
  keyAdvice: string;
  /** The variable in which a shell may name another base URL. */
  urlVariable?: string;
}

/** One prompt, worked on with nobody there to answer. */
export interface HeadlessJob {
  /** A new, empty home directory. */
  home: string;
  project: string;
  model: string;
  limitUsd: number;
  /** Absent for the provider's own. */
  baseUrl?: string;
}

export type Ending = { is: 'done' | 'limit' } | { is: 'error'; message?: string };

/** How a host is run without a terminal, in a home directory that is not the user's. */
export interface Headless {
  program: string;
  /** What the agent may do unasked, for the user to agree to. */
  permits: string;
  account(model: string): Account;
  /** The variables that put the host's config and transcripts under `home`. */
  folders(home: string): Env;
  /** The config to start with, by path. It holds no login. */
  files(job: HeadlessJob): Record<string, string>;
  /** The prompt comes on standard input. `key` is the login, which `env` may hand on under another name. */
  launch(job: HeadlessJob, key: string): { args: string[]; env: Env };
  /** For a host whose exit code does not tell. `output` is the end of what it printed. */
  ending?(output: string): Ending | undefined;
}
