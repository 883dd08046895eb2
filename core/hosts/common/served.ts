import { serverRole } from '../../installation/activity.ts';
import { type Env, Home } from '../../installation/home.ts';
import { isPresent } from '../../installation/presence.ts';
import { PROBE_VARIABLE } from '../../packs/session.ts';

/** A command hook runs whether or not the host has connected our server. `status` brings a server of its own. */
export function isServed(env: Env, host: string, project: string): boolean {
  return env[PROBE_VARIABLE] === '1' || isPresent(Home.locate(env), serverRole(host, project));
}
