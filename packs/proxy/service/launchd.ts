import { join } from 'node:path';
import { type Manager, SUPERVISED, xml } from './manager.ts';

export const launchd: Manager = {
  isAvailable: async ({ user, homeDir }) => user?.homedir === homeDir,
  fileFor: ({ name }, { homeDir }) => join(homeDir, 'Library', 'LaunchAgents', `${name}.plist`),
  definition: ({ name, launcher }) => `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>${name}</string>
  <key>ProgramArguments</key>
  <array>${[launcher, ...SUPERVISED].map((word) => `<string>${xml(word)}</string>`).join('')}</array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>2</integer>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`,
  async enable({ name, file }, { run, user }) {
    const domain = `gui/${user?.uid}`;
    // The first starts a service that is loaded, and fails for one that is not.
    await run('launchctl', 'kickstart', `${domain}/${name}`).catch(() => run('launchctl', 'bootstrap', domain, file));
  },
  async disable({ name }, { run, user }) {
    await run('launchctl', 'bootout', `gui/${user?.uid}/${name}`);
  },
};
