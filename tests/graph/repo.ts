import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ROOT } from '../../build/project.ts';
import { Config } from '../../core/config/config.ts';
import { Home } from '../../core/system/home.ts';
import { Graph } from '../../packs/graph/graph.ts';

export const vendored = (file) => join(ROOT, 'node_modules', file);

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** A repository and a data dir, with a serving graph that waits as long as indexing takes. */
export function repoWith(files, options = {}) {
  const scratch = mkdtempSync(join(tmpdir(), 'graph-'));
  const root = join(scratch, 'repo');
  const home = new Home(join(scratch, 'data'));
  const env = {
    CLAUDE_CONFIG_DIR: join(scratch, 'claude'),
    XDG_CONFIG_HOME: join(scratch, 'config'),
    GEMINI_CLI_HOME: join(scratch, 'home'),
    CODEX_HOME: join(scratch, 'home/.codex'),
  };
  mkdirSync(join(root, '.git'), { recursive: true });
  writeFiles(root, files);
  const opened = [];
  const open = (more = {}, folder = root) => {
    const base = { home, project: root, env, config: () => new Config(), vendored, serving: true, waitMs: 120_000 };
    opened.push(new Graph(folder, { ...base, ...options, ...more }));
    return opened.at(-1);
  };
  const dispose = () => {
    for (const graph of opened) graph[Symbol.dispose]();
    rmSync(scratch, { recursive: true, force: true });
  };
  onTestFinished(dispose);
  return { scratch, root, home, open, dispose, graph: open(), write: (more) => writeFiles(root, more) };
}

/** A function of `size` lines in all, whose body has no word of any task. */
export function filler(name, size) {
  const body = Array.from({ length: size - 2 }, (_, n) => `  const q${n} = zz(${n});\n`).join('');
  return `export function ${name}() {\n${body}}\n`;
}
