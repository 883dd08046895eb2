// A session's environment reaches its hooks, but not the proxy's daemon, nor in every host the MCP server. So a hook
// that finds switches in it leaves them in a file, where they hold for as long as the session can be resumed.
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { Config } from '../config/config.ts';
import { excludedSessions, exclusionsIn } from '../config/switches.ts';
import { messageOf } from '../errors.ts';
import type { Origin } from '../kernel/events.ts';
import type { Exclusions } from '../kernel/exclusions.ts';
import { listIfPresent, readIfPresent } from '../system/files/read.ts';
import { replaceFile } from '../system/files/replace.ts';
import type { Env, Home } from '../system/home.ts';
import { validateJson } from '../text/validate.ts';
import { isForkOf } from '../transcripts/forks.ts';

type Session = Pick<Origin, 'host' | 'session' | 'transcript'>;

const FOLDER = 'excluded-sessions';
const ExclusionsSchema = v.object({
  all: v.optional(v.string()),
  entries: v.array(v.string()),
  /** By this, a fork of the session is known. */
  transcript: v.optional(v.string()),
});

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

function remembered(home: Home, name: string): v.InferOutput<typeof ExclusionsSchema> {
  const path = home.folder('data', FOLDER, name);
  const bytes = readIfPresent(path);
  return bytes ? validateJson(ExclusionsSchema, bytes.toString(), path) : { entries: [] };
}

function remember(home: Home, session: Session, own: Exclusions): void {
  if (session.session === '' || (!own.all && own.entries.length === 0)) return;
  const before = remembered(home, nameOf(session));
  const after = { ...merged(before, own), transcript: before.transcript ?? session.transcript };
  if (isDeepStrictEqual([after.all, after.entries, after.transcript], [before.all, before.entries, before.transcript]))
    return;
  replaceFile(join(home.ensure('data', FOLDER), nameOf(session)), JSON.stringify(after), { concurrent: true });
}

/** Writes nothing for a session whose environment has no switch. */
export function rememberExclusions(home: Home, env: Env, session: Session): void {
  remember(home, session, inEnvironment(env, session.session));
}

/** A fork has a new id and its parent's history, so it gets its parent's switches. It reads no transcript unless some session has one. */
export function inheritExclusions(home: Home, config: Config, session: Session, firstCall?: string): void {
  const { transcript } = session;
  if (!transcript) return;
  for (const id of config.get(excludedSessions)) {
    // Claude Code names a transcript by its session's id.
    if (
      id !== session.session &&
      isForkOf({ transcript, firstCall }, { id, transcript: join(dirname(transcript), `${id}.jsonl`) })
    )
      remember(home, session, { all: `it is a fork of ${id}, which ${excludedSessions.key} holds`, entries: [] });
  }
  for (const name of listIfPresent(home.folder('data', FOLDER))) {
    if (name === nameOf(session) || !name.startsWith(`${session.host}-`) || !name.endsWith('.json')) continue;
    const parent = remembered(home, name);
    const id = name.slice(session.host.length + 1, -'.json'.length);
    if (isForkOf({ transcript, firstCall }, { id, transcript: parent.transcript })) remember(home, session, parent);
  }
}

/** All that holds for a session: the settings, this process's environment, and what the session's hooks found in theirs. */
export function exclusionsOf(home: Home, config: Config, env: Env, session: Session): Exclusions {
  const own = [exclusionsIn(config, session.session), inEnvironment(env, session.session)];
  return [...own, remembered(home, nameOf(session))].reduce(merged);
}
