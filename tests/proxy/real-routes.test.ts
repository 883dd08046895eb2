// Runs tests/hosts/claude, tests/hosts/codex and tests/hosts/opencode where the daemon is down, gone or not ours.
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { challenge } from '../../packs/proxy/daemon/client.ts';
import { stopDaemon } from '../../packs/proxy/daemon/control.ts';
import { acceptTls } from '../../packs/proxy/tls/accept.ts';
import { ensureCertificate } from '../../packs/proxy/tls/certificate.ts';
import { listen } from '../harness/loopback.ts';
import { anthropic } from '../harness/model/anthropic.ts';
import { startModel } from '../harness/model/mock.ts';
import { responses } from '../harness/model/responses.ts';
import { bash, claude } from '../hosts/claude/claude.ts';
import { asArguments, codex, PLAIN_TOOLS_MODEL, shell } from '../hosts/codex/codex.ts';
import { opencode, bash as opencodeBash } from '../hosts/opencode/opencode.ts';
import { proxySandbox } from './installed.ts';

const OPENCODE = { autoupdate: false, share: 'disabled', snapshot: false, model: 'anthropic/claude-sonnet-4-5' };

const HOSTS = {
  claude: {
    host: claude,
    wire: anthropic,
    configure: (box, url) =>
      box.write('.claude/settings.json', { permissions: { allow: ['Bash'] }, env: { ANTHROPIC_BASE_URL: url } }),
    options: { args: [], env: { CLAUDE_CODE_MAX_RETRIES: '6' } },
  },
  codex: {
    host: codex,
    wire: responses,
    configure: (box, url) => box.write('.codex/config.toml', `openai_base_url = "${url}/v1"\n`),
    options: { args: asArguments(['model_provider="openai"']), env: { CODEX_API_KEY: 'sk-made-up' } },
  },
  opencode: {
    host: opencode,
    wire: anthropic,
    configure: (box, url) =>
      box.write('.config/opencode/opencode.json', {
        ...OPENCODE,
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: 'made-up' } } },
      }),
    options: { args: [], env: { OPENCODE_CONFIG_CONTENT: '{}' } },
  },
};

/** The host is routed, and the daemon is down. `run` gives what the host printed, whether or not it failed. */
async function stage(name, script = []) {
  const { host, wire, configure, options } = HOSTS[name];
  const sandbox = proxySandbox();
  const { box, home, proxyState } = sandbox;
  const model = await startModel(wire, script);
  onTestFinished(model.close);
  configure(box, model.url);
  await box.install('proxy', '--host', name);
  await stopDaemon(home, proxyState(), 60_000);
  const run = ({ args = [], env = {}, ...more } = {}) =>
    host
      .run(
        box,
        { ...model, close() {} },
        { args: [...options.args, ...args], env: { ...options.env, ...env }, ...more },
      )
      .then(({ stdout, stderr }) => stdout + stderr, String);
  const relayed = async () => (await box.json(['daemon', 'status'])).totals?.requests ?? 0;
  return { ...sandbox, model, run, relayed };
}

