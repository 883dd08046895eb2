// Which built-in tools stay out of the starting prompt. Transcripts are read once a day, apart from any request.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { listBelow, readIfPresent } from '../../core/system/files/read.ts';
import { replaceFile } from '../../core/system/files/replace.ts';
import type { Env, Home } from '../../core/system/home.ts';
import { DAY_MS } from '../../core/time.ts';
import type { TranscriptReader } from '../../core/transcripts/reader.ts';
import type { Host } from '../../hosts/host.ts';
import { hosts } from '../../hosts/registry.ts';

/** A tool is rare if fewer sessions than this share call it. */
const RARE_SHARE = 0.1;
/** With fewer, a tool that most people use may be missing by chance. */
const ENOUGH_SESSIONS = 20;
/** The latest transcripts are read, and of each its end, since the process that reads them also answers hooks. */
const READ = { files: 200, bytesOfEach: 4 * 2 ** 20, bytes: 100 * 2 ** 20 };

const fileName = (host: string): string => `deferred-${host}.txt`;

/** As it was last chosen from this user's history. Until then, the tools that are rare everywhere. */
export function deferredTools(home: Home, host: string): readonly string[] {
  const { rare = [], common = [] } = hosts[host]?.optionalTools ?? {};
  const chosen = readIfPresent(home.folder('packs', 'compact', fileName(host)))
    ?.toString()
    .split('\n');
  return chosen ? [...rare, ...common].filter((tool) => chosen.includes(tool)) : rare;
}

export async function chooseDeferredTools(home: Home, host: string, env: Env): Promise<void> {
  const { optionalTools, transcripts } = hosts[host] ?? {};
  const chosenAt = statSync(home.folder('packs', 'compact', fileName(host)), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (!optionalTools || !transcripts || Math.abs(Date.now() - chosenAt) < DAY_MS) return;
  const chosen = rareAmong(optionalTools, await toolsBySession(await transcripts(), env));
  replaceFile(join(home.ensure('packs', 'compact'), fileName(host)), chosen.join('\n'), { concurrent: true });
}

/** `sessions` has the names of the tools that each session called. */
export function rareAmong(
  { rare, common }: NonNullable<Host['optionalTools']>,
  sessions: readonly ReadonlySet<string>[],
): string[] {
  const candidates = sessions.length >= ENOUGH_SESSIONS ? [...rare, ...common] : rare;
  const uses = (tool: string): number => sessions.filter((called) => called.has(tool)).length;
  return candidates.filter((tool) => uses(tool) < RARE_SHARE * Math.max(1, sessions.length));
}

async function toolsBySession(reader: TranscriptReader, env: Env): Promise<Set<string>[]> {
  const files = reader
    .locate(env)
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => listBelow(folder))
    .filter((entry) => entry.isFile() && entry.name.endsWith('.jsonl'))
    .map(({ parentPath, name }) => ({ path: join(parentPath, name), stat: statSync(join(parentPath, name)) }))
    .sort((a, b) => b.stat.mtimeMs - a.stat.mtimeMs)
    .slice(0, READ.files);
  const sessions = new Map<string, Set<string>>();
  let left = READ.bytes;
  for (const { path, stat } of files) {
    const bytes = Math.min(stat.size, READ.bytesOfEach);
    left -= bytes;
    if (left < 0) break;
    for (const event of reader.read(path, { bookmark: { offset: stat.size - bytes } })) {
      if (event.type !== 'call') continue;
      const { session } = event.thread;
      sessions.set(session, (sessions.get(session) ?? new Set<string>()).add(event.call.name));
    }
    await setImmediate();
  }
  return [...sessions.values()];
}
