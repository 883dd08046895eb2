import { parse } from 'smol-toml';
import * as v from 'valibot';
import type { Edit } from '../../edits/edit.ts';
import type { Env } from '../../installation/home.ts';
import type { Route } from '../../installation/relay.ts';
import { networkOf } from '../../network/proxies.ts';
import { lenient } from '../../validate.ts';
import { ENDPOINTS } from '../../wires/providers.ts';
import { readLayers } from '../common/layers.ts';
import { obstacleIn } from '../common/network.ts';
import { headerOf, type Routing, type Ways } from '../routing.ts';
import { systemConfigs } from './paths.ts';
import { outputsOfScript } from './script-output.ts';

const BUILT_IN = 'openai';
const text = lenient(v.string());

const ProvidersSchema = v.object({
  model_provider: text,
  openai_base_url: text,
  model_providers: lenient(v.record(v.string(), lenient(v.object({ base_url: text, aws: v.optional(v.unknown()) })))),
});

function discover(config: string, env: Env): Ways {
  const { over, under } = systemConfigs();
  const layers = readLayers([over, config, under], parse, ProvidersSchema);
  const provider = layers.find((layer) => layer.model_provider)?.model_provider ?? BUILT_IN;
  const [managed, configured, inherited] = [over, config, under].map((file) => {
    const layer = layers.find(({ path }) => path === file);
    return provider === BUILT_IN ? layer?.openai_base_url : layer?.model_providers?.[provider]?.base_url;
  });
  const signs = layers.some((layer) => layer.model_providers?.[provider]?.aws !== undefined);
  const network = networkOf(env, ['CODEX_CA_CERTIFICATE', 'SSL_CERT_FILE']);
  const obstacle =
    (signs && `its provider "${provider}" signs each request for its own address`) ||
    (managed && `its administrator has set its base URL in ${over}`) ||
    (provider !== BUILT_IN && !configured && !inherited && `its provider "${provider}" has no base_url in ${config}`) ||
    obstacleIn(network, false);
  if (obstacle) return { ways: [], declined: [obstacle] };
  return { ways: [{ provider, configured, inherited, ...network, companions: {} }], declined: [] };
}

/** The provider keeps its id, since Codex lists only the threads of the provider that is in use. */
function edits({ paths, provider }: Route, url: string | undefined): Edit[] {
  const path = provider === BUILT_IN ? ['openai_base_url'] : ['model_providers', provider, 'base_url'];
  const label = `${path.join('.')}, to the proxy`;
  return url ? [{ file: paths.config ?? '', format: 'toml', label, op: 'set', path, value: url }] : [];
}

export const routing: Routing = {
  costs: [
    'It uses HTTP where it would use a WebSocket, so each request uploads the whole history.',
    'A session keeps the base URL that it started with: restart it after "off" or a removal.',
  ],
  followsChanges: false,
  discover: (paths, env) => discover(paths.config ?? '', env),
  edits,
  endpoints: (provider) => (provider === BUILT_IN ? ENDPOINTS.openai : []),
  identify(headers) {
    const [session, thread] = [headerOf(headers, 'session-id'), headerOf(headers, 'thread-id')];
    return { session, agent: thread === session ? undefined : thread };
  },
  sessionHeader: 'session-id',
  escapesHooks: ({ call }) => call.name === 'exec',
  outputsOfScript,
};
