import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Manifest, ManifestSchema } from '../core/installation/manifest.ts';
import { validateJson } from '../core/validate.ts';
import { packLoaders } from '../packs/registry.ts';
import { writeArchive } from './archive.ts';
import { filesBelow } from './files.ts';
import { packageJson, ROOT } from './project.ts';

/** Writes each compiled-in pack's archive (its manifest and `data/`), and returns the manifests as released. */
export function archivePacks(outDir: string, version: string): Manifest[] {
  mkdirSync(outDir, { recursive: true });
  return Object.keys(packLoaders).map((name) => {
    const dir = join(ROOT, 'packs', name);
    const path = join(dir, 'plugin.json');
    const written = validateJson(ManifestSchema, readFileSync(path, 'utf8'), path);
    if (written.version !== packageJson.version) {
      throw new Error(
        `${path} has version ${written.version}, but our packs share the toolkit's: ${packageJson.version}.`,
      );
    }
    const manifest = version === written.version ? written : { ...written, version, runtime: `^${version}` };
    const data = existsSync(join(dir, 'data')) ? filesBelow(join(dir, 'data')).map((file) => `data/${file}`) : [];
    const artifact = writeArchive(outDir, `pack-${name}-${version}.tar.gz`, [
      { path: 'plugin.json', content: Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`) },
      ...data.map((file) => ({ path: file, content: readFileSync(join(dir, file)) })),
    ]);
    return { ...manifest, artifacts: [artifact] };
  });
}
