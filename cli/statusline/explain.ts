import { statusLinePlaces } from '../../engines/install/plan/status-line.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { createContext } from '../context.ts';
import { wrap } from '../views/text.ts';

/** For a person who runs `statusline` with no payload: whether it is on, and how to change that. */
export async function explainStatusLine(): Promise<void> {
  const { home, env, project, command } = createContext();
  for (const { placement, setup } of await statusLinePlaces(env)) {
    const isOn = setup.runs(placement.paths, home.launcher);
    const lines = [
      `The status line is ${isOn ? 'on' : 'off'} in ${hostNamed(placement.host).title}, which runs this command with the session's figures on stdin.`,
      ...(isOn ? setup.obstacles(placement.paths, project) : []),
    ];
    const next = isOn ? `To remove it: ${command('statusline remove')}` : `To add it: ${command('statusline install')}`;
    console.log([...lines.flatMap((line) => wrap(line)), next].join('\n'));
  }
}
