import * as v from 'valibot';
import type { Edit } from '../../core/edits/edit.ts';
import { isTrustFile, ownUrl, type ProxyAddress, type Route } from '../../core/installation/proxy.ts';
import type { Env, Home } from '../../core/system/home.ts';
import { type Network, networkOf } from '../../core/system/network/proxies.ts';
import { lenient } from '../../core/text/validate.ts';
import { ENDPOINTS } from '../../core/wires/providers.ts';
import { readLayers } from '../common/layers.ts';
import { obstacleIn, sparesLoopback, withLoopback } from '../common/network.ts';
import { headerOf, type RouteCandidates, type Routing, type Traffic } from '../routing.ts';
import { guardEdits } from './guard.ts';
import { serverPolicy } from './organisation.ts';
import { managedSettingsFiles } from './paths.ts';
import { layersFor, readSettings } from './settings.ts';

const BASE_URL = 'ANTHROPIC_BASE_URL';
const TOOL_SEARCH = 'ENABLE_TOOL_SEARCH';
const CA_FILE = 'NODE_EXTRA_CA_CERTS';
const CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK: 'Amazon Bedrock',
  CLAUDE_CODE_USE_VERTEX: 'Google Vertex AI',
  CLAUDE_CODE_USE_FOUNDRY: 'Microsoft Foundry',
  CLAUDE_CODE_USE_MANTLE: 'Amazon Bedrock',
  CLAUDE_CODE_USE_ANTHROPIC_AWS: 'Claude on AWS',
  CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: 'Claude on Google Cloud',
};

const SettingsSchema = v.object({
  env: lenient(v.record(v.string(), v.pipe(v.unknown(), v.transform(String)))),
  model: lenient(v.string()),
});

function envIn(file: string): Env {
  return readLayers([file], JSON.parse, SettingsSchema)[0]?.env ?? {};
}

/** With such a list Claude Code refuses to start behind any base URL but the one that its administrator has set. */
function providerPolicy(): string | undefined {
  const layers = managedSettingsFiles().map((path) => ({ scope: 'managed' as const, path }));
  return readSettings(layers).find(({ allowedProviders }) => allowedProviders)?.path;
}

/** It takes either variable's proxy for both schemes. */
function networkIn(env: Env): Network {
  const network = networkOf(env, [CA_FILE]);
  const proxy = network.httpsProxy ?? network.httpProxy;
  return { ...network, httpProxy: proxy, httpsProxy: proxy };
}

function discover(settings: string, shell: Env): RouteCandidates {
  const { [CA_FILE]: caSetting, ...own } = envIn(settings);
  const managed: Env = Object.assign({}, ...managedSettingsFiles().reverse().map(envIn));
  const policy = providerPolicy();
  const env = { ...shell, ...own, ...managed };
  const network = networkIn(env);
  const cloud = Object.entries(CLOUDS).find(([name]) => /^(?:1|true|yes|on)$/i.test(env[name] ?? ''))?.[1];
  const obstacle =
    (cloud && `it uses ${cloud}, whose requests have an address and a signature of their own`) ||
    (managed[BASE_URL] && `its administrator has set ${BASE_URL}`) ||
    (managed[CA_FILE] && `its administrator has set ${CA_FILE}, so it cannot be given our certificate`) ||
    (policy && `allowedProviders in ${policy} admits no base URL of ours`) ||
    (env.CLAUDE_CODE_CLIENT_CERT && 'it logs in with a client certificate, which a proxy cannot present for it') ||
    obstacleIn(network);
  if (obstacle) return { candidates: [], declined: [obstacle] };

  const companions: Record<string, string> = {};
  if ((env[TOOL_SEARCH] ?? 'true') === 'true') companions[TOOL_SEARCH] = 'true';
  if (network.httpProxy) {
    // It reads the lower-case name first.
    const name = env.no_proxy ? 'no_proxy' : 'NO_PROXY';
    if (!sparesLoopback(network)) companions[name] = withLoopback(network);
    else if (own[name]) companions[name] = own[name];
  }
  const candidate = {
    provider: 'anthropic',
    configured: own[BASE_URL],
    inherited: shell[BASE_URL],
    ...network,
    companions,
  };
  return { candidates: [{ ...candidate, caSetting }], declined: [] };
}

