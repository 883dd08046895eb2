import { messageOf } from '../../../core/errors.ts';
import { isPresent } from '../../../core/installation/presence.ts';
import type { EventOf } from '../../../core/kernel/events.ts';
import type { Decision } from '../../../core/kernel/feature.ts';
import type { Home } from '../../../core/system/home.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import { installedIn } from '../installed.ts';
import { Records } from '../records/records.ts';
import { limitVariablesIn } from '../records/session-limits.ts';
import { needsReview } from '../routes/pause.ts';
import { readSpendRules } from '../spend/rules.ts';
import { ensureDaemon, repairRoutes } from './control.ts';
import { obstacleFor } from './obstacle.ts';
import { daemonRole } from './protocol.ts';

/** With two checks of the port, these fit in dispatch's deadline. Past that, the prompt would be sent unchecked. */
const START_MS = 4000;
const MOVE_MS = 4000;

type Event = EventOf<'session-start' | 'prompt'>;

interface Remembered {
  startedOn: number;
  warning?: string;
  /** Why the daemon could not be told. */
  fault?: string;
}

/** At each start and each prompt: is the daemon up, is it ours, and is it where this session sends its requests? */
export async function checkDaemon(home: Home, event: Event): Promise<Decision | undefined> {
  const installed = installedIn(home);
  const { host } = event.origin;
  const routes = installed?.proxy.routes.filter((route) => route.host === host) ?? [];
  if (!installed || routes.length === 0 || installed.proxy.bypassed) return undefined;
  const { port } = installed.proxy;
  const { title, routing } = hostNamed(host);
  const follows = (await routing?.())?.followsChanges ?? false;
  const hold = (reason: string, message: string): Decision =>
    event.type === 'prompt'
      ? { action: 'refuse', reason, message: `toolkit: ${message}` }
      : { action: 'continue', reason };
  const isReviewed = await needsReview(home, routes);
  if (isReviewed) await repairRoutes(home, MOVE_MS);
  const obstacle = await obstacleFor(installed.proxy, routes);
  if (obstacle) return hold('cannot be routed', obstacle);

  const { startedOn, warning, fault } = remember(home, event, port, follows);
  if (fault && Object.keys(limitVariablesIn(process.env)).length > 0 && readSpendRules(home, process.env).refuses) {
    return hold('limit unchecked', `this session's spend limit cannot be checked (${fault}). Run "toolkit doctor".`);
  }
  // The review has started the daemon, and used the time that there is.
  if (isReviewed || routes.every(({ paused }) => paused)) return undefined;
  const listener = await ensureDaemon(home, installed, process.env, START_MS);
  // A move costs open sessions a restart, so a daemon that is only slow, as after a sleep, is left where it is.
  const isSlow = listener.is === 'stranger' && listener.silent && isPresent(home, daemonRole(port));
  const moved = listener.is === 'stranger' && !isSlow && (await move(home, port));

  if (isSlow) {
    const advice = 'Send it again, or run "toolkit daemon start" to move the proxy.';
    return hold('no answer', `the proxy did not answer in time, so this prompt was not sent. ${advice}`);
  }
  if (listener.is === 'stranger' && !moved) {
    const advice = 'Run "toolkit daemon start" to move the proxy, or "toolkit off" to go direct.';
    return hold('port taken', `another program has the proxy's port (${port}), so this prompt was not sent. ${advice}`);
  }
  if (moved || startedOn !== port) {
    if (moved && event.type === 'prompt') remember(home, event, installedIn(home)?.proxy.port ?? port, follows);
    const next = follows ? 'Send it again.' : `Restart ${title}, which keeps the address that it started with.`;
    return hold(
      'moved',
      `another program had the proxy's port (${startedOn}), so the proxy moved and this prompt was not sent. ${next}`,
    );
  }
  if (listener.is === 'nobody') {
    const advice = 'Send it again, or run "toolkit off" to go direct.';
    return hold('did not start', `the proxy has not started, so this prompt was not sent. ${advice}`);
  }
  return warning === undefined ? undefined : hold('spend warning', `${warning}\nSend this prompt again to go on.`);
}

/** Tells the daemon the session's project and limits, and returns the port that the session was last known to use. */
function remember(home: Home, event: Event, port: number, follows: boolean): Remembered {
  try {
    using records = new Records(home);
    const { origin } = event;
    const isNewProcess = event.type === 'session-start' && (event.source === 'startup' || event.source === 'resume');
    const startedOn = (isNewProcess ? undefined : records.sessions.find(origin)?.port) ?? port;
    // A host that follows its settings has done so by the time that a held prompt is sent again.
    records.sessions.note(origin, origin.project, follows && event.type === 'prompt' ? port : startedOn, Date.now());
    records.sessionLimits.note(origin, limitVariablesIn(process.env));
    // A subagent's prompt is the agent's own: nobody would read the warning, or send it again.
    const isUsers = event.type === 'prompt' && !origin.agent;
    return { startedOn, warning: isUsers ? records.sessions.takeWarning(origin) : undefined };
  } catch (error) {
    // The daemon edits nothing for a session whose project it does not know. The port has to be checked all the same.
    return { startedOn: port, fault: messageOf(error) };
  }
}

async function move(home: Home, from: number): Promise<boolean> {
  return (await repairRoutes(home, MOVE_MS)) && installedIn(home)?.proxy.port !== from;
}
