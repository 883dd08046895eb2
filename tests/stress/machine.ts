import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { baseUrlOf } from '../../core/installation/proxy.ts';
import { readState } from '../../core/installation/state.ts';
import { Home } from '../../core/system/home.ts';
import { stopDaemon } from '../../packs/proxy/daemon/control.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { Provider } from '../proxy/provider/provider.ts';

export const DATABASES = ['data/toolkit.db', 'packs/memory/memory.db', 'packs/proxy/proxy.db'];

/** The real binary, installed with three packs in Claude Code, before a billing mock. */
export class Machine {
  /** What programs are started through, such as the way into a mount namespace. */
  through = [];

  static async start() {
    const machine = new Machine();
    machine.box = Sandbox.create({ keep: true });
    machine.home = new Home(machine.box.dataDir);
    machine.provider = Object.assign(await new Provider().listen(), { binds: false });
    const args = ['plugin', 'install', 'hooks', 'memory', 'proxy', '--yes', '--host', 'claude'];
    const { failed, all } = await machine.box.toolkit(args, { env: { ANTHROPIC_BASE_URL: machine.provider.url } });
    if (failed) throw new Error(all);
    machine.proxyState = readState(machine.home).packs.proxy.relay;
    machine.baseUrl = baseUrlOf(machine.proxyState, machine.proxyState.routes[0]);
    // Its conversations are one short task each, which the default would leave whole.
    machine.box.write('.toolkit/config.toml', 'proxy.archive.age = 3\n');
    return machine;
  }

  commandFor(args) {
    const [command, ...rest] = [...this.through, this.box.launcher, ...args];
    return { command, args: rest };
  }

  toolkit(words, options) {
    const { command, args } = this.commandFor(words);
    return this.box.run(command, args, options);
  }

  open(database) {
    return new Sqlite(join(this.box.dataDir, database), { fileMustExist: true, timeout: 60_000 });
  }

  /** The first column of each row. */
  query(database, sql) {
    const db = this.open(database);
    try {
      return db.prepare(sql).pluck().all();
    } finally {
      db.close();
    }
  }

  stopProxy() {
    return stopDaemon(this.home, this.proxyState, 60_000);
  }

  async dispose() {
    await this.stopProxy();
    this.provider.close();
    this.box.dispose();
  }
}
