// Part of the binary's entry. V8's compiled code cannot be cross-built, so hooks keep it on the user's machine.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Script } from 'node:vm';

type Spans = Record<string, [start: number, end: number]>;

/** V8 trusts these bytes, and a checksum would cost a hook more than reading the file's second, equal half. */
function read(file: string): Map<string, Buffer> {
  try {
    const bytes = readFileSync(file);
    const half = bytes.subarray(0, bytes.length / 2);
    if (!half.equals(bytes.subarray(half.length))) return new Map();
    const body = half.subarray(half.indexOf('\n') + 1);
    const spans = JSON.parse(half.toString('utf8', 0, half.length - body.length)) as Spans;
    return new Map(Object.entries(spans).map(([name, span]) => [name, body.subarray(...span)]));
  } catch {
    return new Map();
  }
}

function write(file: string, code: ReadonlyMap<string, Buffer>): void {
  const spans: Spans = {};
  let end = 0;
  for (const [name, { length }] of code) {
    spans[name] = [end, end + length];
    end += length;
  }
  const half = [Buffer.from(`${JSON.stringify(spans)}\n`), ...code.values()];
  const draft = `${file}.${process.pid}`;
  try {
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), { mode: 0o700 });
    writeFileSync(draft, Buffer.concat([...half, ...half]), { mode: 0o600 });
    renameSync(draft, file);
  } catch {
    rmSync(draft, { force: true });
  }
}

export interface CodeCache {
  get(name: string): Buffer | undefined;
  note(name: string, script: Script): void;
}

/** The cache of one entry, for a binary that is installed in a data dir. It is renewed at exit if it fell short. */
export function openCodeCache(entry: string, build: string): CodeCache | undefined {
  const home = dirname(dirname(process.execPath));
  if (!existsSync(join(home, '.toolkit-home'))) return undefined;
  const file = join(home, 'cache', `code-${build}-${entry}`);
  const code = read(file);
  const scripts = new Map<string, Script>();
  process.once('exit', () => {
    if ([...scripts.values()].every((script) => script.cachedDataRejected === false)) return;
    // By now the functions that ran are compiled, and go into the cache too.
    for (const [name, script] of scripts) code.set(name, script.createCachedData());
    write(file, code);
  });
  return { get: (name) => code.get(name), note: (name, script) => scripts.set(name, script) };
}
