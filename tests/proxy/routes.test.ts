import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { baseUrlOf } from '../../core/installation/proxy.ts';
import { Home } from '../../core/system/home.ts';
import { pauseFor } from '../../packs/proxy/routes/pause.ts';
import { planRoutes, routeEdits } from '../../packs/proxy/routes/plan.ts';
import { Sandbox } from '../harness/sandbox.ts';

/** Plans only: no request is sent to any of these addresses. */
function planner(host) {
  const box = Sandbox.create();
  const file = join(box.home, host === 'codex' ? 'config.toml' : 'opencode.json');
  const placements = [{ host, paths: { settings: file, config: file } }];
  return (content, env = {}, more = {}) => {
    box.write(file.slice(box.home.length), content);
    return planRoutes({
      placements,
      bypassed: false,
      isAsked: true,
      env: { XDG_DATA_HOME: box.home, ...env },
      ...more,
    });
  };
}

const valuesOf = async (proxyState) =>
  Object.fromEntries(
    (await routeEdits(new Home('/data'), proxyState, proxyState.routes[0]))
      .filter(({ op }) => op === 'set')
      .map(({ path, value }) => [path.at(-1), value]),
  );

test.each([
  ['claude', {}, { CLAUDE_CODE_USE_BEDROCK: '1' }, 'Amazon Bedrock'],
  ['claude', { env: { CLAUDE_CODE_USE_VERTEX: 1 } }, {}, 'Vertex'],
  ['claude', {}, { CLAUDE_CODE_USE_ANTHROPIC_AWS: '1' }, 'AWS'],
  ['claude', {}, { CLAUDE_CODE_CLIENT_CERT: '', HTTPS_PROXY: 'socks5://proxy.invalid' }, 'not an HTTP or HTTPS one'],
  ['claude', {}, { CLAUDE_CODE_CLIENT_CERT: '/cert.pem' }, 'client certificate'],
  ['claude', {}, { ALL_PROXY: 'socks5://proxy.invalid' }, 'not an HTTP or HTTPS one'],
  ['claude', {}, { ANTHROPIC_BASE_URL: 'gateway.invalid' }, 'not an HTTP or HTTPS address'],
  ['codex', 'model_provider = "amazon-bedrock"', {}, 'has no base_url'],
  ['codex', '', { CODEX_CA_CERTIFICATE: '/ca.pem' }, 'name your file in SSL_CERT_FILE'],
  ['opencode', {}, {}, 'no provider set up'],
  ['opencode', { provider: { mine: { options: { baseURL: '{env:MINE}' } } } }, {}, 'filled in when OpenCode starts'],
])('%s is declined with the reason: %j %j', async (host, content, env, reason) => {
  expect(await planner(host)(content, env)).toMatchObject({
    routes: [],
    declined: [{ reason: expect.stringContaining(reason) }],
  });
});

test("a route keeps its host's corporate proxy and CA, and Claude Code is told to reach us without that proxy", async () => {
  const env = { HTTPS_PROXY: 'proxy.invalid:8080', NO_PROXY: '.corp', NODE_EXTRA_CA_CERTS: '/ca.pem' };
  const proxyState = await planner('claude')({}, env);
  expect(proxyState.routes).toMatchObject([
    { upstream: undefined, httpsProxy: 'http://proxy.invalid:8080', caFiles: ['/ca.pem'] },
  ]);
  const ours = baseUrlOf(proxyState, proxyState.routes[0]);
  expect(await valuesOf(proxyState)).toEqual({
    ANTHROPIC_BASE_URL: ours,
    ENABLE_TOOL_SEARCH: 'true',
    NO_PROXY: '.corp,127.0.0.1',
  });
  expect((await valuesOf({ ...proxyState, bypassed: true })).ANTHROPIC_BASE_URL).toBe('https://api.anthropic.com');
});

test.each(['HTTP_PROXY', 'HTTPS_PROXY'])('%s alone carries both schemes, as it does for Claude Code', async (name) => {
  const proxy = 'http://proxy.invalid';
  const { routes } = await planner('claude')({}, { [name]: proxy });
  expect(routes).toMatchObject([{ httpProxy: proxy, httpsProxy: proxy }]);
});

test("Codex's provider keeps its id, so its old threads stay in view", async () => {
  const plan = planner('codex');
  const pathsFor = async (config) => {
    const proxyState = await plan(config);
    return (await routeEdits(new Home('/data'), proxyState, proxyState.routes[0]))
      .map(({ path }) => path.join('.'))
      .filter((path) => path.endsWith('url'));
  };
  expect(await pathsFor('')).toEqual(['openai_base_url']);
  expect(await pathsFor('model_provider = "work"\nmodel_providers.work.base_url = "https://work.invalid"')).toEqual([
    'model_providers.work.base_url',
  ]);
});

