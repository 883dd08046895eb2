import { satisfies } from 'semver';
import { ToolkitError, UsageError } from '../../../core/errors.ts';
import type { Artifact } from '../../../core/installation/manifest.ts';
import type { ReleasedPack, Runtime, Stored } from '../../../core/installation/state.ts';
import { readStamp } from '../../../core/runtime/stamp.ts';
import type { Target } from '../../../core/runtime/targets.ts';
import { carriedRuntime } from '../artifacts/carried-runtime.ts';
import { describeSource } from '../source/read.ts';
import type { Release } from '../source/release.ts';
import type { Draft } from './draft.ts';

function storedOf({ sha256, entries }: Artifact): Stored {
  return { id: sha256, entries };
}

/** Makes the release's runtime the one that the draft ends with. */
export async function takeRuntime(draft: Draft, { source, index }: Release, target: Target): Promise<void> {
  const installed = draft.after.runtime;
  const build = source === undefined ? readStamp().build : index.runtime?.build;
  const suits = source === undefined || installed?.target === target;
  if (installed && installed.build === build && suits && (await draft.has(installed.stored))) {
    installed.source = source ?? installed.source;
    return;
  }

  let runtime: Runtime = carriedRuntime();
  let artifact: Artifact | undefined;
  if (source !== undefined) {
    artifact = index.runtime?.artifacts.find((candidate) => candidate.target === target);
    if (!index.runtime || !artifact) {
      throw new ToolkitError(`The release at ${describeSource(source)} has no build for ${target}.`, {
        next: 'Use a release that has one.',
      });
    }
    runtime = {
      version: index.runtime.version,
      build: index.runtime.build,
      target,
      stored: storedOf(artifact),
      source,
    };
  }
  draft.after.runtime = runtime;
  await draft.need(runtime.stored, { label: `toolkit ${runtime.version} for ${runtime.target}`, source, artifact });
}

/** The release's version of a pack, with whatever of it is not on disk added to the draft's fetches. */
export async function takePack(draft: Draft, { source, index }: Release, name: string): Promise<ReleasedPack> {
  const manifest = index.packs.find((pack) => pack.name === name);
  if (!manifest) {
    throw new UsageError(`There is no pack named "${name}" in ${describeSource(source)}.`, {
      next: `It has: ${index.packs.map((pack) => pack.name).join(', ')}.`,
    });
  }
  const { runtime } = draft.after;
  if (!runtime || !satisfies(runtime.version, manifest.runtime, { includePrerelease: true })) {
    throw new ToolkitError(`${name} ${manifest.version} needs toolkit ${manifest.runtime}, not ${runtime?.version}.`, {
      next: 'Update toolkit, or install another version of the pack.',
    });
  }
  const artifacts = manifest.artifacts.filter(({ target }) => target === undefined || target === runtime.target);
  for (const artifact of artifacts) {
    await draft.need(storedOf(artifact), { label: `${name} ${manifest.version}`, source, artifact });
  }
  return { manifest, stored: artifacts.map(storedOf) };
}
