import type { Config } from '../config/config.ts';
import type { Setting } from '../config/setting.ts';
import type { Home } from '../installation/home.ts';
import type { Feature } from '../kernel/feature.ts';
import type { Tool } from '../mcp/tool.ts';
import type { Store } from '../store/store.ts';

export interface PackContext {
  home: Home;
  project: string;
  config: Config;
  /** Opens the shared database on first use. */
  store(): Store;
}

/** The code of a pack that is compiled into the binary. It is loaded only when the pack is installed or priced. */
export interface PackCode {
  settings: readonly Setting[];
  features(context: PackContext): Feature[];
  /** Kept apart from the features, so that a command hook does not load them. */
  tools(): Promise<Tool[]>;
}

export type PackLoaders = Readonly<Record<string, () => Promise<PackCode>>>;
