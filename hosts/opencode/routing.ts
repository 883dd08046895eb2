import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import type { Edit } from '../../core/edits/edit.ts';
import type { ProxyAddress, Route } from '../../core/installation/proxy.ts';
import type { Env, Home } from '../../core/system/home.ts';
import { networkOf } from '../../core/system/network/proxies.ts';
import { lenient } from '../../core/text/validate.ts';
import { ENDPOINTS, type Endpoints } from '../../core/wires/providers.ts';
import { readLayers } from '../common/layers.ts';
import { obstacleIn } from '../common/network.ts';
import type { Paths } from '../paths.ts';
import { headerOf, type RouteCandidates, type Routing, type Traffic } from '../routing.ts';
import { configLayers } from './paths.ts';
import { routePluginEdit, urlInPlugin } from './route-plugin.ts';

/** The providers that need no base URL of the user's. Its clients expect the version in theirs. */
const BUILT_IN: Record<string, Endpoints> = {
  anthropic: ENDPOINTS.anthropic.map((endpoint) => ({ ...endpoint, url: `${endpoint.url}/v1` })),
  openai: ENDPOINTS.openai.slice(0, 1),
};
const PATHS = new Map([
  ['@ai-sdk/anthropic', '/messages'],
  ['@ai-sdk/openai', '/responses'],
  ['@ai-sdk/google', '/models/probe:streamGenerateContent'],
]);
const CLOUD = /bedrock|vertex|azure/;
const text = lenient(v.string());

const ConfigSchema = v.object({
  model: text,
  provider: lenient(
    v.record(v.string(), lenient(v.object({ npm: text, api: text, options: lenient(v.object({ baseURL: text })) }))),
  ),
});
/** Only the kind of each login is read, and never its key. */
const LoginsSchema = v.pipe(
  v.record(v.string(), lenient(v.object({ type: text }))),
  v.transform((logins) => ({ logins })),
);

function providersIn(files: readonly string[]) {
  return readLayers(files, parse, ConfigSchema).flatMap(({ provider = {}, path }) =>
    Object.entries(provider).map(([id, entry]) => ({
      id,
      path,
      npm: entry?.npm,
      api: entry?.api,
      baseUrl: entry?.options?.baseURL,
    })),
  );
}

/** A base URL in one of these wins over the one that we write. */
function layersAbove(config: string, env: Env, project?: string): string[] {
  const layers = configLayers(env, project, config);
  return layers.slice(0, layers.indexOf(config));
}

function discover(paths: Paths, env: Env): RouteCandidates {
  const { config = '' } = paths;
  const inPlugin = urlInPlugin(paths);
  const entries = providersIn(configLayers(env, undefined, config));
  const above = layersAbove(config, env);
  const authFile = join(env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode', 'auth.json');
  const logins = readLayers([authFile], JSON.parse, LoginsSchema)[0]?.logins ?? {};
  // An entry makes OpenCode offer a provider, so one that the user does not have gets none.
  const keyed = Object.keys(BUILT_IN).filter((id) => env[`${id.toUpperCase()}_API_KEY`]);
  const network = networkOf(env, ['NODE_EXTRA_CA_CERTS']);
  const found: RouteCandidates = { candidates: [], declined: [] };
  for (const provider of new Set([...entries.map(({ id }) => id), ...Object.keys(logins), ...keyed])) {
    const own = entries.filter(({ id }) => id === provider);
    const isBuiltIn = Object.hasOwn(BUILT_IN, provider);
    const withUrl = own.filter(({ baseUrl }) => baseUrl);
    const overrider = withUrl.find(({ path }) => above.includes(path))?.path;
    const configured = withUrl.find(({ path }) => path === config)?.baseUrl;
    const inherited =
      withUrl.find(({ path }) => path !== config)?.baseUrl ??
      own.find(({ api }) => api)?.api ??
      (isBuiltIn ? env[`${provider.toUpperCase()}_BASE_URL`] : undefined);
    const obstacle =
      (logins[provider]?.type === 'oauth' && 'is a subscription login, whose plugin chooses the address') ||
      (own.some(({ npm = '' }) => CLOUD.test(provider + npm)) && 'is a cloud with addresses and logins of its own') ||
      (overrider && `has its base URL in ${overrider}, which overrides ${config}`) ||
      (!configured && !inherited && !isBuiltIn && 'has no options.baseURL in the config') ||
      ((configured ?? inherited)?.includes('{') && 'has a base URL that is filled in when OpenCode starts');
    if (obstacle) found.declined.push(`its provider "${provider}" ${obstacle}`);
    else found.candidates.push({ provider, configured, inherited, inPlugin, ...network, companions: {} });
  }
  const obstacle = obstacleIn(network);
  if (found.candidates.length + found.declined.length === 0) found.declined.push('it has no provider set up yet');
  return obstacle ? { candidates: [], declined: [obstacle] } : found;
}

function endpoints(provider: string): Endpoints {
  return (Object.hasOwn(BUILT_IN, provider) ? BUILT_IN[provider] : undefined) ?? [];
}

function edits(route: Route, access: ProxyAddress | undefined, { launcher }: Home): Edit[] {
  const { provider, upstream, fromShell } = route;
  const own = upstream ?? endpoints(provider)[0]?.url ?? '';
  const replaces = [own.replace(/\/$/, ''), ...(fromShell || !upstream ? [''] : [])];
  return access ? [routePluginEdit(route, { ...access, launcher, provider, replaces })] : [];
}

/** A provider's client library decides the wire. One that names none gets the OpenAI-compatible library. */
function traffic({ paths, provider }: Route, project: string, env: Env): Traffic {
  const files = configLayers(env, project, paths.config);
  const chosen = readLayers(files, parse, ConfigSchema).find(({ model }) => model)?.model;
  const model = chosen?.startsWith(`${provider}/`) ? chosen.slice(provider.length + 1) : undefined;
  const library = providersIn(files).find(({ id, npm }) => id === provider && npm)?.npm ?? `@ai-sdk/${provider}`;
  return { path: PATHS.get(library) ?? '/chat/completions', model };
}

export const routing: Routing = {
  costs: ['A plugin sets its base URL at each start, so with --pure it goes direct, past any spend limit.'],
  followsChanges: false,
  leavesBaseUrl: true,
  discover,
  edits,
  traffic,
  overriddenIn: ({ paths, provider }, project) =>
    providersIn(layersAbove(paths.config ?? '', process.env, project)).find(
      ({ id, baseUrl }) => id === provider && baseUrl,
    )?.path,
  endpoints,
  identify(headers) {
    const [own, parent] = [headerOf(headers, 'x-opencode-session-id'), headerOf(headers, 'x-parent-session-id')];
    return { session: parent ?? own, agent: parent && own };
  },
  sessionHeader: 'x-opencode-session-id',
  escapesHooks: () => false,
};
