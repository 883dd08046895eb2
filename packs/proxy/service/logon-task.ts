import { join } from 'node:path';
import { type Manager, xml } from './manager.ts';

/** A task's default is below normal, for the processor and the disk, and the daemon would inherit that. */
const NORMAL_PRIORITY = 4;

/** A task would show its program's console for as long as that runs, so this one starts the daemon and ends. */
export const logonTask: Manager = {
  isAvailable: async ({ user, homeDir }) => user?.homedir.toLowerCase() === homeDir.toLowerCase(),
  fileFor: ({ name, dataDir }) => join(dataDir, `${name}.xml`),
  definition({ launcher }, { env, user }) {
    // A trigger for one named user needs no administrator.
    const account = xml([env.USERDOMAIN, user?.username].filter(Boolean).join('\\'));
    const task = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>${account}</UserId></LogonTrigger></Triggers>
  <Principals><Principal><UserId>${account}</UserId><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>${NORMAL_PRIORITY}</Priority>
  </Settings>
  <Actions><Exec><Command>"${xml(launcher)}"</Command><Arguments>daemon start</Arguments></Exec></Actions>
</Task>
`;
    return Buffer.from(`\uFEFF${task}`, 'utf16le');
  },
  async enable({ name, file }, { run }) {
    await run('schtasks', '/Create', '/TN', name, '/XML', file, '/F');
  },
  async disable({ name }, { run }) {
    await run('schtasks', '/Delete', '/TN', name, '/F');
  },
};
