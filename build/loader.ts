// The binary's entry. Parsing the whole program would cost each hook over 100 ms, so chunks are compiled on demand.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getRawAsset, isSea } from 'node:sea';
import { Script } from 'node:vm';
import { openCodeCache } from './code-cache.ts';

const WRAPPER = '(function(module,exports,require,__dirname,__filename,DIST_DIR){';
const modules = new Map<string, { exports: unknown }>();

function sourceOf(name: string): string {
  return isSea()
    ? Buffer.from(getRawAsset(name) as ArrayBuffer).toString()
    : readFileSync(join(__dirname, 'app', name), 'utf8');
}

// Only a command hook and the status line start often enough to need it. A mod's process starts once for a session.
const [entry = '', ...rest] = process.argv.slice(2);
const cache =
  isSea() && ((entry === 'hook' && !rest.includes('--mod')) || (entry === 'statusline' && rest.length === 0))
    ? openCodeCache(entry, JSON.parse(sourceOf('stamp.json')).build)
    : undefined;

function load(specifier: string): unknown {
  if (!specifier.startsWith('./')) {
    // Nothing is ever loaded from a node_modules folder that happens to be near.
    const builtin = process.getBuiltinModule(specifier);
    if (builtin) return builtin;
    throw Object.assign(new Error(`Cannot find module '${specifier}'`), { code: 'MODULE_NOT_FOUND' });
  }
  const name = specifier.slice(2);
  let module = modules.get(name);
  if (!module) {
    module = { exports: {} };
    modules.set(name, module);
    const script = new Script(`${WRAPPER}${sourceOf(name)}\n})`, {
      filename: `toolkit:${name}`,
      cachedData: cache?.get(name),
    });
    cache?.note(name, script);
    script.runInThisContext()(module, module.exports, load, __dirname, __filename, __dirname);
  }
  return module.exports;
}

load('./main.js');
