import type { Config } from '../config/config.ts';
import type { Store } from '../store/store.ts';
import type { Home } from '../system/home.ts';

export interface PackContext {
  home: Home;
  project: string;
  config: Config;
  /** Opens the shared database on first use. */
  store(): Store;
  /** The host that started this MCP server, if it is one that we know. */
  host?: string;
  /** The session that makes this call, where the host says so. */
  session?: string;
  /** The most of a tool's answer that this host passes on without cutting it. */
  answerRoom?: { bytes: number; lines: number };
}
