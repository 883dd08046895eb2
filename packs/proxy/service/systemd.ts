import { join } from 'node:path';
import { type Manager, SUPERVISED, type System } from './manager.ts';

/** systemd expands `%` in a command's path, and takes C escapes inside quotes. */
function quoted(path: string): string {
  return JSON.stringify(path).replaceAll('%', '%%');
}

/** A variable of the manager's own, which need not be the shell's. One with special characters is printed as `$'...'`. */
async function variable({ run }: System, name: string): Promise<string | undefined> {
  const environment = await run('systemctl', '--user', 'show-environment').catch(() => '');
  const [, escaped, plain] = new RegExp(`^${name}=(?:\\$'(.*)'|(.*))$`, 'm').exec(environment) ?? [];
  return escaped?.replaceAll(/\\(.)/g, '$1') ?? plain;
}

export const systemd: Manager = {
  isAvailable: async (system) => (await variable(system, 'HOME')) === system.homeDir,
  async fileFor({ name }, system) {
    const config = (await variable(system, 'XDG_CONFIG_HOME')) || join(system.homeDir, '.config');
    return join(config, 'systemd', 'user', `${name}.service`);
  },
  definition: ({ launcher }) => `[Unit]
Description=toolkit proxy

[Service]
ExecStart=${quoted(launcher)} ${SUPERVISED.join(' ')}
Restart=on-failure
RestartSec=1
TimeoutStopSec=15

[Install]
WantedBy=default.target
`,
  async enable({ name }, { run }) {
    await run('systemctl', '--user', 'daemon-reload');
    await run('systemctl', '--user', 'enable', '--now', `${name}.service`);
  },
  async disable({ name }, { run }) {
    await run('systemctl', '--user', 'disable', `${name}.service`);
  },
};
