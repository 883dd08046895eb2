import { join } from 'node:path';
import { type Manager, SUPERVISED } from './manager.ts';

/** systemd expands `%` in a command's path, and takes C escapes inside quotes. */
function quoted(path: string): string {
  return JSON.stringify(path).replaceAll('%', '%%');
}

export const systemd: Manager = {
  async isAvailable({ run, homeDir }) {
    const environment = await run('systemctl', '--user', 'show-environment').catch(() => '');
    return environment.split('\n').includes(`HOME=${homeDir}`);
  },
  fileFor: ({ name }, { env, homeDir }) =>
    join(env.XDG_CONFIG_HOME || join(homeDir, '.config'), 'systemd', 'user', `${name}.service`),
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
