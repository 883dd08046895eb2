import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import type { Edit } from '../../edits/edit.ts';
import type { Env } from '../../installation/home.ts';
import type { Route } from '../../installation/relay.ts';
import { ENDPOINTS, type Endpoints } from '../../wires/providers.ts';
import { lenient, readLayers } from '../common/layers.ts';
import { networkOf, obstacleIn } from '../common/network.ts';
import { headerOf, type Routing, type Ways } from '../routing.ts';
import { configFilesIn } from './paths.ts';

/** The providers that need no base URL of the user's. Its clients expect the version in theirs. */
const BUILT_IN: Record<string, Endpoints> = {
  anthropic: ENDPOINTS.anthropic.map((endpoint) => ({ ...endpoint, url: `${endpoint.url}/v1` })),
  openai: ENDPOINTS.openai.slice(0, 1),
};
const CLOUD = /bedrock|vertex|azure/;
const text = lenient(v.string());

const ConfigSchema = v.object({
  provider: lenient(
    v.record(v.string(), lenient(v.object({ npm: text, options: lenient(v.object({ baseURL: text })) }))),
  ),
});
/** Only the kind of each login is read, and never its key. */
const LoginsSchema = v.pipe(
  v.record(v.string(), lenient(v.object({ type: text }))),
  v.transform((logins) => ({ logins })),
);

function providersIn(files: readonly string[]) {
  return readLayers(files, parse, ConfigSchema).flatMap(({ provider = {}, path }) =>
    Object.entries(provider).map(([id, entry]) => ({ id, path, npm: entry?.npm, baseUrl: entry?.options?.baseURL })),
  );
}

function discover(config: string, env: Env): Ways {
  const entries = providersIn([config, ...configFilesIn(dirname(config))]);
  const authFile = join(env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode', 'auth.json');
  const logins = readLayers([authFile], JSON.parse, LoginsSchema)[0]?.logins ?? {};
  // An entry makes OpenCode offer a provider, so one that the user does not have gets none.
  const keyed = Object.keys(BUILT_IN).filter((id) => env[`${id.toUpperCase()}_API_KEY`]);
  const network = networkOf(env, ['NODE_EXTRA_CA_CERTS']);
  const found: Ways = { ways: [], declined: [] };
  for (const provider of new Set([...entries.map(({ id }) => id), ...Object.keys(logins), ...keyed])) {
    const own = entries.filter(({ id }) => id === provider);
    const configured = own.find(({ baseUrl }) => baseUrl)?.baseUrl;
    const isBuiltIn = Object.hasOwn(BUILT_IN, provider);
    const obstacle =
      (logins[provider]?.type === 'oauth' && 'is a subscription login, whose plugin chooses the address') ||
      (own.some(({ npm = '' }) => CLOUD.test(provider + npm)) && 'is a cloud with addresses and logins of its own') ||
      (!configured && !isBuiltIn && 'has no options.baseURL in the config') ||
      (configured?.includes('{') && 'has a base URL that is filled in when OpenCode starts');
    const exported = isBuiltIn ? env[`${provider.toUpperCase()}_BASE_URL`] : undefined;
    if (obstacle) found.declined.push(`its provider "${provider}" ${obstacle}`);
    else found.ways.push({ provider, configured, exported, ...network, companions: {} });
  }
  const obstacle = obstacleIn(network, false);
  if (found.ways.length + found.declined.length === 0) found.declined.push('it has no provider set up yet');
  return obstacle ? { ways: [], declined: [obstacle] } : found;
}

function edits({ paths, provider }: Route, url: string | undefined): Edit[] {
  const path = ['provider', provider, 'options', 'baseURL'];
  const label = `${path.join('.')}, to the proxy`;
  return url ? [{ file: paths.config ?? '', format: 'jsonc', label, op: 'set', path, value: url }] : [];
}

export const routing: Routing = {
  costs: ['It keeps the base URL that it started with: restart it after "off" or a removal.'],
  followsChanges: false,
  discover: (paths, env) => discover(paths.config ?? '', env),
  edits,
  overriddenIn: ({ paths, provider }, project) =>
    providersIn([project, join(project, '.opencode')].flatMap(configFilesIn)).find(
      ({ id, path, baseUrl }) => id === provider && baseUrl && path !== paths.config,
    )?.path,
  endpoints: (provider) => (Object.hasOwn(BUILT_IN, provider) ? BUILT_IN[provider] : undefined) ?? [],
  identify(headers) {
    const [own, parent] = [headerOf(headers, 'x-opencode-session-id'), headerOf(headers, 'x-parent-session-id')];
    return { session: parent ?? own, agent: parent && own };
  },
  sessionHeader: 'x-opencode-session-id',
  escapesHooks: () => false,
};
