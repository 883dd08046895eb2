import type { IncomingHttpHeaders } from 'node:http';
import type { Edit } from '../core/edits/edit.ts';
import type { ProxyAddress, Route } from '../core/installation/proxy.ts';
import type { ToolCall, ToolResult } from '../core/kernel/events.ts';
import type { ToolUse } from '../core/kernel/history.ts';
import type { Env, Home } from '../core/system/home.ts';
import type { Endpoints } from '../core/wires/providers.ts';
import type { Paths } from './paths.ts';

/** A provider that could be routed, as the host's config and the shell stand now. */
export interface RouteCandidate extends Omit<Route, 'id' | 'host' | 'paths' | 'upstream' | 'fromShell' | 'paused'> {
  /** The base URL in the host's config, which may be ours already. */
  configured?: string;
  /** The base URL that the config overrides: the shell's, or that of a weaker setting. */
  inherited?: string;
  /** The proxy's address, for a host where a plugin of ours sets it and leaves `configured` alone. */
  inPlugin?: string;
}

export interface RouteCandidates {
  candidates: RouteCandidate[];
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

/** What a host asks for along a route, as far as its config says. */
export interface Traffic {
  /** What it adds to the base URL, which tells the wire. */
  path: string;
  /** Absent where the config names none, or only an alias. */
  model?: string;
}

/** How a host's requests to its models are sent through us. */
export interface Routing {
  /** What the host does differently once it has a custom base URL. */
  costs: string[];
  /** Whether an open session follows a change of its base URL. */
  followsChanges: boolean;
  discover(paths: Paths, env: Env): RouteCandidates;
  /** Whether the file that names our certificate takes the place of the usual authorities, and so must hold them. */
  replacesAuthorities?: boolean;
  /** Whether we point it at us without touching the base URL in its config. */
  leavesBaseUrl?: boolean;
  /** Why a base URL of ours would lift an organisation's rules. */
  policyAgainst?(paths: Paths): string | undefined;
  /** Points the host at us, or without `access` straight at its upstream. */
  edits(route: Route, access: ProxyAddress | undefined, home: Home): Edit[];
  /** Whether the session whose hook has this environment sends its requests to us. */
  isRouted?(env: Env): boolean;
  /** What in that environment keeps those requests from arriving. */
  faultIn?(env: Env, access: ProxyAddress): string | undefined;
  traffic(route: Route, project: string, env: Env): Traffic;
  /** A setting that keeps this project's requests from us. */
  overriddenIn?(route: Route, project: string): string | undefined;
  /** Where the host goes for this provider when it has no base URL. */
  endpoints(provider: string): Endpoints;
  /** The session and subagent of a request, by the same ids that the host's hooks give. */
  identify(headers: IncomingHttpHeaders): { session?: string; agent?: string };
  /** The header that names the session, for a probe to send. */
  sessionHeader: string;
  /** Whether this is a command's result that none of its hooks could replace. */
  escapesHooks(use: Pick<ToolUse, 'call' | 'failed'>): boolean;
  /** Where commands' output stands in what a script printed. `undefined` if the call is no script. */
  outputsOfScript?(call: ToolCall, script: string, printed: string): ScriptOutput[] | undefined;
}

export function headerOf(headers: IncomingHttpHeaders, name: string): string | undefined {
  return [headers[name]].flat()[0]?.slice(0, 200) || undefined;
}