test("our own address never becomes the upstream, and the user's newest one does", async () => {
  const plan = planner('claude');
  const settings = (url) => ({ env: { ANTHROPIC_BASE_URL: url } });
  const upstreamOf = async (...args) => (await plan(...args)).routes[0].upstream;
  const known = await plan(settings('https://one.invalid'), { ANTHROPIC_BASE_URL: 'https://shell.invalid' });
  const ours = baseUrlOf(known, known.routes[0]);
  expect(await plan(settings(ours), { ANTHROPIC_BASE_URL: ours }, { known })).toEqual(known);
  expect(known.routes[0].upstream).toBe('https://one.invalid');
  expect(await upstreamOf(settings('https://two.invalid'), {}, { known, isAsked: false })).toBe('https://two.invalid');
  expect(
    await upstreamOf(settings(ours), { ANTHROPIC_BASE_URL: 'https://new.invalid' }, { known, isAsked: false }),
  ).toBe('https://one.invalid');
  // With the state lost, the address that the host has is taken up again.
  expect(await plan(settings(ours))).toMatchObject({
    port: known.port,
    token: known.token,
    routes: [{ upstream: undefined }],
  });

  const fromShell = await plan({}, { ANTHROPIC_BASE_URL: 'https://shell.invalid' });
  const changed = { ANTHROPIC_BASE_URL: 'https://new.invalid' };
  expect(await upstreamOf(settings(ours), changed, { known: fromShell })).toBe('https://new.invalid');
  expect(await upstreamOf(settings(ours), changed, { known })).toBe('https://one.invalid');
});

test.each([
  ['remote-settings.json', { permissions: { deny: ['Bash(curl:*)'] } }, true],
  ['remote-settings.json', '\uFEFF{ "env": { "A": "1" } }\r\n', true],
  ['remote-settings.json', {}, false],
  ['state.json', { oauthAccount: { organizationType: 'claude_enterprise' } }, true],
  ['state.json', { oauthAccount: { organizationType: 'claude_max', organizationName: 'A team' } }, false],
  ['.credentials.json', { claudeAiOauth: { subscriptionType: 'team' } }, true],
])('server-managed settings are not bypassed: %s with %j', async (name, content, isDeclined) => {
  const box = Sandbox.create();
  box.write(name, content);
  const paths = { settings: join(box.home, 'settings.json'), state: join(box.home, 'state.json') };
  const { routes, declined } = await planRoutes({ placements: [{ host: 'claude', paths }], isAsked: true, env: {} });
  expect([routes.length, declined.map(({ reason }) => reason)]).toEqual(
    isDeclined ? [0, [expect.stringContaining('server-managed settings')]] : [1, []],
  );
});

test("the user's CA file is kept when ours stands in its place, in the settings or in the agent's shell", async () => {
  const plan = planner('claude');
  const ours = { NODE_EXTRA_CA_CERTS: '/data/tls/claude.toolkit.pem' };
  const theirs = { NODE_EXTRA_CA_CERTS: '/ca.pem' };
  const newer = { NODE_EXTRA_CA_CERTS: '/new.pem' };
  const filesOf = async (...args) => (await plan(...args)).routes[0].caFiles;
  const inSettings = { known: await plan({ env: theirs }) };
  expect(await filesOf({ env: ours }, newer, inSettings)).toEqual(['/ca.pem']);
  const inShell = { known: await plan({}, theirs) };
  expect(await filesOf({ env: ours }, ours, inShell)).toEqual(['/ca.pem']);
  expect(await filesOf({ env: ours }, newer, inShell)).toEqual(['/new.pem']);
});

test('an installation without TLS gets it at an update, on the same port, and loses it at a rollback', async () => {
  const plan = planner('codex');
  const known = await plan('openai_base_url = "https://gateway.invalid"');
  const plain = baseUrlOf(known, known.routes[0]);
  const update = { known, isAsked: false, tlsDir: '/tls' };
  const updated = await plan(`openai_base_url = "${plain}"`, {}, update);
  const secure = (await valuesOf(updated)).openai_base_url;
  expect([secure, updated.routes]).toEqual([plain.replace('http:', 'https:'), known.routes]);
  expect(await plan(`openai_base_url = "${secure}"`, {}, { known: updated, isAsked: false })).toEqual(known);
  expect(await plan(`openai_base_url = "${plain}"`, { CODEX_CA_CERTIFICATE: '/ca.pem' }, update)).toMatchObject({
    routes: [],
    declined: [{ reason: expect.stringContaining('CODEX_CA_CERTIFICATE') }],
  });
});

test.skipIf(process.platform === 'win32')(
  "a password from the shell is not lent to those who can read the host's config",
  async () => {
    // Outside the sandbox, whose own folders keep other users out.
    const dir = mkdtempSync('/tmp/open-');
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const paths = { settings: join(dir, 'settings.json'), state: join(dir, 'state.json') };
    writeFileSync(paths.settings, '{}');
    const pauseWith = async (url, dirMode, fileMode) => {
      chmodSync(dir, dirMode);
      chmodSync(paths.settings, fileMode);
      const { routes } = await planRoutes({
        placements: [{ host: 'claude', paths }],
        isAsked: true,
        env: { ANTHROPIC_BASE_URL: url },
      });
      return pauseFor(new Home(join(dir, 'data')), routes[0]);
    };
    const secret = 'https://me:made-up@gateway.invalid';
    expect(await pauseWith(secret, 0o755, 0o644)).toContain('chmod 600');
    expect(await pauseWith(secret, 0o755, 0o600)).toBeUndefined();
    expect(await pauseWith(secret, 0o700, 0o644)).toBeUndefined();
    expect(await pauseWith('https://gateway.invalid', 0o755, 0o644)).toBeUndefined();
  },
);
