import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as v from 'valibot';
import { faultInSignature } from '../../build/macos/signature.ts';
import { ToolkitError } from '../../core/errors.ts';
import type { Artifact } from '../../core/installation/manifest.ts';
import { SQLITE_ASSET } from '../../core/system/assets.ts';
import { readIfPresent } from '../../core/system/files/read.ts';
import { STAMP_ASSET } from '../../core/system/stamp.ts';
import { executableName, type Target } from '../../core/system/targets.ts';
import { validateJson } from '../../core/text/validate.ts';
import { unpack } from '../../engines/install/artifacts/unpack.ts';
import { SBOM_FILE } from '../../release/inventory/sbom.ts';
import { artifactsFor, type Release } from '../release.ts';
import { embeddedFiles } from './embedded.ts';

const SbomSchema = v.object({ components: v.array(v.object({ name: v.string(), version: v.string() })) });

/** What a target's archives hold. */
export interface Contents {
  /** Every file of the packs and of the bundle, as text. Node itself is pinned by digest, and left out. */
  texts: Map<string, string>;
  /** `name@version`, from the SBOM. */
  packages: string[];
  /** The bytes that every target shares, and those that only this one has. */
  sharedBytes: number;
  ownBytes: number;
}

/** Unpacks as the installer does, which refuses whatever the index does not declare. */
async function unpackInto(release: Release, artifact: Artifact, work: string): Promise<string> {
  const dir = join(work, artifact.sha256);
  mkdirSync(dir, { recursive: true });
  await unpack(join(release.dir, artifact.file), artifact, dir);
  return dir;
}

/** The path of the unpacked toolkit, or `undefined` if the release has none for the target. */
export async function unpackRuntime(release: Release, target: Target, work: string): Promise<string | undefined> {
  const artifact = release.index.runtime?.artifacts.find((candidate) => candidate.target === target);
  if (!artifact) return undefined;
  const name = executableName('toolkit', target);
  const entries = Object.keys(artifact.entries);
  if (entries.join() !== name)
    throw new ToolkitError(`${artifact.file} holds ${entries.join(', ')}, not the one flat entry ${name}.`);
  return join(await unpackInto(release, artifact, work), name);
}

function addRuntime(contents: Contents, path: string, target: Target): void {
  const binary = readFileSync(path);
  const unsigned = target.startsWith('darwin') && faultInSignature(binary);
  if (unsigned) throw new ToolkitError(`macOS would not start the binary: ${unsigned}.`);
  contents.ownBytes += binary.length;
  for (const [name, content] of embeddedFiles(binary) ?? []) {
    contents.texts.set(name, (name.endsWith('.gz') ? gunzipSync(content) : content).toString('latin1'));
    if (name === SQLITE_ASSET) continue;
    contents.sharedBytes += content.length;
    contents.ownBytes -= content.length;
  }
}

/** `runtime` is the result of `unpackRuntime`. It throws if an archive is not what the index says. */
export async function readContents(
  release: Release,
  target: Target,
  work: string,
  runtime?: string,
): Promise<Contents> {
  const sbom = readIfPresent(join(release.dir, SBOM_FILE))?.toString();
  const components = sbom ? validateJson(SbomSchema, sbom, SBOM_FILE).components : [];
  const packages = components.map(({ name, version }) => `${name}@${version}`).sort();
  const contents: Contents = { texts: new Map(), packages, sharedBytes: 0, ownBytes: 0 };
  if (runtime) addRuntime(contents, runtime, target);
  for (const artifact of artifactsFor(release, target)) {
    if (release.index.runtime?.artifacts.includes(artifact)) continue;
    const dir = await unpackInto(release, artifact, work);
    for (const [entry, { size }] of Object.entries(artifact.entries)) {
      contents.texts.set(`${artifact.file}/${entry}`, readFileSync(join(dir, entry), 'latin1'));
      contents[artifact.target ? 'ownBytes' : 'sharedBytes'] += size;
    }
  }
  return contents;
}

/** The stamp differs with the publisher's keys and URL, so it is judged apart from the code. */
export function codeIn({ texts }: Contents): [name: string, text: string][] {
  return [...texts].filter(([name]) => name !== STAMP_ASSET);
}
