import { parse } from 'smol-toml';
import * as v from 'valibot';
import type { Edit } from '../../core/edits/edit.ts';
import { isTrustFile, type ProxyAddress, type Route } from '../../core/installation/proxy.ts';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import type { Env, Home } from '../../core/system/home.ts';
import { networkOf } from '../../core/system/network/proxies.ts';
import { lenient } from '../../core/text/validate.ts';
import { ENDPOINTS } from '../../core/wires/providers.ts';
import { readLayers } from '../common/layers.ts';
import { obstacleIn } from '../common/network.ts';
import { headerOf, type RouteCandidates, type Routing, type Traffic } from '../routing.ts';
import { CA_FILE, envEdits, ownVariables, ROUTED } from './env-file.ts';
import { guardEdits } from './guard.ts';
import { projectConfig, systemConfigs } from './paths.ts';
import { outputsOfScript } from './script-output.ts';
import { readSettings } from './settings.ts';

const BUILT_IN = 'openai';
/** It overrides the variable that names our certificate, and Codex does not take it from a file. */
const STRONGER_CA_FILE = 'CODEX_CA_CERTIFICATE';
const HIDDEN = `${STRONGER_CA_FILE} hides the proxy's certificate (name your file in ${CA_FILE} instead)`;
const text = lenient(v.string());

const ProvidersSchema = v.object({
  model_provider: text,
  openai_base_url: text,
  model_providers: lenient(v.record(v.string(), lenient(v.object({ base_url: text, aws: v.optional(v.unknown()) })))),
});

function discover(config: string, env: Env): RouteCandidates {
  const { over, under } = systemConfigs();
  const layers = readLayers([over, config, under], parse, ProvidersSchema);
  const provider = layers.find((layer) => layer.model_provider)?.model_provider ?? BUILT_IN;
  const [managed, configured, inherited] = [over, config, under].map((file) => {
    const layer = layers.find(({ path }) => path === file);
    return provider === BUILT_IN ? layer?.openai_base_url : layer?.model_providers?.[provider]?.base_url;
  });
  const signs = layers.some((layer) => layer.model_providers?.[provider]?.aws !== undefined);
  const network = networkOf({ ...env, ...ownVariables(config) }, [CA_FILE]);
  const obstacle =
    (signs && `its provider "${provider}" signs each request for its own address`) ||
    (managed && `its administrator has set its base URL in ${over}`) ||
    (provider !== BUILT_IN && !configured && !inherited && `its provider "${provider}" has no base_url in ${config}`) ||
    (env[STRONGER_CA_FILE] && HIDDEN) ||
    obstacleIn(network);
  if (obstacle) return { candidates: [], declined: [obstacle] };
  return { candidates: [{ provider, configured, inherited, ...network, companions: {} }], declined: [] };
}

/** The provider keeps its id, since Codex lists only the threads of the provider that is in use. */
function baseUrlKey(provider: string): string[] {
  return provider === BUILT_IN ? ['openai_base_url'] : ['model_providers', provider, 'base_url'];
}

function edits(route: Route, access: ProxyAddress | undefined, home: Home): Edit[] {
  if (!access) return [];
  const { config = '' } = route.paths;
  const key = baseUrlKey(route.provider);
  const set = (path: string[], value: unknown, purpose: string): Edit => ({
    file: config,
    format: 'toml',
    label: `${path.join('.')}, ${purpose}`,
    op: 'set',
    path,
    value,
  });
  return [
    ...envEdits(config, access.trustFile),
    set(key, access.url, 'to the proxy'),
    // Our server starts the daemon. With our program deleted, this is also the one failure that Codex always shows.
    { ...set(['mcp_servers', SERVER_NAME, 'required'], true, 'so that it starts the daemon'), ours: {} },
    ...guardEdits(route, key.join('.'), home),
    // It takes a refused connection for a network that is down, and would wait for ever.
    set(['features', 'unbounded_connection_retries'], false, 'off, so that it cannot hang on the proxy'),
  ];
}

function faultIn(env: Env, { trustFile }: ProxyAddress): string | undefined {
  if (!trustFile) return undefined;
  if (env[STRONGER_CA_FILE]) return HIDDEN;
  return isTrustFile(env[CA_FILE]) ? undefined : `a later ${CA_FILE} in its .env hides the proxy's certificate`;
}

function traffic({ paths: { config = '' } }: Route, project: string): Traffic {
  const { over, under } = systemConfigs();
  const isTrusted = readSettings([config])[0]?.projects?.[project]?.trust_level === 'trusted';
  const layers = readSettings([over, ...(isTrusted ? [projectConfig(project)] : []), config, under]);
  return { path: '/responses', model: layers.find(({ model }) => model)?.model };
}

export const routing: Routing = {
  costs: [
    'It uses HTTP where it would use a WebSocket, so each request uploads the whole history.',
    `It and the commands that it runs get ${CA_FILE}: a copy of the authorities that you trust, with the proxy's certificate.`,
    'A session keeps the base URL that it started with: restart it after "off" or a removal.',
    'On GPT-6.2 and later, a thread that is resumed without the proxy loses the reasoning that followed its first filtered result.',
  ],
  followsChanges: false,
  discover: (paths, env) => discover(paths.config ?? '', env),
  replacesAuthorities: true,
  edits,
  isRouted: (env) => env[ROUTED] === '1',
  faultIn,
  traffic,
  endpoints: (provider) => (provider === BUILT_IN ? ENDPOINTS.openai : []),
  identify(headers) {
    const [session, thread] = [headerOf(headers, 'session-id'), headerOf(headers, 'thread-id')];
    return { session, agent: thread === session ? undefined : thread };
  },
  sessionHeader: 'session-id',
  escapesHooks: ({ call }) => call.name === 'exec',
  outputsOfScript,
};
