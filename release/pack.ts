// Releases another person's pack: `npm run release:pack -- DIR --out OUT`, where DIR holds plugin.json and
// one `<target>/<binary>` per target.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writeArchive } from '../build/archive.ts';
import { inScratch } from '../build/files.ts';
import { readPrivateKey } from '../build/keys.ts';
import { parseCommandLine, runScript } from '../build/script.ts';
import { ToolkitError, UsageError } from '../core/errors.ts';
import { ManifestSchema } from '../core/installation/manifest.ts';
import type { ReleaseIndex } from '../core/installation/release-index.ts';
import { publicKeyText } from '../core/installation/signature.ts';
import { executableName, TARGETS } from '../core/system/targets.ts';
import { validateJson } from '../core/text/validate.ts';
import { replaceRelease, sealRelease } from './folder.ts';
import { readIndex, requireNewVersions } from './previous.ts';

const USAGE = 'Usage: npm run release:pack -- DIR --out DIR --key PEM [--key PEM] [--previous DIR]';

async function releasePack(dir: string, out: string, keyFiles: readonly string[]): Promise<ReleaseIndex> {
  const keys = keyFiles.map(readPrivateKey);
  const path = join(dir, 'plugin.json');
  const manifest = validateJson(ManifestSchema, readFileSync(path, 'utf8'), path);
  const { name, version, program } = manifest;
  if (!program) throw new ToolkitError(`${path} has no "program".`, { next: 'See docs/pack-authoring.md.' });
  const targets = TARGETS.filter((target) => existsSync(join(dir, target, executableName(program.binary, target))));
  if (targets.length === 0) {
    throw new ToolkitError(`${dir} has no binary.`, {
      next: `Put one at <target>/${program.binary}, for any of ${TARGETS.join(', ')}.`,
    });
  }

  const artifacts = [
    writeArchive(out, `pack-${name}-${version}.tar.gz`, [{ path: 'plugin.json', content: readFileSync(path) }]),
    ...targets.map((target) => {
      const binary = executableName(program.binary, target);
      const entry = { path: binary, content: readFileSync(join(dir, target, binary)), executable: true };
      return { ...writeArchive(out, `pack-${name}-${version}-${target}.tar.gz`, [entry]), target };
    }),
  ];
  const index: ReleaseIndex = { schemaVersion: 1, version, packs: [{ ...manifest, artifacts }] };
  await sealRelease(out, index, keys);
  return index;
}

await runScript(async () => {
  const one = { type: 'string' } as const;
  const { values, positionals } = parseCommandLine({ out: one, key: { ...one, multiple: true }, previous: one }, USAGE);
  const [dir] = positionals;
  const { out, key, previous } = values;
  if (!dir || !out || !key) throw new UsageError(USAGE);
  await inScratch('toolkit-pack-', async (work) => {
    const index = await releasePack(resolve(dir), work, key);
    if (previous) requireNewVersions(readIndex(previous), index);
    replaceRelease(work, resolve(out));
    for (const { name, version, artifacts } of index.packs) {
      const targets = artifacts.flatMap(({ target }) => target ?? []);
      console.log(`Wrote ${name} ${version} for ${targets.join(', ')} to ${resolve(out)}`);
    }
    for (const file of key) console.log(`Users trust it with: --trust ${publicKeyText(readPrivateKey(file))}`);
  });
});
