import type { IncomingHttpHeaders } from 'node:http';
import type { Edit } from '../edits/edit.ts';
import type { Env } from '../installation/home.ts';
import type { Route } from '../installation/relay.ts';
import type { ToolCall, ToolResult } from '../kernel/events.ts';
import type { ToolUse } from '../wires/history.ts';
import type { Endpoints } from '../wires/providers.ts';
import type { Paths } from './host.ts';

/** One provider that a host is set up to use, as its config and the shell stand now. */
export interface Way extends Omit<Route, 'id' | 'host' | 'paths' | 'upstream' | 'fromShell'> {
  /** The base URL in the host's config, which may be ours already. */
  configured?: string;
  /** The base URL that the config overrides: the shell's, or that of a weaker setting. */
  inherited?: string;
}

export interface Ways {
  ways: Way[];
  /** Why a login or a provider cannot be served. */
  declined: string[];
}

export interface ScriptOutput {
  command: string;
  result: ToolResult;
  start: number;
  end: number;
  /** A replacement as it has to be written at that place. */
  written(text: string): string;
}

/** How a host's requests to its models are sent through us. */
export interface Routing {
  /** What the host does differently once it has a custom base URL. */
  costs: string[];
  /** Whether an open session follows a change of its base URL. */
  followsChanges: boolean;
  discover(paths: Paths, env: Env): Ways;
  /** Points the host at `url`, or without one straight at its upstream. */
  edits(route: Route, url: string | undefined): Edit[];
  /** A setting that keeps this project's requests from us. */
  overriddenIn?(route: Route, project: string): string | undefined;
  /** Where the host goes for this provider when it has no base URL. */
  endpoints(provider: string): Endpoints;
  /** The same ids that its hooks give. */
  identify(headers: IncomingHttpHeaders): { session?: string; agent?: string };
  /** The one that names the session, for a probe to send. */
  sessionHeader: string;
  /** Whether this is a command's result that none of its hooks could replace. */
  escapesHooks(use: Pick<ToolUse, 'call' | 'failed'>): boolean;
  /** Where commands' output stands in what a script printed. `undefined` if the call is no script. */
  outputsOfScript?(call: ToolCall, script: string, printed: string): ScriptOutput[] | undefined;
}

export function headerOf(headers: IncomingHttpHeaders, name: string): string | undefined {
  return [headers[name]].flat()[0]?.slice(0, 200) || undefined;
}