/** An open session follows a changed value and misses a deleted one, so going direct names the upstream. */
function edits(route: Route, access: ProxyAddress | undefined, home: Home): Edit[] {
  const { paths, upstream, companions } = route;
  const { url, trustFile } = access ?? {};
  const variable = (name: string, value: string, label: string): Edit => ({
    file: paths.settings ?? '',
    format: 'json',
    label,
    op: 'set',
    path: ['env', name],
    value,
  });
  // Older versions stop deferring tools behind a custom base URL. A gateway may not support it, so there it is left.
  const wanted = Object.entries(companions).filter(([name]) => name !== TOOL_SEARCH || upstream === undefined);
  return [
    ...wanted.map(([name, value]) => variable(name, value, `${name}=${value}`)),
    ...(trustFile ? [{ ...variable(CA_FILE, trustFile, `${CA_FILE}, with the proxy's certificate`), ours: {} }] : []),
    variable(
      BASE_URL,
      url ?? upstream ?? ENDPOINTS.anthropic[0].url,
      `${BASE_URL}, to ${url ? 'the proxy' : 'the upstream'}`,
    ),
    ...(access ? guardEdits(route, home) : []),
  ];
}

function faultIn(env: Env, { trustFile }: ProxyAddress): string | undefined {
  const network = networkIn(env);
  if (network.httpProxy && !sparesLoopback(network))
    return 'HTTPS_PROXY or HTTP_PROXY would carry them off this machine';
  return trustFile && !isTrustFile(env[CA_FILE]) ? `another ${CA_FILE} hides the proxy's certificate` : undefined;
}

function traffic({ paths }: Route, project: string, shell: Env): Traffic {
  const files = layersFor(paths.settings ?? '', project).map(({ path }) => path);
  const layers = readLayers(files, JSON.parse, SettingsSchema);
  const env: Env = Object.assign({}, shell, ...layers.toReversed().map((layer) => layer.env));
  // A suffix such as `[1m]` chooses the window, and is not sent.
  const chosen = (env.ANTHROPIC_MODEL || layers.find(({ model }) => model)?.model)?.replace(/\[\w+\]$/, '');
  const isAlias = /^[a-z]+$/.test(chosen ?? '');
  return { path: '/v1/messages', model: isAlias ? env[`ANTHROPIC_DEFAULT_${chosen?.toUpperCase()}_MODEL`] : chosen };
}

export const routing: Routing = {
  costs: [
    'The base URL goes in settings.json, and works on this machine only. Do not go on if another machine shares that file.',
    'Behind any custom base URL it turns off Remote Control, /schedule and claude.ai connectors, and may turn off the 1M-token context window.',
    "It also stops fetching an organisation's server-managed settings. None were found here. If your API key's organisation has some, do not go on.",
    "Anthropic's docs allow a subscription login through a base URL. Its terms forbid developers to intermediate such a login, and do not speak of a proxy on your own machine.",
    'With --bare it keeps the base URL but starts neither hooks nor servers, so only the service starts the daemon.',
  ],
  followsChanges: true,
  discover: (paths, env) => discover(paths.settings ?? '', env),
  policyAgainst: serverPolicy,
  edits,
  isRouted: (env) => ownUrl(env[BASE_URL]) !== undefined,
  faultIn: (env, access) => (env[BASE_URL] === access.url ? faultIn(env, access) : undefined),
  traffic,
  overriddenIn: ({ paths }, project) =>
    layersFor(paths.settings ?? '', project).find(({ path }) => path !== paths.settings && envIn(path)[BASE_URL])?.path,
  endpoints: () => ENDPOINTS.anthropic,
  identify: (headers) => ({
    session: headerOf(headers, 'x-claude-code-session-id'),
    agent: headerOf(headers, 'x-claude-code-agent-id'),
  }),
  sessionHeader: 'x-claude-code-session-id',
  escapesHooks: ({ call, failed }) => call.kind === 'shell' && failed,
};
