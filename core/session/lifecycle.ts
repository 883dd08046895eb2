import type { Config } from '../config/config.ts';
import type { Route } from '../installation/relay.ts';
import type { Env, Home } from '../system/home.ts';

export interface LifecycleContext {
  home: Home;
  env: Env;
  config(): Config;
  warn(message: string): void;
}

/** A command's output that an installed pack is known to shorten. */
export interface ShellSample {
  command: string;
  output: string;
}

export interface RouteCheck {
  /** It works, but not as it should. */
  degraded?: boolean;
  summary: string;
  /** The toolkit command that mends it, without the program's name. */
  fix?: string;
}

/** For a pack that has a process of its own. Each step can be repeated, and reads what it needs from the state. */
export interface Lifecycle {
  /** After its runtime is activated or updated, and before hosts are wired. Throws if it cannot serve. */
  start(context: LifecycleContext): Promise<void>;
  /** Before it is unwired. It finishes what is under way, and takes back what `start` set up. */
  stop(context: LifecycleContext): Promise<void>;
  /** Sends a request along a route as its host would. Throws if none gets through. */
  checkRoute?(context: LifecycleContext & { project: string }, route: Route, sample?: ShellSample): Promise<RouteCheck>;
}
