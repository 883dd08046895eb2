// Releases another person's pack: `npm run release:pack -- DIR --out OUT`, where DIR holds plugin.json and
// one `<target>/<binary>` per target.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { writeArchive } from '../build/archive.ts';
import { writeInto } from '../build/files.ts';
import { readPrivateKey } from '../build/keys.ts';
import { messageOf, nextStepFor, ToolkitError, UsageError } from '../core/errors.ts';
import { ManifestSchema } from '../core/installation/manifest.ts';
import { INDEX_FILE, type ReleaseIndex, SIGNATURE_FILE } from '../core/release/index.ts';
import { publicKeyText, signatureFile } from '../core/release/signature.ts';
import { executableName, TARGETS } from '../core/runtime/targets.ts';
import { validateJson } from '../core/validate.ts';

function releasePack(dir: string, out: string, keyFiles: readonly string[]): void {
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

  mkdirSync(out, { recursive: true });
  const artifacts = [
    writeArchive(out, `pack-${name}-${version}.tar.gz`, [{ path: 'plugin.json', content: readFileSync(path) }]),
    ...targets.map((target) => {
      const binary = executableName(program.binary, target);
      const entry = { path: binary, content: readFileSync(join(dir, target, binary)), executable: true };
      return { ...writeArchive(out, `pack-${name}-${version}-${target}.tar.gz`, [entry]), target };
    }),
  ];
  const index: ReleaseIndex = { schemaVersion: 1, version, packs: [{ ...manifest, artifacts }] };
  const bytes = Buffer.from(`${JSON.stringify(index, null, 2)}\n`);
  writeInto(out, INDEX_FILE, bytes);
  writeInto(out, SIGNATURE_FILE, signatureFile(bytes, keys));
  writeInto(out, 'SHA256SUMS', artifacts.map(({ sha256, file }) => `${sha256}  ${file}\n`).join(''));
  console.log(`Wrote ${name} ${version} for ${targets.join(', ')} to ${out}`);
  for (const key of keys) console.log(`Users trust it with: --trust ${publicKeyText(key)}`);
}

try {
  const options = { out: { type: 'string' }, key: { type: 'string', multiple: true } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [dir] = positionals;
  if (!dir || !values.out || !values.key)
    throw new UsageError('Usage: npm run release:pack -- DIR --out DIR --key PEM [--key PEM]');
  releasePack(resolve(dir), resolve(values.out), values.key);
} catch (error) {
  console.error([`Error: ${messageOf(error)}`, nextStepFor(error) ?? []].flat().join('\n'));
  process.exitCode = error instanceof ToolkitError ? error.exitCode : 1;
}
