import type { KeyObject } from 'node:crypto';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeArchive } from '../build/archive.ts';
import { buildBinary } from '../build/binary.ts';
import { copyCode, stampDist, writeCode } from '../build/dist.ts';
import { buildDraftBinary } from '../build/draft-binary.ts';
import { writeInto } from '../build/files.ts';
import { digestOf } from '../core/files/digest.ts';
import { CARRIED_DIR, INDEX_FILE, type ReleaseIndex, SIGNATURE_FILE } from '../core/release/index.ts';
import { publicKeyText, signatureFile } from '../core/release/signature.ts';
import { executableName, runningTarget } from '../core/runtime/targets.ts';

export interface ReleaseOptions {
  out: string;
  version: string;
  key: KeyObject;
  releaseUrl?: string;
  draft: boolean;
}

export async function writeRelease({ out, version, key, releaseUrl, draft }: ReleaseOptions): Promise<ReleaseIndex> {
  const work = mkdtempSync(join(tmpdir(), 'toolkit-release-'));
  try {
    await (draft ? copyCode : writeCode)(join(work, 'dist'));
    const { dir, stamp, packs } = stampDist(join(work, 'dist'), {
      version,
      keys: [publicKeyText(key)],
      releaseUrl,
    });
    const target = runningTarget();
    const path = executableName('toolkit', target);
    if (draft) await buildDraftBinary(dir, join(work, path));
    else await buildBinary(dir, target, process.execPath, join(work, path));
    mkdirSync(out, { recursive: true });
    const binary = { path, content: readFileSync(join(work, path)), executable: true };
    const artifacts = [
      { ...writeArchive(out, `toolkit-${version}-${target}.tar.gz`, [binary], draft ? 0 : 6), target },
    ];
    const packArtifacts = packs.flatMap((pack) => pack.artifacts);
    for (const { file } of packArtifacts) copyFileSync(join(dir, 'app', CARRIED_DIR, file), join(out, file));

    const index: ReleaseIndex = {
      schemaVersion: 1,
      version,
      runtime: { version, build: stamp.build, artifacts },
      packs,
    };
    const bytes = Buffer.from(`${JSON.stringify(index, null, 2)}\n`);
    writeInto(out, INDEX_FILE, bytes);
    writeInto(out, SIGNATURE_FILE, signatureFile(bytes, [key]));
    const sums = [...artifacts, ...packArtifacts, { file: INDEX_FILE, ...digestOf(bytes) }];
    writeInto(out, 'SHA256SUMS', sums.map(({ sha256, file }) => `${sha256}  ${file}\n`).join(''));
    return index;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
