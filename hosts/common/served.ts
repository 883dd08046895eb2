import { serverRole } from '../../core/installation/activity.ts';
import { isPresent } from '../../core/installation/presence.ts';
import { PROBE_VARIABLE } from '../../core/session/session.ts';
import { type Env, Home } from '../../core/system/home.ts';

/** A command hook runs whether or not the host has connected our server. `status` brings a server of its own. */
export function isServed(env: Env, host: string, project: string): boolean {
  return env[PROBE_VARIABLE] === '1' || isPresent(Home.locate(env), serverRole(host, project));
}
