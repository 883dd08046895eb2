import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { ToolkitError } from '../../../core/errors.ts';
import type { Env } from '../../../core/system/home.ts';
import { hasEnding, isCompressed, JSON_LINES, unpacked } from '../../../core/transcripts/compressed.ts';
import { bytesAt, linesOf } from '../../../core/transcripts/lines.ts';
import type { TranscriptReader } from '../../../core/transcripts/reader.ts';
import { transcriptReaders } from '../../../hosts/transcripts.ts';
import { exportReader } from './export.ts';
import { Skips } from './skips.ts';

export interface SourceFile {
  path: string;
  size: number;
  modified: number;
  /** For a folder that is read as one: the reader whose store it is. */
  storeOf?: string;
}

const HEAD_BYTES = 4096;
const LINES_TO_TRY = 200;
/** Most JSON files in a folder are no transcripts, but older Codex and Gemini CLI named theirs like this. */
const TRANSCRIPT_NAME = /^(?:rollout|session)-\d/i;
const NEVER_ABOVE_TRANSCRIPTS = new Set(['node_modules', '.git']);

/** The files that a command reports on: those under `--path`, else those in the hosts' own folders. */
export class Sources {
  /** Where it looked. */
  readonly roots: string[];
  readonly isDefault: boolean;
  readonly files: SourceFile[] = [];
  readonly skips = new Skips();
  readonly readers: ReadonlyMap<string, TranscriptReader>;
  private readonly visited = new Set<string>();
  private readonly endings: string[];

  static async find(env: Env, paths: readonly string[] = []): Promise<Sources> {
    const missing = paths.find((path) => !existsSync(path));
    if (missing !== undefined) {
      throw new ToolkitError(`${resolve(missing)} does not exist, or cannot be reached.`, {
        next: 'Give --path a transcript, or a folder above some.',
      });
    }
    const readers = new Map([['export', exportReader]]);
    for (const [host, load] of Object.entries(transcriptReaders)) readers.set(host, await load());
    return new Sources(readers, paths, env);
  }

  private constructor(readers: Map<string, TranscriptReader>, paths: readonly string[], env: Env) {
    this.readers = readers;
    this.endings = [...readers.values()].flatMap(({ endings }) => endings);
    this.isDefault = paths.length === 0;
    const roots = this.isDefault ? [...readers.values()].flatMap((reader) => reader.locate(env)) : paths;
    this.roots = roots.map((root) => resolve(root));
    for (const root of this.roots) if (existsSync(root)) this.visit(root, { named: true, linked: true });
  }

  covers(path: string): boolean {
    return this.roots.some((root) => path === root || path.startsWith(root.endsWith(sep) ? root : root + sep));
  }

  /** The name of the reader whose format the file is in. Its content decides, never its place. */
  formatOf({ path, size, storeOf }: SourceFile): string | undefined {
    if (storeOf) return storeOf;
    const isNamed = this.roots.includes(path);
    const candidates = [...this.readers].filter(([, { endings }]) => isNamed || hasEnding(path, endings));
    const recognise = (head: string): string | undefined =>
      candidates.find(([, reader]) => reader.recognises(head))?.[0];
    const format = recognise(headOfFile(path));
    const isLikely = isNamed || TRANSCRIPT_NAME.test(basename(path)) || hasEnding(path, JSON_LINES);
    if (format || size === 0 || !isLikely) return format;
    // Damaged or unknown rows may come first.
    let tried = 0;
    for (const { bytes } of linesOf(path)) {
      const late = bytes && recognise(bytes.toString('utf8', 0, 2 ** 20));
      if (late) return late;
      if (++tried === LINES_TO_TRY) break;
    }
    this.skips.add(path, 'not a transcript of a known host');
    return undefined;
  }

  private visit(path: string, { named = false, linked = false }): void {
    try {
      const stat = statSync(path);
      const isWanted = stat.isFile() && (named || this.isCandidate(path));
      if (!isWanted && !stat.isDirectory()) {
        if (named || this.isCandidate(path)) this.skips.add(path, 'not a regular file');
        return;
      }
      const identity = linked || stat.isDirectory() ? realpathSync.native(path) : path;
      if (this.visited.has(identity)) {
        if (!named && stat.isDirectory()) this.skips.add(path, 'a link to a folder that was already read');
        return;
      }
      this.visited.add(identity);
      if (isWanted) this.files.push({ path, size: stat.size, modified: stat.mtimeMs });
      else this.enter(path);
    } catch (error) {
      this.skips.addError(path, error);
    }
  }

  private enter(folder: string): void {
    const [host] = [...this.readers].find(([, reader]) => reader.isStore?.(folder)) ?? [];
    if (host) {
      this.files.push(storeAt(folder, host));
      return;
    }
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const entry of entries) {
      if (NEVER_ABOVE_TRANSCRIPTS.has(entry.name) || (entry.isFile() && !this.isCandidate(entry.name))) continue;
      this.visit(join(folder, entry.name), { linked: entry.isSymbolicLink() });
    }
  }

  private isCandidate(name: string): boolean {
    return hasEnding(name, this.endings);
  }
}

function headOfFile(path: string): string {
  return (isCompressed(path) ? unpacked(path).subarray(0, HEAD_BYTES) : bytesAt(path, 0, HEAD_BYTES)).toString();
}

/** Its files' sizes and times change whenever a store does. */
function storeAt(path: string, host: string): SourceFile {
  const store = { path, size: 0, modified: 0, storeOf: host };
  for (const name of readdirSync(path, { recursive: true, encoding: 'utf8' })) {
    const stat = statSync(join(path, name), { throwIfNoEntry: false });
    store.size += stat?.isFile() ? stat.size : 0;
    store.modified = Math.max(store.modified, stat?.mtimeMs ?? 0);
  }
  return store;
}
