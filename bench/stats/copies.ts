import { appendFileSync, globSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Marks the ids that hosts and tools count by, so that every copy is billed anew. */
const ID = /"(?:(?:id|requestId)":"(?:msg|req)_|sessionId":")/g;

/** Copies a Claude Code folder's transcripts until they fill `megabytes`. `place` says which file each goes to. */
export function fill(from, to, megabytes, place = (copy, name) => name.replace(/^projects\//, `$&copy${copy}`)) {
  const names = globSync('projects/**/*.jsonl', { cwd: from }).sort();
  if (names.length === 0) throw new Error(`${from} holds no projects/**/*.jsonl.`);
  let [bytes, path] = [0, ''];
  for (let copy = 0; ; copy++) {
    for (const name of names) {
      if (bytes >= megabytes * 1e6) return { megabytes: bytes / 1e6, last: path };
      const text = readFileSync(join(from, name), 'latin1').replace(ID, `$&c${copy}x`);
      path = join(to, place(copy, name));
      mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, text, 'latin1');
      bytes += text.length;
    }
  }
}
