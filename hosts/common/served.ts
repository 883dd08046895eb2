import { serverRole } from '../../core/installation/activity.ts';
import { isPresent } from '../../core/installation/presence.ts';
import { type Env, Home } from '../../core/system/home.ts';

/** A command hook runs whether or not the host has connected our server. */
export function isServed(env: Env, host: string, project: string): boolean {
  return isPresent(Home.locate(env), serverRole(host, project));
}
