// The real proxy in this process, with a data dir of its own and a clock that the caller sets.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../build/project.ts';
import { baseUrlOf } from '../../core/installation/proxy.ts';
import { readState, writeState } from '../../core/installation/state.ts';
import { expandTool } from '../../core/session/expand-tool.ts';
import { Home } from '../../core/system/home.ts';
import { ProxyServer } from '../../packs/proxy/daemon/server.ts';
import { freshAddress } from '../../packs/proxy/routes/plan.ts';
import { packLoaders } from '../../packs/registry.ts';

export class Rig {
  logged = [];

  /** Each host gets a route to `upstream`, which has to be a mock on loopback. */
  static async start({ upstream, now = Date.now, packs = ['proxy'], config = '', route = {} }) {
    const rig = new Rig();
    rig.root = mkdtempSync(join(tmpdir(), 'rig-'));
    rig.home = new Home(join(rig.root, 'data'));
    rig.project = join(rig.root, 'project');
    rig.now = now;
    mkdirSync(rig.project);
    rig.home.ensure();
    rig.configure(config);
    const routes = Object.entries({ claude: 'anthropic', codex: 'openai' }).map(([host, provider]) => ({
      ...{ id: host, host, provider, paths: {}, upstream },
      ...route,
    }));
    const record = (name) => {
      const manifest = JSON.parse(readFileSync(join(ROOT, 'packs', name, 'plugin.json'), 'utf8'));
      return {
        phase: 'active',
        placements: routes.map(({ host, paths }) => ({ host, paths })),
        release: { manifest, stored: [] },
      };
    };
    const state = { packs: Object.fromEntries(packs.map((name) => [name, record(name)])), ledger: [] };
    state.packs.proxy.relay = { ...(await freshAddress()), secret: 'made-up', routes, declined: [] };
    writeState(rig.home, state);
    rig.proxyState = readState(rig.home).packs.proxy.relay;
    await rig.listen();
    return rig;
  }

  async listen() {
    this.server = new ProxyServer({
      ...{ home: this.home, loaders: packLoaders, env: {}, now: this.now, proxy: () => this.proxyState },
      log: (line) => this.logged.push(line),
      identity: { version: '0.0.0', build: 'test', supervised: false },
    });
    await this.server.listen();
  }

  url(id = 'claude') {
    return baseUrlOf(this.proxyState, { id });
  }

  get records() {
    return this.server.resources.records;
  }

  get billed() {
    return this.records.db.prepare('SELECT * FROM requests ORDER BY rowid').all();
  }

  configure(toml) {
    writeFileSync(this.home.configFile, toml);
  }

  /** What a session's hook does. */
  announce(session, host = 'claude') {
    this.records.sessions.note({ host, session }, this.project, this.proxyState.port, this.now());
  }

  expand(input) {
    return expandTool.call(input, this.server.resources.sessionIn(this.project).context);
  }

  async stop() {
    this.server.leave('stop');
    await this.server.ended;
  }

  async restart() {
    await this.stop();
    this.proxyState = { ...this.proxyState, ...(await freshAddress()) };
    await this.listen();
  }

  async dispose() {
    await this.stop();
    rmSync(this.root, { recursive: true, force: true });
  }
}
