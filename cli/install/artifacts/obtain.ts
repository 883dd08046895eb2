import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ToolkitError } from '../../../core/errors.ts';
import type { Entries } from '../../../core/installation/manifest.ts';
import { livePacks, type State } from '../../../core/installation/state.ts';
import { executableName } from '../../../core/runtime/targets.ts';
import { proveProgram } from '../../status/program.ts';
import type { Context } from '../context.ts';
import type { Fetch } from '../plan/plan.ts';
import { readFrom } from '../source/read.ts';
import { writeCarriedRuntime } from './carried-runtime.ts';
import { discard } from './discard.ts';
import { trialStart } from './trial-start.ts';
import { unpack } from './unpack.ts';
import { VerifiedFile } from './verified-file.ts';

/** Fetches beside the destination, verifies, starts it if it is a program, and only then renames it into the store. */
export async function obtain(context: Context, fetch: Fetch, state: State): Promise<Entries> {
  const { home, progress } = context;
  discard(home.folder('staging', fetch.id));
  const work = home.ensure('staging', fetch.id);
  const files = join(work, 'files');
  mkdirSync(files, { mode: 0o700 });
  progress.start(fetch.label, fetch.artifact?.size);
  try {
    const entries = await stage(context, fetch, work, files);
    await tryOut(context, fetch, state, work);
    const destination = join(home.ensure('artifacts'), fetch.id);
    discard(destination);
    renameSync(files, destination);
    return entries;
  } finally {
    progress.stop();
    discard(work);
  }
}

async function tryOut(context: Context, { id, artifact }: Fetch, state: State, work: string): Promise<void> {
  const { runtime } = state;
  if (runtime?.stored.id === id) {
    await trialStart(join(work, 'files', executableName('toolkit', runtime.target)), runtime, join(work, 'home'));
  }
  for (const { manifest, stored } of livePacks(state).values()) {
    const binary = manifest.program && executableName(manifest.program.binary);
    if (!binary || !artifact?.entries[binary] || !stored.some((held) => held.id === id)) continue;
    await proveProgram(context, manifest, join(work, 'files', binary)).catch((cause: unknown) => {
      const next = 'It was not activated. Tell its publisher.';
      throw new ToolkitError(`${manifest.name} ${manifest.version} fails its own probe: ${messageOf(cause)}.`, {
        next,
        cause,
      });
    });
  }
}

async function stage(context: Context, { source, artifact }: Fetch, work: string, files: string): Promise<Entries> {
  if (!artifact) return writeCarriedRuntime(files);
  const archive = join(work, 'archive');
  await readFrom(context, source, artifact.file, async (body) => {
    using file = new VerifiedFile(archive, artifact.file, artifact);
    for await (const chunk of body as AsyncIterable<Buffer>) {
      file.write(chunk);
      context.progress.reach(file.size);
    }
    file.finish();
  });
  await unpack(archive, artifact, files);
  return artifact.entries;
}
