import { readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { execa } from 'execa';
import { writeInto } from './files.ts';
import { ROOT } from './project.ts';

const IMPORTED = /(?<=\b(?:from |import\(|import ))(['"])([^'"\n]+)\1/g;

/** So that they hold with no types of Node's or of the DOM's. Where those are present, the two merge. */
const PREAMBLE = '/// <reference lib="es2022" />\n/// <reference lib="esnext.disposable" />\n';
const GLOBALS = 'declare global {\n    interface AbortSignal {}\n}\n';

/** Writes the declarations that the entries reach. They may name no other package, since the importer has none. */
export async function writeTypes(dir: string, entries: readonly string[]): Promise<void> {
  const emitted = join(dir, '..', 'all-types');
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  await execa(process.execPath, [tsc, '--project', 'tsconfig.library.json', '--outDir', emitted], { cwd: ROOT });
  const reached = new Set(entries);
  for (const source of reached) {
    const file = source.replace(/\.ts$/, '.d.ts');
    const text = readFileSync(join(emitted, file), 'utf8').replaceAll(IMPORTED, (_, _quote, path: string) => {
      if (path === 'valibot') return `'${posix.relative(posix.dirname(source), 'vendor/valibot.js')}'`;
      if (!path.startsWith('.'))
        throw new Error(`The library's types reach ${source}, which needs "${path}". Mark what leads there @internal.`);
      reached.add(posix.join(posix.dirname(source), path));
      return `'${path.replace(/\.ts$/, '.js')}'`;
    });
    writeInto(dir, file, entries.includes(source) ? PREAMBLE + text + GLOBALS : text);
  }
  writeInto(dir, 'vendor/valibot.d.ts', valibotTypes());
  rmSync(emitted, { recursive: true });
}

/** The receipts' types are inferred from their schemas. Unchecked, since parts that we do not use name the DOM's types. */
function valibotTypes(): string {
  const read = (file: string): string => readFileSync(join(ROOT, 'node_modules/valibot', file), 'utf8');
  return `// @ts-nocheck\n/*\n${read('LICENSE.md')}*/\n${read('dist/index.d.mts')}`;
}
