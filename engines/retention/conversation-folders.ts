import { basename, dirname, join, sep } from 'node:path';
import type { Store } from '../../core/store/store.ts';
import type { Env } from '../../core/system/home.ts';
import { transcriptReaders } from '../../hosts/transcripts.ts';

export interface HostPath {
  host: string;
  path: string;
}

/**
 * Where hosts keep conversations. A variable can move a host's folder, and the process that sweeps may be another
 * host's and lack it. So the folders that earlier processes saw count too, and those around the files that hooks named.
 */
export async function conversationFolders({ db }: Store, env: Env): Promise<HostPath[]> {
  const folders = db.prepare<[], HostPath>('SELECT host, path FROM conversation_folders').all();
  const named = db.prepare<[string], string>('SELECT DISTINCT path FROM original_conversations WHERE host = ?').pluck();
  for (const [host, load] of Object.entries(transcriptReaders)) {
    const usual = (await load()).locate(env);
    const moved = named.all(host).flatMap((file) => foldersAround(file, usual));
    for (const path of new Set([...usual, ...moved])) folders.push({ host, path });
  }
  return [...new Map(folders.map((folder) => [folder.path, folder])).values()];
}

export function rememberFolders({ db }: Store, folders: readonly HostPath[]): void {
  const known = db.prepare<[], string>('SELECT path FROM conversation_folders').pluck().all();
  for (const folder of folders.filter(({ path }) => !known.includes(path)))
    db.prepare('INSERT OR IGNORE INTO conversation_folders VALUES (@path, @host)').run(folder);
}

/** For `/x/sessions/a.jsonl` and the usual `~/h/sessions` and `~/h/old`, these are `/x/sessions` and `/x/old`. */
function foldersAround(file: string, usual: readonly string[]): string[] {
  const at = Math.max(...usual.map((folder) => file.lastIndexOf(sep + basename(folder) + sep)));
  if (at <= 0) return [];
  const siblings = usual.filter((folder) => dirname(folder) === dirname(usual[0] ?? ''));
  return siblings.map((folder) => join(file.slice(0, at), basename(folder)));
}
