import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';

const DOOR = /packs[/\\][^/\\]+[/\\]index\.ts$/;
const STATIC = /(?:import|export) (?:\{(?<names>[^{}]*)\}|\* as \w+) from '(?<from>[^']+)'/g;
const DYNAMIC = /(?:\{(?<names>[^{}]*)\} =\s+await )?import\(\s*'(?<from>[^']+)'\s*\)(?:\)\.(?<member>\w+))?/g;

const wordsOf = (text: string): string[] => text.match(/\w+/g) ?? [];

/** The names that `source` imports from `path`, or none if it takes the module whole anywhere. */
function namesTaken(source: string, path: string, isDynamic: boolean): string[] {
  const lists = [...source.matchAll(isDynamic ? DYNAMIC : STATIC)]
    .filter(({ groups }) => groups?.from === path)
    .map(({ groups }) => groups?.member ?? groups?.names);
  return lists.includes(undefined) ? [] : wordsOf(lists.join()).filter((word) => word !== 'type' && word !== 'as');
}

/**
 * esbuild loads all that a file re-exports along with it, so a hook would load each pack whole through its `index.ts`.
 * Here each importer gets its own copy of that file, with just the statements that export the names which it takes.
 */
export const narrowDoors: Plugin = {
  name: 'narrow-doors',
  setup(bundler) {
    bundler.onResolve({ filter: /\/index\.ts$/ }, ({ path, resolveDir, importer, kind }) => {
      const door = join(resolveDir, path);
      const names = DOOR.test(door) ? namesTaken(readFileSync(importer, 'utf8'), path, kind === 'dynamic-import') : [];
      return names.length > 0 ? { path: door, suffix: `?${names}` } : undefined;
    });
    bundler.onLoad({ filter: DOOR }, ({ path, suffix }) => {
      if (!suffix) return undefined;
      const wanted = wordsOf(suffix);
      const statements = readFileSync(path, 'utf8').matchAll(/^export ([^;]+) from '[^']+';/gm);
      const kept = [...statements].filter(([, list = '']) => wordsOf(list).some((name) => wanted.includes(name)));
      return { contents: kept.map(([statement]) => statement).join('\n'), loader: 'ts' };
    });
  },
};
