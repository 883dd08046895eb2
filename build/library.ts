// Builds `dist/lib`, which `exports` in package.json names: ES modules for Node 20 and later, and their types.
import { readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, type Metafile, type Plugin } from 'esbuild';
import { narrowDoors } from './doors.ts';
import { writeInto } from './files.ts';
import { writeTypes } from './library-types.ts';
import { DIST, ROOT } from './project.ts';
import { vendoredFiles } from './vendored.ts';

/** A bundled CommonJS package still calls `require` for Node's own modules. */
const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);\n";

/** Node 20 has no `Set.prototype.union`, which execa calls once, as it loads. */
const execaOnNode20: Plugin = {
  name: 'execa-on-node-20',
  setup: ({ onLoad }) =>
    onLoad({ filter: /execa.lib.arguments.encoding-option\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(/(\w+)\.union\((\w+)\)/, 'new Set([...$1, ...$2])'),
    })),
};

/** The source of each entry in `exports`. */
function entries(): string[] {
  const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as {
    exports: Record<string, { default?: string }>;
  };
  return Object.values(exports).flatMap((entry) => (entry.default ? `lib/${basename(entry.default, '.js')}.ts` : []));
}

/** Entries share chunks, so a class is the same class by whichever it came. It is not minified, for the sake of stacks. */
export async function writeLibrary(dir: string = join(DIST, 'lib')): Promise<Metafile> {
  rmSync(dir, { recursive: true, force: true });
  const [{ outputFiles, metafile }] = await Promise.all([
    build({
      absWorkingDir: ROOT,
      entryPoints: entries(),
      bundle: true,
      splitting: true,
      format: 'esm',
      platform: 'node',
      target: 'node20',
      mainFields: ['module', 'main'],
      inject: ['./build/library-shims.js'],
      plugins: [execaOnNode20, narrowDoors],
      preserveSymlinks: true,
      outdir: 'dist/lib',
      metafile: true,
      write: false,
      logLevel: 'error',
    }),
    writeTypes(join(dir, 'types'), entries()),
  ]);
  for (const { path, text } of outputFiles)
    writeInto(dir, basename(path), text.includes('var __require =') ? REQUIRE + text : text);
  for (const { path, source } of vendoredFiles('graph')) writeInto(dir, path, readFileSync(source));
  return metafile;
}
