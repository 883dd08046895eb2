import * as v from 'valibot';
import type { Edit } from '../../edits/edit.ts';
import type { Env } from '../../installation/home.ts';
import type { Route } from '../../installation/relay.ts';
import { type Network, networkOf } from '../../network/proxies.ts';
import { lenient } from '../../validate.ts';
import { ENDPOINTS } from '../../wires/providers.ts';
import { readLayers } from '../common/layers.ts';
import { obstacleIn, sparesLoopback, withLoopback } from '../common/network.ts';
import { headerOf, type Routing, type Ways } from '../routing.ts';
import { managedSettingsFiles } from './paths.ts';
import { layersFor, readSettings } from './settings.ts';

const BASE_URL = 'ANTHROPIC_BASE_URL';
const TOOL_SEARCH = 'ENABLE_TOOL_SEARCH';
const CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK: 'Amazon Bedrock',
  CLAUDE_CODE_USE_VERTEX: 'Google Vertex AI',
  CLAUDE_CODE_USE_FOUNDRY: 'Microsoft Foundry',
  CLAUDE_CODE_USE_MANTLE: 'Amazon Bedrock',
  CLAUDE_CODE_USE_ANTHROPIC_AWS: 'Claude on AWS',
  CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: 'Claude on Google Cloud',
};

const EnvSchema = v.object({ env: lenient(v.record(v.string(), v.pipe(v.unknown(), v.transform(String)))) });

function envIn(file: string): Env {
  return readLayers([file], JSON.parse, EnvSchema)[0]?.env ?? {};
}

/** With such a list Claude Code refuses to start behind any base URL but the one that its administrator has set. */
function providerPolicy(): string | undefined {
  const layers = managedSettingsFiles().map((path) => ({ scope: 'managed' as const, path }));
  return readSettings(layers).find(({ allowedProviders }) => allowedProviders)?.path;
}

/** It takes either variable's proxy for both schemes. */
function networkIn(env: Env): Network {
  const network = networkOf(env, ['NODE_EXTRA_CA_CERTS']);
  const proxy = network.httpsProxy ?? network.httpProxy;
  return { ...network, httpProxy: proxy, httpsProxy: proxy };
}

function discover(settings: string, shell: Env): Ways {
  const own = envIn(settings);
  const managed: Env = Object.assign({}, ...managedSettingsFiles().reverse().map(envIn));
  const policy = providerPolicy();
  const env = { ...shell, ...own, ...managed };
  const network = networkIn(env);
  const cloud = Object.entries(CLOUDS).find(([name]) => /^(?:1|true|yes|on)$/i.test(env[name] ?? ''))?.[1];
  const obstacle =
    (cloud && `it uses ${cloud}, whose requests have an address and a signature of their own`) ||
    (managed[BASE_URL] && `its administrator has set ${BASE_URL}`) ||
    (policy && `allowedProviders in ${policy} admits no base URL of ours`) ||
    (env.CLAUDE_CODE_CLIENT_CERT && 'it logs in with a client certificate, which a proxy cannot present for it') ||
    obstacleIn(network, true);
  if (obstacle) return { ways: [], declined: [obstacle] };

  const companions: Record<string, string> = {};
  if ((env[TOOL_SEARCH] ?? 'true') === 'true') companions[TOOL_SEARCH] = 'true';
  if (network.httpProxy) {
    // It reads the lower-case name first.
    const name = env.no_proxy ? 'no_proxy' : 'NO_PROXY';
    if (!sparesLoopback(network)) companions[name] = withLoopback(network);
    else if (own[name]) companions[name] = own[name];
  }
  const way = { provider: 'anthropic', configured: own[BASE_URL], inherited: shell[BASE_URL], ...network, companions };
  return { ways: [way], declined: [] };
}

/** An open session follows a changed value and misses a deleted one, so going direct names the upstream. */
function edits({ paths, upstream, companions }: Route, url: string | undefined): Edit[] {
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
    variable(
      BASE_URL,
      url ?? upstream ?? ENDPOINTS.anthropic[0].url,
      `${BASE_URL}, to ${url ? 'the proxy' : 'the upstream'}`,
    ),
  ];
}

export const routing: Routing = {
  costs: [
    'Remote Control and the 1M-token context window may switch off, as they can behind any custom base URL.',
    'With --bare or disableAllHooks it keeps the base URL but runs no hook, so only the service starts the daemon.',
  ],
  followsChanges: true,
  discover: (paths, env) => discover(paths.settings ?? '', env),
  edits,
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