/** Another user's program: it answers plain HTTP, and TLS with a certificate just like ours. */
async function takePort({ box, proxyState }) {
  const seen = { connections: 0, requests: [] };
  const server = createServer((request, response) => {
    seen.requests.push(request.rawHeaders.join());
    response.writeHead(400).end();
  });
  await ensureCertificate(join(box.root, 'stranger'));
  acceptTls(server, () => join(box.root, 'stranger'), expect.unreachable);
  server.on('connection', () => seen.connections++);
  await once(server.listen(proxyState().port, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return { seen, tried: once(server, 'connection') };
}

for (const [name, unwatched] of Object.entries({
  claude: { args: ['--bare'] },
  codex: { args: asArguments(['mcp_servers.toolkit.enabled=false']) },
  opencode: { env: { OPENCODE_CONFIG_CONTENT: '{"mcp":{"toolkit":{"enabled":false}}}' } },
})) {
  HOSTS[name].host.test(
    `${name}: with no hook to warn it, it still sends nothing to whoever has the port`,
    async () => {
      const staged = await stage(name);
      rmSync(join(staged.box.home, '.config/opencode/plugins/toolkit.js'), { force: true });
      const { seen, tried } = await takePort(staged);
      const enough = new AbortController();
      const running = staged.run({ ...unwatched, cancelSignal: enough.signal });
      await Promise.race([running, tried.then(() => new Promise((resolve) => setTimeout(resolve, 4000)))]);
      enough.abort();
      await running;
      expect([seen.connections > 0, seen.requests, staged.model.turns]).toEqual([true, [], []]);
    },
  );
}

codex.test('codex: with untrusted hooks the daemon is started, and again in the middle of a turn', async () => {
  const staged = await stage('codex', [
    shell('echo "$NO_PROXY"; grep -c "BEGIN CERTIFICATE" "$SSL_CERT_FILE"'),
    async () => {
      process.kill((await challenge(staged.proxyState())).pid, 'SIGKILL');
      return { text: 'Lost.' };
    },
  ]);
  expect(await staged.run({ args: ['-m', PLAIN_TOOLS_MODEL], env: { NO_PROXY: 'mine.test' } })).toContain('Done.');
  // Its commands keep the user's exemptions, and the usual authorities.
  expect(staged.model.turns.at(-1).results[0].text).toMatch(/127\.0\.0\.1,mine\.test.*\n\d{2,}/);
});

claude.test('claude: a project file that cannot be parsed does not keep the daemon from starting', async () => {
  const { box, run, relayed } = await stage('claude', [bash('true')]);
  writeFileSync(join(box.project, '.toolkit.toml'), '<<<<<<< HEAD\n');
  // Without our server, only the hook can do it.
  expect(await run({ args: ['--strict-mcp-config'] })).toContain('Done.');
  expect(await relayed()).toBe(2);
});

claude.test('claude: with our program deleted the prompt is held, and the way out works', async () => {
  const { box, run, model, home, proxyState } = await stage('claude');
  await box.toolkit(['daemon', 'start']);
  rmSync(box.launcher);
  expect(await run()).toContain('Done.');
  await stopDaemon(home, proxyState(), 60_000);
  const [, url] = /toolkit: .* is gone.*set env\.ANTHROPIC_BASE_URL back to (\S+) /.exec(await run());
  box.editJson('.claude/settings.json', ({ env }) => Object.assign(env, { ANTHROPIC_BASE_URL: url }));
  expect([url, await run()]).toEqual([model.url, expect.stringContaining('Done.')]);
  expect(model.turns).toHaveLength(2);
});

const LOSSES = {
  'our program deleted': (box) => rmSync(box.launcher),
  'our program cut short': (box) => {
    // It is a link to the binary that all tests share.
    rmSync(box.launcher);
    writeFileSync(box.launcher, '\x7fELF\0', { mode: 0o700 });
  },
  'the data dir deleted': (box) => rmSync(box.dataDir, { recursive: true }),
};

for (const [loss, lose] of Object.entries(LOSSES)) {
  codex.test(`codex: with ${loss} it fails at once, and the way out that it prints works`, async () => {
    const { box, run, model } = await stage('codex');
    lose(box);
    const wayOut =
      /toolkit's proxy cannot start.* in (\S+), set (\S+) back to (\S+) and delete each table that starts with (\S+); in (\S+), delete the lines that end with (# toolkit's proxy)/;
    const [, config, key, url, table, env, mark] = wayOut.exec(await run());
    expect(model.turns).toEqual([]);
    const tables = readFileSync(config, 'utf8').split(/^(?=\[)/m);
    const kept = tables.filter((text) => !text.startsWith(table)).join('');
    writeFileSync(config, kept.replace(new RegExp(`^${key} = .*`, 'm'), `${key} = "${url}"`));
    const lines = readFileSync(env, 'utf8').split('\n');
    writeFileSync(env, lines.filter((line) => !line.endsWith(mark)).join('\n'));
    expect(await run()).toContain('Done.');
  });

  claude.test(`claude: with ${loss} the prompt is held, with the way out`, async () => {
    const { box, run, model } = await stage('claude');
    lose(box);
    expect(await run()).toContain(`set env.ANTHROPIC_BASE_URL back to ${model.url} `);
  });
}

opencode.test('opencode: with our program deleted it goes direct', async () => {
  const { box, run, relayed } = await stage('opencode');
  rmSync(box.launcher);
  expect([await run(), await relayed()]).toEqual([expect.stringContaining('Done.'), 0]);
});

opencode.test(
  'opencode: with our program cut short it names a file, and goes direct once that is deleted',
  async () => {
    const { box, run } = await stage('opencode');
    LOSSES['our program cut short'](box);
    rmSync(/toolkit's proxy did not answer.* or delete (\S+)\.\)/.exec(await run())[1]);
    expect(await run()).toContain('Done.');
  },
);

codex.test('codex: the server that names the way out is silent while all is well, and leaves no byte', async () => {
  const { box, run, model } = await stage('codex');
  expect(await run()).not.toMatch(/guard|way out/);
  expect(model.turns).toHaveLength(1);
  await box.toolkit(['plugin', 'remove', 'proxy', '--yes']);
  expect(box.read('.codex/config.toml')).toBe(`openai_base_url = "${model.url}/v1"\n`);
});

opencode.test('opencode: an open session outlives a removal', async () => {
  const staged = await stage('opencode', [() => opencodeBash(`${staged.box.launcher} plugin remove proxy --yes`)]);
  expect(await staged.run()).toContain('Done.');
  expect(staged.model.turns[1].results[0].text).toContain('Removed proxy');
});

codex.test('codex: it goes direct while neither a hook nor our server could start the daemon', async () => {
  const { box, run, model, proxyState } = await stage('codex');
  const setServer = (from, to) => box.write('.codex/config.toml', box.read('.codex/config.toml').replace(from, to));
  setServer('args = ["mcp"]', 'args = ["mcp"]\nenabled = false');
  await box.toolkit(['daemon', 'start']);
  expect(proxyState().routes[0].paused).toContain('nothing could start the daemon');
  expect(box.read('.codex/config.toml')).toContain(model.url);
  expect(await run()).toContain('Done.');
  setServer('enabled = false', '');
  await box.toolkit(['daemon', 'start']);
  expect(box.read('.codex/config.toml')).toContain(proxyState().token);
});

async function corporateProxy() {
  const { server, url, close } = await listen((_request, response) => response.writeHead(403).end());
  server.on('connect', (_request, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  onTestFinished(close);
  return { HTTPS_PROXY: url, HTTP_PROXY: url };
}

for (const name of ['codex', 'opencode']) {
  HOSTS[name].host.test(`${name}: a corporate proxy that came after the install does not get in the way`, async () => {
    const { run, relayed } = await stage(name);
    expect([await run({ env: await corporateProxy() }), await relayed()]).toEqual([
      expect.stringContaining('Done.'),
      1,
    ]);
  });
}

claude.test('claude: a corporate proxy that came after the install is named, with the way out', async () => {
  const { run } = await stage('claude');
  expect(await run({ env: await corporateProxy() })).toMatch(/toolkit: .*HTTPS_PROXY.*toolkit plugin install proxy/);
});

claude.test('claude: server-managed settings that come after the install take it off the proxy', async () => {
  const { box, run, model, claudeUrl, proxyState, relayed } = await stage('claude');
  const ours = claudeUrl();
  const cache = box.write('.claude/remote-settings.json', { permissions: { deny: ['Bash(curl:*)'] } });
  await run();
  expect([claudeUrl(), await relayed()]).toEqual([model.url, 0]);
  expect(await box.status('proxy')).toMatchObject({
    state: 'inert',
    reason: expect.stringContaining('server-managed'),
  });
  rmSync(cache);
  await run();
  expect([claudeUrl(), proxyState().routes[0].paused]).toEqual([ours, undefined]);
});
