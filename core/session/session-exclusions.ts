// A session's environment reaches its hooks, but not the proxy's daemon, nor in every host the MCP server. So a hook
// that finds switches in it leaves them in a file, where they hold for as long as the session can be resumed.
import { join } from 'node:path';
import * as v from 'valibot';
import { Config } from '../config/config.ts';
import { exclusionsIn } from '../config/switches.ts';
import { messageOf } from '../errors.ts';
import type { Origin } from '../kernel/events.ts';
import type { Exclusions } from '../kernel/exclusions.ts';
import { readIfPresent } from '../system/files/read.ts';
import { replaceFile } from '../system/files/replace.ts';
import type { Env, Home } from '../system/home.ts';
import { validateJson } from '../text/validate.ts';

type Session = Pick<Origin, 'host' | 'session'>;

const FOLDER = 'excluded-sessions';
const ExclusionsSchema = v.object({ all: v.optional(v.string()), entries: v.array(v.string()) });

function nameOf({ host, session }: Session): string {
  return `${host}-${session.replace(/[^\w-]/g, '_').slice(-150)}.json`;
}

function merged(a: Exclusions, b: Exclusions): Exclusions {
  return { all: a.all ?? b.all, entries: [...new Set([...a.entries, ...b.entries])] };
}

function inEnvironment(env: Env, session: string): Exclusions {
  if (env.TOOLKIT_RAW === '1') return { all: 'TOOLKIT_RAW is set for this session', entries: [] };
  try {
    return exclusionsIn(new Config([], env), session);
  } catch (error) {
    return { all: messageOf(error), entries: [] };
  }
}

function remembered(home: Home, session: Session): Exclusions {
  const path = home.folder('data', FOLDER, nameOf(session));
  const bytes = readIfPresent(path);
  return bytes ? validateJson(ExclusionsSchema, bytes.toString(), path) : { entries: [] };
}

/** Writes nothing for a session whose environment has no switch. */
export function rememberExclusions(home: Home, env: Env, session: Session): void {
  const own = inEnvironment(env, session.session);
  if (session.session === '' || (!own.all && own.entries.length === 0)) return;
  const before = remembered(home, session);
  const after = merged(before, own);
  if (after.all === before.all && after.entries.length === before.entries.length) return;
  replaceFile(join(home.ensure('data', FOLDER), nameOf(session)), JSON.stringify(after), { concurrent: true });
}

/** All that holds for a session: the settings, this process's environment, and what the session's hooks found in theirs. */
export function exclusionsOf(home: Home, config: Config, env: Env, session: Session): Exclusions {
  const own = [exclusionsIn(config, session.session), inEnvironment(env, session.session)];
  return [...own, remembered(home, session)].reduce(merged);
}
